// Each round needs the one before, so `rounds` sets how long the kernel takes.
kernel void task(global uint *result, uint index, int rounds) {
  uint state = 1 + index * get_global_size(0) + get_global_id(0);
  for (int round = 0; round < rounds; round++) state += state * state | 5;
  result[get_global_id(0)] = state;
}
