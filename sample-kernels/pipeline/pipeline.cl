// Closes in on the square root of 1 + x. Each round needs the one before,
// so `rounds` sets how long the kernel takes beside its transfers.
kernel void refine(global const float *input, global float *output, int rounds) {
  size_t i = get_global_id(0);
  float square = 1.0f + input[i];
  float root = 1.0f;
  for (int round = 0; round < rounds; round++) {
    root = mad(-0.25f, mad(root, root, -square), root);
  }
  output[i] = root;
}
