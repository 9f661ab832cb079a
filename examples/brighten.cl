// Brightens a square picture. It is slower than it need be: docs/tutorial-kernel.md finds out why.
kernel void brighten(global const float *in, global float *out, int side) {
  int row = get_global_id(0), column = get_global_id(1);
  float value = in[row * side + column];
  out[row * side + column] = fmin(value * 1.2f, 1.0f);
}
