#define TILE 32
#define ROWS 8

// Neighbours read along a row, and so write down a column.
kernel void naive(global const float *in, global float *out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= n || y >= n) return;
  float value = in[y * n + x];
  out[x * n + y] = value;
}

// A group turns a tile in local memory, and writes rows too.
// But a column of the tile lies in a single bank.
kernel void tiled(global const float *in, global float *out, int n) {
  local float tile[TILE][TILE];
  int x = get_local_id(0), first = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  for (int y = first; y < TILE; y += ROWS)
    if (left + x < n && top + y < n)
      tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = first; y < TILE; y += ROWS)
    if (top + x < n && left + y < n)
      out[(left + y) * n + top + x] = tile[x][y];
}

// One unused element a row spreads each column over all the banks.
kernel void padded(global const float *in, global float *out, int n) {
  local float tile[TILE][TILE + 1];
  int x = get_local_id(0), first = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  for (int y = first; y < TILE; y += ROWS)
    if (left + x < n && top + y < n)
      tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = first; y < TILE; y += ROWS)
    if (top + x < n && left + y < n)
      out[(left + y) * n + top + x] = tile[x][y];
}
