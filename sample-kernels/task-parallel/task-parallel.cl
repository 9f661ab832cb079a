// Steps a random number generator: work that no compiler can shorten.
uint churn(uint state, int rounds) {
  for (int round = 0; round < rounds; round++) state += state * state | 5;
  return state;
}

uint bits_set(uint state, int rounds) {
  uint total = 0;
  for (int round = 0; round < rounds; round++) {
    state = churn(state, 1);
    total += popcount(state);
  }
  return total;
}

// The work-items of a group all take the same branch, so nothing diverges within one.
kernel void tasks(global uint *result, int rounds) {
  uint i = get_global_id(0);
  switch (get_group_id(0) % 4) {
    case 0: result[i] = i * i; break;
    case 1: result[i] = churn(i, rounds); break;
    case 2: result[i] = bits_set(i, 2 * rounds); break;
    default: result[i] = churn(i, 8 * rounds); break;
  }
}
