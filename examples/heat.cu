// Heat spreads over a plate, and every tenth state is downloaded. Record it, and read the findings.
// nvcc -O2 -g heat.cu -o heat
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <utility>
#include <vector>

constexpr int kSide = 1024;
constexpr size_t kBytes = kSide * kSide * sizeof(float);

__global__ void spread(const float *from, float *to) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == kSide - 1 || y == kSide - 1) return;
  int i = y * kSide + x;
  to[i] = 0.25f * (from[i - 1] + from[i + 1] + from[i - kSide] + from[i + kSide]);
}

__global__ void warm(float *plate, float heat) {
  plate[kSide / 2 * kSide + kSide / 2 - 16 + threadIdx.x] += heat;
}

int main() {
  std::vector<float> snapshot(kSide * kSide);
  float *plate, *next;
  cudaStream_t work, copies;
  cudaEvent_t ready;
  cudaStreamCreate(&work);
  cudaStreamCreate(&copies);
  cudaEventCreate(&ready);
  for (float **buffer : {&plate, &next}) {
    cudaMalloc(buffer, kBytes);
    cudaMemsetAsync(*buffer, 0, kBytes, work);
  }
  for (int frame = 0; frame < 12; frame++) {
    nvtxRangePushA("steps");
    for (int step = 0; step < 10; step++) {
      warm<<<1, 32, 0, work>>>(plate, 1.0f);
      spread<<<dim3(kSide / 32, kSide / 8), dim3(32, 8), 0, work>>>(plate, next);
      cudaStreamSynchronize(work);
      std::swap(plate, next);
    }
    nvtxRangePop();
    nvtxRangePushA("snapshot");
    cudaEventRecord(ready, work);
    cudaStreamWaitEvent(copies, ready);
    cudaMemcpyAsync(snapshot.data(), plate, kBytes, cudaMemcpyDeviceToHost, copies);
    cudaStreamSynchronize(copies);
    nvtxRangePop();
  }
  std::printf("%s, %.3f in the middle\n", cudaGetErrorString(cudaGetLastError()),
              snapshot[kSide / 2 * kSide + kSide / 2]);
}
