// Usage: launches COUNT BATCH [PENDING]
// Runs COUNT tiny launches with a clFinish after every BATCH, while PENDING more are stuck on
// another queue. Prints the microseconds a launch, and its peak memory in KiB.
// With $TEST_OWN_EVENTS it reads each launch's four stamps itself, the least that a profiler can
// do.
#define _GNU_SOURCE
#include <time.h>

#include "setup.h"

static double microseconds(void) {
  struct timespec time;
  clock_gettime(getenv("TEST_CPU_TIME") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static long peakKibibytes(void) {
  char line[256];
  long peak = 0;
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) != NULL) sscanf(line, "VmHWM: %ld", &peak);
  fclose(status);
  return peak;
}

static void readAndRelease(const cl_event* events, long count) {
  for (long i = 0; i < count; i++) {
    for (cl_uint which = CL_PROFILING_COMMAND_QUEUED; which <= CL_PROFILING_COMMAND_END; which++) {
      cl_ulong stamp = 0;
      CHECK(clGetEventProfilingInfo(events[i], which, sizeof stamp, &stamp, NULL));
    }
    clReleaseEvent(events[i]);
  }
}

// Real programs launch from deep down, and a stack's cost grows with its depth.
__attribute__((noinline)) static int fromDepth(int depth, int (*work)(int, char**), int count,
                                               char** words) {
  volatile const int result =
      depth > 0 ? fromDepth(depth - 1, work, count, words) : work(count, words);
  return result;
}

static int run(int count, char** words) {
  if (count < 3) return 98;
  const long launches = atol(words[1]);
  const long batch = atol(words[2]);
  const long pending = count > 3 ? atol(words[3]) : 0;
  setUp();
  cl_event* events = getenv("TEST_OWN_EVENTS") ? calloc(batch, sizeof(cl_event)) : NULL;
  cl_command_queue queue = newQueue(events ? CL_QUEUE_PROFILING_ENABLE : 0);
  cl_kernel tiny = newKernel("tiny", newBuffer(0));
  launch(queue, tiny, 1, NULL, NULL);
  CHECK(clFinish(queue));

  cl_command_queue stuck = newQueue(0);
  cl_event gate = pending > 0 ? clCreateUserEvent(context, NULL) : NULL;
  cl_kernel other = newKernel("tiny", newBuffer(0));
  for (long i = 0; i < pending; i++) launch(stuck, other, 1, i == 0 ? gate : NULL, NULL);

  const double start = microseconds();
  for (long i = 1; i <= launches; i++) {
    const long place = (i - 1) % batch;
    launch(queue, tiny, 1, NULL, events ? &events[place] : NULL);
    if (i % batch != 0 && i != launches) continue;
    CHECK(clFinish(queue));
    if (events) readAndRelease(events, place + 1);
  }
  printf("%.4f %ld\n", (microseconds() - start) / (double)launches, peakKibibytes());
  if (gate != NULL) CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clFinish(stuck));
  free(events);
  return 0;
}

int main(int count, char** words) { return fromDepth(20, run, count, words); }
