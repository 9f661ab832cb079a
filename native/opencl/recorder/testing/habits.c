// Loops with a habit that clscope advises against. With $TEST_ADVISED set, each follows the advice.
// The time of the loop is printed, in milliseconds.
#include <time.h>
#include <unistd.h>

#include "setup.h"

enum { kTurns = 20, kPieces = 200, kPieceBytes = 64, kLargeBytes = 32 << 20, kWorkMicros = 5000 };

static const char* const kSpin =
    "kernel void spin(global float* a, int steps) {\n"
    "  float x = a[0];\n"
    "  for (int i = 0; i < steps; i++) x = x * 0.999f + 1;\n"
    "  a[0] = x;\n"
    "}\n";

static int advised;
static cl_int steps = 3000000;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;
static char data[kLargeBytes];

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// One work-item, which leaves a CPU's other cores to the host.
static void spin(cl_int count) {
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECK(clSetKernelArg(kernel, 1, sizeof count, &count));
  launch(queue, kernel, 1, NULL, NULL);
  CHECK(clFlush(queue));
}

static void upload(cl_bool blocking, size_t offset, size_t bytes) {
  CHECK(clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, data + offset, 0, NULL, NULL));
}

static void download(void) {
  static char result[8192];
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
}

static void build(void) {
  buildSource(kSpin, "");
  kernel = newKernel("spin", buffer);
}

static void finishing(void) {
  spin(steps);
  if (!advised) CHECK(clFinish(queue));
  usleep(kWorkMicros);
}

static void blocking(void) {
  usleep(kWorkMicros);
  upload(!advised, 0, kLargeBytes);
  spin(steps / 8);
}

static void building(void) {
  if (!advised) {
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    build();
  }
  spin(steps);
  download();
}

static void allocating(void) {
  if (!advised) {
    CHECK(clReleaseMemObject(buffer));
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, kLargeBytes, NULL, NULL);
  }
  upload(CL_FALSE, 0, kLargeBytes);
  spin(steps);
  download();
}

static void trickling(void) {
  const size_t bytes = advised ? kPieces * kPieceBytes : kPieceBytes;
  for (size_t at = 0; at < (size_t)kPieces * kPieceBytes; at += bytes) upload(CL_TRUE, at, bytes);
  spin(steps / 8);
  download();
}

// The advice here is a kernel that is twice as fast, part of which the host's work then hides.
static void computing(void) {
  spin(advised ? steps : 2 * steps);
  usleep(2 * kWorkMicros);
  download();
}

int main(int count, char** words) {
  static const Scenario kHabits[] = {{"finishing", finishing},
                                     {"blocking", blocking},
                                     {"building", building},
                                     {"allocating", allocating},
                                     {"trickling", trickling},
                                     {"computing", computing},
                                     {NULL, NULL}};
  advised = getenv("TEST_ADVISED") != NULL;
  memset(data, 1, sizeof data);
  openDevice();
  queue = newQueue(0);
  buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, kLargeBytes, NULL, NULL);
  build();
  upload(CL_FALSE, 0, kLargeBytes);
  spin(1);
  download();

  const double began = milliseconds();
  for (int turn = 0; turn < kTurns; turn++) {
    const int status = runScenario(kHabits, count, words);
    if (status != 0) return status;
  }
  download();
  printf("%.3f\n", milliseconds() - began);
  return 0;
}
