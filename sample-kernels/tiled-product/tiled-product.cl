// c = a * b, for square matrices whose side is a multiple of every tile size.
// A group computes TILE_M by TILE_N elements of c, in steps of TILE_K along the inner dimension.
// Each work-item computes WORK_M by WORK_N of them, and loads and stores WIDTH floats at a time.

#define ITEMS_M (TILE_M / WORK_M)
#define ITEMS_N (TILE_N / WORK_N)

#if WIDTH == 1
#define Floats float
#elif WIDTH == 2
#define Floats float2
#elif WIDTH == 4
#define Floats float4
#endif

// A row of tileA is a column of a. One spare element puts neighbouring rows in different banks.
#define PITCH_A (TILE_M + 1)
#define PITCH_B (TILE_N / WIDTH)

kernel __attribute__((reqd_work_group_size(ITEMS_N, ITEMS_M, 1)))
void product(global const Floats *a, global const Floats *b, global Floats *c, int n,
             local float *tileA, local Floats *tileB) {
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int pitch = n / WIDTH;
  const int firstRow = get_group_id(1) * TILE_M;
  const int firstColumn = get_group_id(0) * PITCH_B;

  Floats sums[WORK_M][WORK_N / WIDTH];
#pragma unroll
  for (int i = 0; i < WORK_M; i++) {
#pragma unroll
    for (int j = 0; j < WORK_N / WIDTH; j++) sums[i][j] = (Floats)0.0f;
  }

  for (int start = 0; start < n; start += TILE_K) {
    // The whole group shares out each tile, so that any shape of group can load any shape of tile.
    for (int at = y * ITEMS_N + x; at < TILE_M * TILE_K / WIDTH; at += ITEMS_M * ITEMS_N) {
      const int row = at / (TILE_K / WIDTH);
      const int k = at % (TILE_K / WIDTH) * WIDTH;
      union {
        Floats all;
        float lane[WIDTH];
      } loaded = {a[(firstRow + row) * pitch + (start + k) / WIDTH]};
#pragma unroll
      for (int lane = 0; lane < WIDTH; lane++) tileA[(k + lane) * PITCH_A + row] = loaded.lane[lane];
    }
    for (int at = y * ITEMS_N + x; at < TILE_K * PITCH_B; at += ITEMS_M * ITEMS_N)
      tileB[at] = b[(start + at / PITCH_B) * pitch + firstColumn + at % PITCH_B];
    barrier(CLK_LOCAL_MEM_FENCE);

    // Every configuration adds the same products in the same order, so all give the same bits.
    for (int k = 0; k < TILE_K; k++) {
#pragma unroll
      for (int j = 0; j < WORK_N / WIDTH; j++) {
        const Floats fromB = tileB[k * PITCH_B + j * ITEMS_N + x];
#pragma unroll
        for (int i = 0; i < WORK_M; i++)
          sums[i][j] = fma((Floats)tileA[k * PITCH_A + y * WORK_M + i], fromB, sums[i][j]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int i = 0; i < WORK_M; i++) {
#pragma unroll
    for (int j = 0; j < WORK_N / WIDTH; j++)
      c[(firstRow + y * WORK_M + i) * pitch + firstColumn + j * ITEMS_N + x] = sums[i][j];
  }
}
