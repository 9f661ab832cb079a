#include "../common/churn.h"

kernel void stir(global const uint *source, global uint *target, int rounds) {
  size_t i = get_global_id(0);
  target[i] = churn(source[i] + 1, rounds);
}
