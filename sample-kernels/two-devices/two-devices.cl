// Each round needs the one before, so `rounds` sets how long the kernel takes.
kernel void stir(global const uint *source, global uint *target, int rounds) {
  uint state = source[get_global_id(0)] + 1;
  for (int round = 0; round < rounds; round++) state += state * state | 5;
  target[get_global_id(0)] = state;
}

kernel void join(global const uint *first, global const uint *second, global uint *result) {
  size_t i = get_global_id(0);
  result[i] = first[i] ^ second[i];
}
