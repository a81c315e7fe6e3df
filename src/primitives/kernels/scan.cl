// Prefix sums and compaction in three launches: sum each tile, scan those sums in one group, then
// finish each tile. With `as_flags`, every value but zero counts as one.

KW_FUNCTION ulong first_of_item(void) { return (ulong)get_global_id(0) * SCAN_VALUES_PER_ITEM; }

KW_FUNCTION ulong end_of_item(uint count) {
  return min(first_of_item() + SCAN_VALUES_PER_ITEM, (ulong)count);
}

KW_FUNCTION ulong sum_of_item(__global const uint* values, uint count, uint as_flags) {
  ulong sum = 0;
  for (ulong i = first_of_item(); i < end_of_item(count); ++i) {
    sum += as_flags ? min(values[i], 1U) : values[i];
  }
  return sum;
}

KW_KERNEL void sum_tiles(__global const uint* values, uint count, uint as_flags,
                         __global ulong* tile_sums) {
  KW_SHARED GroupScratch scratch;
  const ulong sum = team_sum_ulong(sum_of_item(values, count, as_flags), KW_GROUP_SIZE, &scratch);
  if (local_id() == 0) tile_sums[get_group_id(0)] = sum;
}

// Turns sums into starts, and writes the total after them.
KW_KERNEL void scan_tile_sums(__global ulong* tiles, uint count) {
  KW_SHARED GroupScratch scratch;
  const uint share = (count + KW_GROUP_SIZE - 1) / KW_GROUP_SIZE;
  const uint first = min(local_id() * share, count);
  const uint end = min(first + share, count);
  ulong sum = 0;
  for (uint i = first; i < end; ++i) sum += tiles[i];
  ulong before = team_sum_before(sum, KW_GROUP_SIZE, &scratch);
  for (uint i = first; i < end; ++i) {
    const ulong own = tiles[i];
    tiles[i] = before;
    before += own;
  }
  if (local_id() == KW_GROUP_SIZE - 1) tiles[count] = before;
}

// Exactly one of the two outputs is given.
KW_KERNEL void finish_scan(__global const uint* values, uint count,
                           __global const ulong* tile_starts, __global uint* narrow,
                           __global ulong* wide) {
  KW_SHARED GroupScratch scratch;
  ulong before = team_sum_before(sum_of_item(values, count, 0), KW_GROUP_SIZE, &scratch);
  before += tile_starts[get_group_id(0)];
  for (ulong i = first_of_item(); i < end_of_item(count); ++i) {
    if (narrow) narrow[i] = (uint)before;
    if (wide) wide[i] = before;
    before += values[i];
  }
}

KW_KERNEL void finish_compaction(__global const uint* values, uint count,
                                 __global const ulong* tile_starts, __global uint* indices) {
  KW_SHARED GroupScratch scratch;
  ulong before = team_sum_before(sum_of_item(values, count, 1), KW_GROUP_SIZE, &scratch);
  before += tile_starts[get_group_id(0)];
  for (ulong i = first_of_item(); i < end_of_item(count); ++i) {
    if (values[i] != 0) indices[before++] = (uint)i;
  }
}
