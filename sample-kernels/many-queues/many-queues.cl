#include "../common/churn.h"

kernel void task(global uint *result, uint index, int rounds) {
  size_t i = get_global_id(0);
  result[i] = churn(1 + index * get_global_size(0) + i, rounds);
}
