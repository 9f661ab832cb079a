#ifndef TILE
#define TILE 32
#endif

kernel void naive(global const float *a, global const float *b, global float *c, int n) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (row >= n || column >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

typedef union {
  float8 all;
  float lane[8];
} Eight;

// A group copies a tile of each matrix to local memory, and then uses every element TILE times.
// Each work-item computes eight neighbours in a row, so that one load from tileA serves them all.
kernel __attribute__((reqd_work_group_size(TILE / 8, TILE, 1)))
void tiled(global const float *a, global const float *b, global float *c, int n) {
  local float tileA[TILE][TILE];
  local Eight tileB[TILE][TILE / 8];
  int column = get_global_id(0) * 8;
  int row = get_global_id(1);
  int x = get_local_id(0);
  int y = get_local_id(1);
  Eight sum = {(float8)0.0f};
  for (int start = 0; start < n; start += TILE) {
    // Work-items beyond the edge cannot return: the whole group must reach each barrier.
#pragma unroll
    for (int i = 0; i < 8; i++) {
      int k = start + 8 * x + i;
      tileA[y][8 * x + i] = row < n && k < n ? a[row * n + k] : 0.0f;
      tileB[y][x].lane[i] = column + i < n && start + y < n ? b[(start + y) * n + column + i] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TILE; k++) sum.all += tileA[y][k] * tileB[k][x].all;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int i = 0; i < 8; i++) {
    if (row < n && column + i < n) c[row * n + column + i] = sum.lane[i];
  }
}
