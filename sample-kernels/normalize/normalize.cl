// Scales a vector to length 1. No element can be scaled until all have been summed.

// Every work-item gets the sum of the whole group. The group's size must be a power of two.
float group_sum(float value, local float *scratch) {
  int item = get_local_id(0);
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = get_local_size(0) / 2; span > 0; span /= 2) {
    if (item < span) scratch[item] += scratch[item + span];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return scratch[0];
}

// A barrier holds only one work-group, so one group has to do everything.
kernel void one_group(global const float *vector, global float *unit, local float *scratch, int n) {
  float sum = 0.0f;
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) sum += vector[i] * vector[i];
  float scale = 1.0f / sqrt(group_sum(sum, scratch));
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) unit[i] = vector[i] * scale;
}

// The end of a kernel holds every group, so two kernels can use the whole device.
kernel void sum_squares(global const float *vector, global float *sums, local float *scratch, int share) {
  global const float *own = vector + get_group_id(0) * share;
  float sum = 0.0f;
  for (int i = get_local_id(0); i < share; i += get_local_size(0)) sum += own[i] * own[i];
  sum = group_sum(sum, scratch);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

kernel void rescale(global const float *vector, global const float *sums, global float *unit,
                    local float *scratch, int share) {
  float sum = 0.0f;
  for (int i = get_local_id(0); i < get_num_groups(0); i += get_local_size(0)) sum += sums[i];
  float scale = 1.0f / sqrt(group_sum(sum, scratch));
  size_t first = get_group_id(0) * share;
  for (int i = get_local_id(0); i < share; i += get_local_size(0)) {
    unit[first + i] = vector[first + i] * scale;
  }
}
