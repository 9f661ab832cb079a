__global__ void child(unsigned *result, unsigned first, int rounds) {
  unsigned i = first + blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = i + 1;
  for (int round = 0; round < rounds; round++) state += state * state | 5;
  result[i] = state;
}

// Each thread launches a grid for its own part, and returns without waiting for it.
__global__ void parent(unsigned *result, int share, int rounds) {
  unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * share;
  child<<<share / 64, 64, 0, cudaStreamFireAndForget>>>(result, first, rounds);
}
