// Steps a random number generator: work that no compiler can shorten.
uint churn(uint state, int rounds) {
  for (int round = 0; round < rounds; round++) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  return state;
}

kernel void stir(global const uint *source, global uint *target, int rounds) {
  size_t i = get_global_id(0);
  target[i] = churn(source[i] + 1, rounds);
}

kernel void join(global const uint *first, global const uint *second, global uint *result) {
  size_t i = get_global_id(0);
  result[i] = first[i] ^ second[i];
}
