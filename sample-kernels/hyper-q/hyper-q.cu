// Each round needs the one before, so `rounds` sets how long the kernel takes.
extern "C" __global__ void task(unsigned *result, unsigned index, int rounds) {
  unsigned state = 1 + index * blockDim.x + threadIdx.x;
  for (int round = 0; round < rounds; round++) state += state * state | 5;
  result[threadIdx.x] = state;
}
