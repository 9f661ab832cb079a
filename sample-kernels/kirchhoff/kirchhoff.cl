// Kirchhoff migration. A receiver above each (x, y) has recorded a trace of echoes. A point of the
// volume sums, from every receiver in a cone above it, the sample at its own distance.
kernel void migrate(global const float *traces, global float *volume, int samples) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  int width = get_global_size(0), height = get_global_size(1);
  int aperture = z / 4;
  float sum = 0.0f;
  for (int v = max(y - aperture, 0); v <= min(y + aperture, height - 1); v++) {
    for (int u = max(x - aperture, 0); u <= min(x + aperture, width - 1); u++) {
      float range = sqrt((float)((u - x) * (u - x) + (v - y) * (v - y) + (z + 1) * (z + 1)));
      float time = min(range, samples - 2.0f);
      int sample = (int)time;
      global const float *trace = traces + (v * width + u) * samples;
      float echo = mix(trace[sample], trace[sample + 1], time - sample);
      sum += echo * (z + 1) / (range * range);
    }
  }
  volume[(z * height + y) * width + x] = sum;
}
