#ifndef TILE
#define TILE 16
#endif

kernel void naive(global const float *a, global const float *b, global float *c, int n) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (row >= n || column >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// A group copies a tile of each matrix to local memory, and then uses every element TILE times.
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void tiled(global const float *a, global const float *b, global float *c, int n) {
  local float tileA[TILE][TILE];
  local float tileB[TILE][TILE];
  int column = get_global_id(0);
  int row = get_global_id(1);
  int x = get_local_id(0);
  int y = get_local_id(1);
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    // Work-items beyond the edge cannot return: the whole group must reach each barrier.
    tileA[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
    tileB[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += tileA[y][k] * tileB[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;
}
