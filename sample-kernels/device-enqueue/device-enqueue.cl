// Each work-item enqueues a child kernel for its own part, and returns without waiting for it.
kernel void parent(global uint *result, int share, int rounds) {
  uint first = get_global_id(0) * share;
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(share), ^{
    uint i = first + get_global_id(0);
    uint state = i + 1;
    for (int round = 0; round < rounds; round++) state += state * state | 5;
    result[i] = state;
  });
}
