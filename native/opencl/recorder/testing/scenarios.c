// Ways of using OpenCL that a recorder can get wrong. Usage: scenarios NAME
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "setup.h"

enum { kThreads = 4, kTurns = 200 };

static void plain(void) {
  setUp();
  cl_command_queue queue = newQueue(0);
  cl_mem in = newBuffer(0);
  cl_mem out = newBuffer(0);
  const cl_int last = 100;
  CHECK(clEnqueueWriteBuffer(queue, in, CL_FALSE, kBytes - 4, 4, &last, 0, NULL, NULL));
  cl_kernel add = newAdd(in, out, 5);
  for (int i = 0; i < 10; i++) launch(queue, add, kCount, NULL, NULL);
  CHECK(clFlush(queue));
  CHECK(clFinish(queue));
  printLast(queue, out);
}

static void* work(void* shared) {
  cl_command_queue queue = newQueue(0);
  cl_kernel tiny = newKernel("tiny", newBuffer(0));
  cl_kernel sharedTiny = newKernel("tiny", newBuffer(0));
  for (int i = 0; i < kTurns; i++) {
    cl_event event = NULL;
    launch(queue, tiny, 1, NULL, &event);
    CHECK(clFlush(queue));
    launch(shared, sharedTiny, 1, event, NULL);
    if (i % 7 == 0) CHECK(clWaitForEvents(1, &event));
    if (i % 50 == 0) CHECK(clFinish(shared));
    CHECK(clReleaseEvent(event));
  }
  CHECK(clFinish(queue));
  CHECK(clReleaseCommandQueue(queue));
  return NULL;
}

static void threaded(void) {
  setUp();
  cl_command_queue shared = newQueue(0);
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; i++) pthread_create(&threads[i], NULL, work, shared);
  for (int i = 0; i < kThreads; i++) pthread_join(threads[i], NULL);
  CHECK(clFinish(shared));
}

static void byPolling(cl_command_queue queue, cl_event event) {
  CHECK(clFlush(queue));
  for (cl_int state = CL_QUEUED; state > CL_COMPLETE; usleep(50)) {
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  }
}

static void CL_CALLBACK post(cl_event event, cl_int status, void* semaphore) {
  CHECK(status);
  CHECK(clReleaseEvent(event));
  sem_post(semaphore);
}

static void byCallback(cl_command_queue queue, cl_event event) {
  static sem_t called;
  CHECK(clRetainEvent(event));
  CHECK(clSetEventCallback(event, CL_COMPLETE, post, &called));
  CHECK(clFlush(queue));
  sem_wait(&called);
}

static void byNothing(cl_command_queue queue, cl_event event) { (void)queue, (void)event; }

// Two queues take turns at one buffer, with only the host to order them. Then SIGKILL.
static void takeTurns(void (*await)(cl_command_queue, cl_event)) {
  setUp();
  cl_command_queue queues[] = {newQueue(0), newQueue(0)};
  cl_mem buffer = newBuffer(0);
  cl_kernel add = newAdd(buffer, buffer, 1);
  for (int i = 0; i < 20; i++) {
    cl_event event = NULL;
    launch(queues[i % 2], add, kCount, NULL, &event);
    await(queues[i % 2], event);
    CHECK(clReleaseEvent(event));
  }
  if (await != byNothing && getenv("TEST_SURVIVE") == NULL) raise(SIGKILL);
  for (int i = 0; i < 2; i++) CHECK(clFinish(queues[i]));
}

static void polling(void) { takeTurns(byPolling); }
static void callback(void) { takeTurns(byCallback); }
static void racing(void) { takeTurns(byNothing); }

// It waits for the last of 301 commands only, and leaves two that can never run.
static void leaveUnfinished(cl_command_queue_properties properties) {
  setUp();
  cl_command_queue first = clCreateCommandQueue(context, device, properties, NULL);
  if (first == NULL) first = newQueue(0);
  cl_command_queue second = newQueue(0);
  cl_command_queue stuck = newQueue(0);
  cl_event never = clCreateUserEvent(context, NULL);
  launch(stuck, newKernel("tiny", newBuffer(0)), 1, never, NULL);
  cl_kernel tiny = newKernel("tiny", newBuffer(0));
  cl_event event = NULL;
  for (int i = 0; i < 299; i++) launch(first, tiny, 1, NULL, NULL);
  CHECK(clEnqueueMarkerWithWaitList(first, 0, NULL, &event));
  CHECK(clFlush(first));
  launch(second, tiny, 1, event, &event);
  CHECK(clWaitForEvents(1, &event));
}

static void killed(void) {
  leaveUnfinished(0);
  raise(SIGKILL);
}

static void crashing(void) {
  leaveUnfinished(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  signal(SIGSEGV, SIG_DFL);
  raise(SIGSEGV);
}

static void hanging(void) {
  plain();
  cl_event never = clCreateUserEvent(context, NULL);
  cl_int value = 0;
  cl_command_queue queue = newQueue(0);
  cl_mem buffer = newBuffer(0);
  CHECK(clEnqueueMarkerWithWaitList(queue, 1, &never, NULL));
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
}

// Nothing waits for its commands.
static void idle(void) {
  setUp();
  cl_command_queue queue = newQueue(0);
  cl_kernel tiny = newKernel("tiny", newBuffer(0));
  for (int i = 0; i < 5; i++) launch(queue, tiny, 1, NULL, NULL);
  CHECK(clFlush(queue));
  for (;;) pause();
}

// Drivers do not survive a fork, so the child that uses OpenCL is made before the first call.
static void forking(void) {
  if (fork() == 0) {
    plain();
    exit(0);
  }
  wait(NULL);
  plain();
  if (fork() == 0) {
    clReleaseEvent(NULL);
    _exit(0);
  }
  wait(NULL);
  printLast(newQueue(0), newBuffer(0));
}

// The child gets the environment as the loader has left it.
static void spawning(void) {
  plain();
  if (fork() == 0) execl("/proc/self/exe", "child", "plain", NULL);
  wait(NULL);
}

// Its launch stays unfinished for several of the recorder's sweeps.
static void gated(void) {
  setUp();
  cl_command_queue queue = newQueue(0);
  cl_event gate = clCreateUserEvent(context, NULL);
  launch(queue, newKernel("tiny", newBuffer(0)), 1, gate, NULL);
  usleep(200000);
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clFinish(queue));
}

static void twoDevices(void) {
  openDevice();
  cl_device_id devices[2];
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
  for (int i = 0; i < 2; i++) {
    device = devices[i];
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    printLast(newQueue(0), newBuffer(0));
  }
}

static void failing(void) {
  plain();
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_event event = NULL;
  launch(newQueue(0), newKernel("tiny", newBuffer(0)), 1, gate, &event);
  CHECK(clSetUserEventStatus(gate, -1));
  clWaitForEvents(1, &event);
}

static void extension(void) {
  openDevice();
  const char* name = "clEnqueueCommandBufferKHR";
  puts(clGetExtensionFunctionAddressForPlatform(platform, name) != NULL ? name : "none");
}

int main(int count, char** words) {
  static const Scenario kScenarios[] = {
      {"plain", plain},
      {"spawning", spawning},
      {"gated", gated},
      {"threaded", threaded},
      {"polling", polling},
      {"callback", callback},
      {"racing", racing},
      {"killed", killed},
      {"crashing", crashing},
      {"hanging", hanging},
      {"idle", idle},
      {"forking", forking},
      {"two-devices", twoDevices},
      {"failing", failing},
      {"extension", extension},
      {NULL, NULL},
  };
  return runScenario(kScenarios, count, words);
}
