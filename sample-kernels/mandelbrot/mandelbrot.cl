// How many steps of z = z * z + c stay inside the circle of radius 2.
kernel void mandelbrot(global uint *escape, int width, int height, int iterations) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float2 c = (float2)(-2.2f + 3.2f * (x + 0.5f) / width, -1.2f + 2.4f * (y + 0.5f) / height);
  float2 z = 0.0f;
  int steps = 0;
  while (steps < iterations && z.x * z.x + z.y * z.y <= 4.0f) {
    z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    steps++;
  }
  escape[y * width + x] = steps;
}
