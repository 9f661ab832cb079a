#ifndef TILE
#define TILE 64
#endif
#define SIDE (TILE / 4)

kernel void naive(global const float *a, global const float *b, global float *c, int n) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (row >= n || column >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// Zero beyond the edge, where work-items cannot return: all must reach each barrier.
float at(global const float *matrix, int n, int row, int column) {
  return row < n && column < n ? matrix[row * n + column] : 0.0f;
}

// A group computes a tile of the product, from strips of a and b that it keeps in local memory.
// Each work-item has 4 by 4 sums in registers, so two local loads serve 16 multiply-adds.
// Its rows and columns lie SIDE apart, so that neighbours touch neighbouring addresses.
kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void tiled(global const float *a, global const float *b, global float *c, int n) {
  local float4 stripA[SIDE][SIDE], stripB[SIDE][SIDE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
  float16 sums = 0.0f;
  for (int start = 0; start < n; start += SIDE) {
    int kA = start + x, kB = start + y;
    stripA[y][x] = (float4)(at(a, n, row, kA), at(a, n, row + SIDE, kA),
                            at(a, n, row + 2 * SIDE, kA), at(a, n, row + 3 * SIDE, kA));
    stripB[y][x] = (float4)(at(b, n, kB, column), at(b, n, kB, column + SIDE),
                            at(b, n, kB, column + 2 * SIDE), at(b, n, kB, column + 3 * SIDE));
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < SIDE; k++) {
      float4 rows = stripA[y][k], columns = stripB[k][x];
      sums += rows.s0000111122223333 * columns.s0123012301230123;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float each[16];
  vstore16(sums, 0, each);
#pragma unroll
  for (int i = 0; i < 16; i++) {
    int toRow = row + i / 4 * SIDE, toColumn = column + i % 4 * SIDE;
    if (toRow < n && toColumn < n) c[toRow * n + toColumn] = each[i];
  }
}
