// The column pass: a work-item sums PLACES rows of one pack of four samples. A group is TILE_PACKS
// wide, and work-items that lie below each other find most rows in the cache.

enum { TILE_ROWS = KW_GROUP_SIZE / TILE_PACKS * PLACES };

KW_FUNCTION Run load_run(__global const float4* top, uint pitch) {
  Run run;
#pragma unroll
  for (uint i = 0; i < PLACES; ++i) put_four(run.at + 4 * i, top[(ulong)i * pitch]);
  return run;
}

KW_FUNCTION Run sum_below(__global const float4* top, uint pitch, __global const float* weights,
                          int taps) {
  Run sums = {{0}};
  Run near = load_run(top, pitch);
  const ulong step = (ulong)PLACES * pitch;
#pragma unroll 1
  for (; taps >= 2 * PLACES; taps -= 2 * PLACES, weights += 2 * PLACES, top += 2 * step) {
    const Run far = load_run(top + step, pitch);
    add_taps(&sums, near, far, weights, PLACES);
    near = load_run(top + 2 * step, pitch);
    add_taps(&sums, far, near, weights + PLACES, PLACES);
  }
  if (taps == 0) return sums;
  const Run far = load_run(top + step, pitch);
  add_taps(&sums, near, far, weights, taps);
  if (taps > PLACES)
    add_taps(&sums, far, load_run(top + 2 * step, pitch), weights + PLACES, taps - PLACES);
  return sums;
}

// `filtered` ends with 2 * PLACES spare rows, whose values reach no result. Its pitch is in packs.
KW_KERNEL void filter_columns(__global const float4* filtered, uint pitch, struct TileRegion region,
                              __global const float* weights, __global const float* linear_table,
                              struct Epilogue epilogue, __global const float* partial,
                              __global Result* result) {
  const uint packs = (region.width * CHANNELS + PACK_SAMPLES - 1) / PACK_SAMPLES;
  const uint tiles_across = (packs + TILE_PACKS - 1) / TILE_PACKS;
  const uint image_tiles = tiles_across * ((region.height + TILE_ROWS - 1) / TILE_ROWS);
  const uint image = IS_BATCH ? (uint)get_group_id(0) / image_tiles : 0;
  const uint tile = (uint)get_group_id(0) - image * image_tiles;
  const uint pack = tile % tiles_across * TILE_PACKS + local_id() % TILE_PACKS;
  const int top = (int)(tile / tiles_across * TILE_ROWS + local_id() / TILE_PACKS * PLACES);
  if (pack >= packs || top >= region.height) return;
  filtered += (ulong)image * (region.height + 2 * region.y.radius) * pitch;

  Run totals = {{0}};
  const int taps = 2 * region.y.radius + 1;
  for (int tap = 0; tap < taps; tap += TAP_BLOCK) {
    add_run(&totals, sum_below(filtered + (ulong)(top + tap) * pitch + pack, pitch, weights + tap,
                               min(taps - tap, (int)TAP_BLOCK)));
  }
  Sink sink = sink_at(image, top, (int)pack * PACK_SAMPLES, region, result, partial, linear_table,
                      epilogue);
  Sums partials[PLACES] = {{{0}}};
#pragma unroll
  for (int i = 0; i < PLACES; ++i) {
    if (top + i < region.height) partials[i] = load_partial(&sink, i);
  }
#pragma unroll
  for (int i = 0; i < PLACES; ++i) {
    if (top + i < region.height) store_row(totals.at + 4 * i, partials[i], &sink);
  }
}
