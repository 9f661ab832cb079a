// An MPI job whose ranks meet after each step. `ranks host 1` makes rank 1 late by sleeping, and
// `ranks device 1` by a longer kernel.
#include <mpi.h>
#include <unistd.h>

#include "setup.h"

enum { kSteps = 6, kSleepMicroseconds = 150000, kLongTurns = 60000000 };

static const char* const kRelax =
    "kernel void relax(global int* cells, int turns) {\n"
    "  uint value = cells[0];\n"
    "  for (int turn = 0; turn < turns; turn++) value = value * value + turn;\n"
    "  cells[0] = value;\n"
    "}\n";

int main(int count, char** words) {
  int rank = 0;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* slowPart = count == 3 && atoi(words[2]) == rank ? words[1] : "";
  openDevice();
  buildSource(kRelax, "");
  cl_command_queue queue = newQueue(0);
  cl_mem cells = newBuffer(CL_MEM_READ_WRITE);
  cl_kernel relax = newKernel("relax", cells);
  const cl_int turns = strcmp(slowPart, "device") == 0 ? kLongTurns : 1000;
  CHECK(clSetKernelArg(relax, 1, sizeof turns, &turns));

  int total = 0;
  for (int step = 0; step < kSteps; step++) {
    int value = 0;
    launch(queue, relax, 1, NULL, NULL);
    CHECK(clEnqueueReadBuffer(queue, cells, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    if (strcmp(slowPart, "host") == 0) usleep(kSleepMicroseconds);
    MPI_Allreduce(&rank, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("total %d\n", total);
  return MPI_Finalize();
}
