kernel void add_scalar(global const float *a, global const float *b, global float *sum) {
  size_t i = get_global_id(0);
  sum[i] = a[i] + b[i];
}

// A quarter of the work-items, each with four elements.
kernel void add_float4(global const float4 *a, global const float4 *b, global float4 *sum4) {
  size_t i = get_global_id(0);
  sum4[i] = a[i] + b[i];
}
