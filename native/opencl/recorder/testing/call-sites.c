// The tests find the lines below by their comments.
#include <time.h>
#include <unistd.h>

#include "setup.h"

static cl_command_queue queue;
static const size_t kItems = kCount;
// Counting after a call keeps the compiler from making a jump of it, which would leave no frame.
static volatile int calls;

__attribute__((always_inline)) static inline void inner(cl_kernel kernel) {
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &kItems, NULL, 0, NULL, NULL);  // launches
  calls++;
}

__attribute__((noinline)) static void outer(cl_kernel kernel) {
  inner(kernel);    // inlines
  clFinish(queue);  // waits
  calls++;
}

static void nested(void) {
  setUp();
  queue = newQueue(0);
  cl_mem kept = newBuffer(0);
  for (int i = 0; i < 2; i++) {
    cl_mem fresh = clCreateBuffer(context, 0, kBytes, NULL, NULL);  // allocates
    CHECK(clEnqueueCopyBuffer(queue, kept, fresh, 0, 0, kBytes, 0, NULL, NULL));
    outer(newAdd(kept, fresh, 1));  // turns
    clReleaseMemObject(fresh);
  }
  outer(newAdd(newBuffer(0), kept, 1));
}

static void subBuffer(void) {
  setUp();
  queue = newQueue(0);
  cl_mem pool = newBuffer(0);
  const cl_buffer_region half = {0, kBytes / 2};
  cl_mem part = clCreateSubBuffer(pool, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);
  clReleaseMemObject(pool);
  launch(queue, newKernel("tiny", part), 1, NULL, NULL);
  clFinish(queue);
  clReleaseMemObject(part);
}

static void builds(void) {
  setUp();
  size_t bytes = 0;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
  buildSource(kSource, "-DUNUSED=1");
  const char* broken = "kernel void broken(global int* x) { x[0] = undeclared; }";
  clBuildProgram(clCreateProgramWithSource(context, 1, &broken, NULL, NULL), 0, NULL, NULL, NULL,
                 NULL);
  clCreateBuffer(context, 0, 0, NULL, NULL);
}

static double cpuSeconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Between three flushes it sleeps for 0.2 s, and then runs for 0.1 s.
static void sleeps(void) {
  openDevice();
  queue = newQueue(0);
  clFlush(queue);
  usleep(200000);
  clFlush(queue);
  for (const double start = cpuSeconds(); cpuSeconds() - start < 0.1;) calls++;
  clFlush(queue);
}

// For $TEST_SECONDS, each turn makes a buffer and enqueues two commands. It prints how many turns.
static void turns(void) {
  const time_t end = time(NULL) + 1 + atoi(getenv("TEST_SECONDS"));
  openDevice();
  queue = newQueue(0);
  cl_mem kept = newBuffer(0);
  cl_event before = NULL;
  int count = 0;
  for (; time(NULL) < end; count++) {
    cl_mem fresh = newBuffer(0);
    CHECK(clEnqueueCopyBuffer(queue, kept, fresh, 0, 0, kBytes, before ? 1 : 0,
                              before ? &before : NULL, NULL));
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &before));
    CHECK(clFinish(queue));
    clReleaseMemObject(fresh);
    usleep(20000);
  }
  printf("%d\n", count);
}

int main(int count, char** words) {
  static const Scenario kScenarios[] = {{"nested", nested}, {"sub-buffer", subBuffer},
                                        {"builds", builds}, {"sleeps", sleeps},
                                        {"turns", turns},   {NULL, NULL}};
  return runScenario(kScenarios, count, words);
}
