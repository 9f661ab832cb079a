// Names ranges through NVTX: through NVIDIA's header where the compiler finds it, and otherwise
// through a few lines that load the recorder as that header does.
#include <pthread.h>
#include <unistd.h>
#include <wchar.h>

#include "setup.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#include "nvtx-client.h"
#endif

static nvtxRangeId_t loading;

static void* elsewhere(void* unused) {
  nvtxRangePushA("worker");
  nvtxRangeEnd(loading);
  nvtxRangePop();
  return unused;
}

int main(int count, char** words) {
  (void)words;
  nvtxRangePushA("all");
  if (count > 1) return 0;
  openDevice();
  cl_command_queue queue = newQueue(0);
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t step = {.version = 3, .size = sizeof step, .messageType = 3};
  step.message.registered = nvtxDomainRegisterStringA(domain, "step");

  loading = nvtxRangeStartA("loading");
  pthread_t thread;
  pthread_create(&thread, NULL, elsewhere, NULL);
  pthread_join(thread, NULL);

  const int pushed = nvtxRangePushW(L"größe \U0001F600");
  nvtxDomainRangePushEx(domain, &step);
  CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
  CHECK(clFinish(queue));
  nvtxDomainRangePop(domain);
  // The domain's stack is empty, though the thread has other ranges open.
  const int surplus = nvtxDomainRangePop(domain);
  printf("%d %d %d\n", pushed, nvtxRangePop(), surplus);
  return 0;
}
