// Closes in on the square root of 1 + x. Each round needs the one before,
// so `rounds` sets how long the kernel takes beside its transfers.
__global__ void refine(const float *input, float *output, int rounds) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  float square = 1.0f + input[i];
  float root = 1.0f;
  for (int round = 0; round < rounds; round++) {
    root = fmaf(-0.25f, fmaf(root, root, -square), root);
  }
  output[i] = root;
}
