// Steps a random number generator: work that no compiler can shorten.
uint churn(uint state, int rounds) {
  for (int round = 0; round < rounds; round++) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  return state;
}

kernel void task(global uint *result, uint index, int rounds) {
  size_t i = get_global_id(0);
  result[i] = churn(1 + index * get_global_size(0) + i, rounds);
}
