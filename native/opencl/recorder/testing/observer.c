// Programs that print what a recorder might change. Usage: observer NAME
#define _GNU_SOURCE
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <semaphore.h>
#include <unistd.h>

#include "setup.h"

static sem_t called;

static void printProperties(cl_command_queue queue) {
  cl_ulong values[8] = {0};
  size_t size = 0;
  clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof values[0], values, NULL);
  printf("properties %lu\n", values[0]);
  const cl_int status =
      clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof values, values, &size);
  printf("array %d %zu %lu %lu\n", status, size, values[0], values[1]);
}

static void printProfiling(cl_event event) {
  cl_ulong end = 0;
  printf("profiling %d\n",
         clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
}

static cl_event finishedLaunch(cl_command_queue queue) {
  cl_event event = NULL;
  launch(queue, newKernel("tiny", newBuffer(0)), 1, NULL, &event);
  CHECK(clWaitForEvents(1, &event));
  return event;
}

static void printOptions(cl_program built) {
  char options[256] = "";
  clGetProgramBuildInfo(built, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);
  printf("options '%s'\n", options);
  char log[4096] = "";
  clGetProgramBuildInfo(built, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  printf("the log names an option: %d\n", strstr(log, "arg-info") != NULL);
}

static void queues(void) {
  const cl_queue_properties none[] = {0};
  const cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const cl_queue_properties* lists[] = {NULL, none, profiled};
  for (int i = 0; i < 4; i++) {
    cl_command_queue queue =
        i < 3 ? clCreateCommandQueueWithProperties(context, device, lists[i], NULL) : newQueue(0);
    printProperties(queue);
    printProfiling(finishedLaunch(queue));
  }
}

static void repeatedProperty(void) {
  const cl_queue_properties twice[] = {CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0};
  cl_int status = CL_SUCCESS;
  clCreateCommandQueueWithProperties(context, device, twice, &status);
  printf("%d\n", status);
  finishedLaunch(newQueue(0));
}

static void refusals(void) {
  cl_command_queue queue = newQueue(0);
  cl_kernel tiny = newKernel("tiny", newBuffer(0));
  const size_t global = 10;
  cl_long value = 0;
  printf("%d\n", clEnqueueNDRangeKernel(queue, tiny, 0, NULL, &global, NULL, 0, NULL, NULL));
  printf("%d\n",
         clEnqueueReadBuffer(queue, newBuffer(0), CL_TRUE, kBytes, 8, &value, 0, NULL, NULL));
  finishedLaunch(queue);
}

static void builds(void) {
  const char* lists[] = {NULL, "", "-DA=1  -w ", "-cl-kernel-arg-info -w"};
  for (int i = 0; i < 4; i++) {
    buildSource(kSource, lists[i]);
    printOptions(program);
  }
  buildInParts(kSource);
  printOptions(program);
  finishedLaunch(newQueue(0));
}

// Objects that live on after the program's last release, and that it then asks for again.
static void revivals(void) {
  cl_command_queue queue = newQueue(0);
  cl_event event = finishedLaunch(queue);
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL));
  CHECK(clRetainCommandQueue(queue));
  printProperties(queue);
  printProfiling(finishedLaunch(queue));
}

static void releasedProgram(void) {
  cl_kernel kernel = newKernel("tiny", newBuffer(0));
  finishedLaunch(newQueue(0));
  CHECK(clReleaseProgram(program));
  CHECK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
  printOptions(program);
}

static void CL_CALLBACK askForTimes(cl_event event, cl_int status, void* queue) {
  printProfiling(event);
  if (queue != NULL) printProperties(queue);
  sem_post(&called);
  (void)status;
}

// The gate makes sure that the driver's own thread makes the call, and under its own locks.
static void callbacks(void) {
  for (cl_command_queue_properties flags = 0; flags <= CL_QUEUE_PROFILING_ENABLE; flags += 2) {
    cl_command_queue queue = newQueue(flags);
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_event event = NULL;
    launch(queue, newKernel("tiny", newBuffer(0)), 1, gate, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, askForTimes, queue));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    sem_wait(&called);
  }
}

static void changes(void) {
  cl_command_queue queue = newQueue(0);
  for (int turn = 0; turn < 4; turn++) {
    const cl_command_queue_properties flag =
        turn < 2 ? CL_QUEUE_PROFILING_ENABLE : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_command_queue_properties before = 0;
    printf("set %d", clSetCommandQueueProperty(queue, flag, turn % 2 == 0, &before));
    printf(", before %lu\n", before);
    printProperties(queue);
    printProfiling(finishedLaunch(queue));
  }
}

int main(int count, char** words) {
  static const Scenario kScenarios[] = {
      {"queues", queues},
      {"repeated-property", repeatedProperty},
      {"refusals", refusals},
      {"builds", builds},
      {"revivals", revivals},
      {"released-program", releasedProgram},
      {"callbacks", callbacks},
      {"changes", changes},
      {NULL, NULL},
  };
  setUp();
  const int status = runScenario(kScenarios, count, words);
  fprintf(stderr, "on stderr\n");
  return status == 0 ? 7 : status;
}
