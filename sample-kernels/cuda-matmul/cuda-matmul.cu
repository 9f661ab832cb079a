// A whole program: nvcc builds it as it is, and clscope runs its kernels without its main.
#include <cmath>
#include <cstdio>
#include <vector>

__global__ void naive(const float *a, const float *b, float *c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// A block computes one tile of the product, from tiles of a and b in shared memory.
template <int TILE>
__global__ void tiled(const float *a, const float *b, float *c, int n) {
  __shared__ float tileA[TILE][TILE], tileB[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    tileA[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
    tileB[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0.0f;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

int main() {
  const int n = 500, tiles = (n + 15) / 16;
  const size_t bytes = n * n * sizeof(float);
  std::vector<float> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5;

  float *onA, *onB, *onC;
  for (float **buffer : {&onA, &onB, &onC}) cudaMalloc(buffer, bytes);
  cudaMemcpy(onA, a.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(onB, b.data(), bytes, cudaMemcpyHostToDevice);
  tiled<16><<<dim3(tiles, tiles), dim3(16, 16)>>>(onA, onB, onC, n);
  cudaError_t status = cudaMemcpy(c.data(), onC, bytes, cudaMemcpyDeviceToHost);
  for (float *buffer : {onA, onB, onC}) cudaFree(buffer);

  int wrong = 0;
  for (int i = 0; i < n * n; i++) {
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[i - i % n + k] * b[k * n + i % n];
    wrong += sum != c[i];
  }
  std::printf("%s, %d wrong\n", cudaGetErrorString(status), wrong);
  return wrong != 0;
}
