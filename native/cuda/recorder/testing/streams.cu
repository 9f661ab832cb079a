// One of each way to order work. core/capture/recorder/cuda/fixtures holds its records.
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <vector>

namespace shapes {
template <typename Value, int kStep>
__global__ void add(Value* a, int rounds) {
  for (int round = 0; round < rounds; round++) atomicAdd(a + threadIdx.x, kStep);
}
}  // namespace shapes

extern "C" __global__ void twice(int* a) { a[blockIdx.y * 32 + threadIdx.x] *= 2; }

int main(int argumentCount, char**) {
  constexpr size_t kBytes = 1 << 20;
  std::vector<int> pageable(kBytes / sizeof(int));
  int *a, *b, *pinned;
  cudaStream_t free, blocking;
  cudaEvent_t event;
  cudaMalloc(&a, kBytes);
  cudaMalloc(&b, kBytes);
  cudaMallocHost(&pinned, kBytes);
  cudaStreamCreateWithFlags(&free, cudaStreamNonBlocking);
  cudaStreamCreate(&blocking);
  cudaEventCreate(&event);

  nvtxRangePushA("streams");
  cudaMemcpy(a, pageable.data(), kBytes, cudaMemcpyHostToDevice);
  cudaMemset(b, 0, kBytes);
  shapes::add<int, 1><<<1, 32, 0, blocking>>>(a, 1000);
  cudaEventRecord(event, blocking);
  cudaStreamWaitEvent(free, event);
  twice<<<dim3(1, 2), 32, 0, free>>>(a);
  cudaMemcpyAsync(pinned, a, kBytes, cudaMemcpyDeviceToHost, free);
  cudaStreamSynchronize(free);
  nvtxRangePop();

  cudaGraph_t graph;
  cudaGraphExec_t launchable;
  cudaStreamBeginCapture(free, cudaStreamCaptureModeGlobal);
  shapes::add<int, 2><<<1, 32, 0, free>>>(b, 10);
  twice<<<1, 32, 0, free>>>(b);
  cudaStreamEndCapture(free, &graph);
  cudaGraphInstantiate(&launchable, graph);
  for (int turn = 0; turn < 2; turn++) cudaGraphLaunch(launchable, free);
  cudaDeviceSynchronize();
  cudaMemcpy(pageable.data(), b, kBytes, cudaMemcpyDeviceToHost);
  std::printf("%d %d\n", pinned[0], pageable[0]);
  std::fflush(stdout);

  if (argumentCount == 1) return 0;
  // With an argument it is killed during a kernel. The pauses last some sweeps.
  usleep(300000);
  shapes::add<int, 1><<<1, 32>>>(a, 1 << 30);
  usleep(300000);
  std::raise(SIGKILL);
}
