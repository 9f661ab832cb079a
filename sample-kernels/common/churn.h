// Steps a random number generator: work that no compiler can shorten.
uint churn(uint state, int rounds) {
  for (int round = 0; round < rounds; round++) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  return state;
}
