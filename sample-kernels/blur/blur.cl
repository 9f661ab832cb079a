// The mean of a square of pixels. The sampler decides what lies beyond the edges.
kernel void blur(read_only image2d_t source, write_only image2d_t blurred, sampler_t sampler, int radius) {
  int2 centre = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0.0f;
  for (int y = -radius; y <= radius; y++) {
    for (int x = -radius; x <= radius; x++) {
      sum += read_imagef(source, sampler, centre + (int2)(x, y));
    }
  }
  int side = 2 * radius + 1;
  write_imagef(blurred, centre, sum / (float)(side * side));
}
