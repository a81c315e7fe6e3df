// The row pass: a team of ROW_ITEMS work-items filters a segment of one row into floats. It also
// runs for the border rows above and below the image, so that the column pass needs no border
// handling.

enum {
  TEAMS = KW_GROUP_SIZE / ROW_ITEMS,
  SEGMENT = ROW_ITEMS * PLACES,
  STAGED_PIXELS = SEGMENT + TAP_BLOCK,
  SLOT = RUN / 4 + 1,  // An odd number of float4s for each run spreads the runs over all banks.
};

KW_FUNCTION uint member() { return local_id() % ROW_ITEMS; }

// Decodes a pixel, or zeros unless `is_there`, into position first + member() of local memory.
KW_FUNCTION void stage_pixel(__global const Sample* pixel, bool is_there, uint first,
                             __global const float* linear_table, KW_LOCAL float* staged) {
  uint samples[CHANNELS];
#pragma unroll
  for (uint c = 0; c < CHANNELS; ++c) samples[c] = is_there ? pixel[c] : 0;
  const uint i = first % PLACES + member();
  KW_LOCAL float* to =
      staged + (i / PLACES * SLOT * 4 + i % PLACES * CHANNELS) + first / PLACES * SLOT * 4;
#pragma unroll
  for (uint c = 0; c < CHANNELS; ++c) {
    const float value =
        DECODES_SRGB && is_colour(c) ? linear_table[samples[c]] : plain_value(samples[c]);
    to[c] = is_weighted(c) ? value * plain_value(samples[CHANNELS - 1]) : value;
  }
}

// Stages the positions from `from` to `to`, each by the work-item that stage() has zero it.
KW_FUNCTION void stage_border(__global const Sample* row, int first_place, int from, int to,
                              struct Axis axis, __global const float* linear_table,
                              KW_LOCAL float* staged) {
  const int end = min(to, (int)STAGED_PIXELS);
#pragma unroll 1
  for (int first = max(from, 0) / ROW_ITEMS * ROW_ITEMS; first < end; first += ROW_ITEMS) {
    const int pixel = pixel_at(first_place + first + (int)member(), axis);
    if (pixel >= 0) stage_pixel(row + pixel * CHANNELS, true, first, linear_table, staged);
  }
}

// Border pixels are patched afterwards, so that the other loads are cheap and in flight together.
KW_FUNCTION void stage(__global const Sample* row, int first_place, struct Axis axis,
                       __global const float* linear_table, KW_LOCAL float* staged) {
  const int own = first_place + (int)member();
#pragma unroll
  for (int first = 0; first < STAGED_PIXELS; first += ROW_ITEMS) {
    stage_pixel(row + own * CHANNELS + first * CHANNELS, (uint)(own + first) < (uint)axis.length,
                first, linear_table, staged);
  }
  // No tap reaches further beyond the row than the radius.
  stage_border(row, first_place, 0, -first_place, axis, linear_table, staged);
  const int row_end = axis.length - first_place;
  stage_border(row, first_place, row_end, row_end + axis.radius, axis, linear_table, staged);
}

KW_FUNCTION Run load_run(KW_LOCAL const float4* slot) {
  Run run;
#pragma unroll
  for (int i = 0; i < RUN / 4; ++i) put_four(run.at + 4 * i, slot[i]);
  return run;
}

KW_FUNCTION Run sum_staged(KW_LOCAL const float4* slot, __global const float* weights, int taps) {
  Run sums = {{0}};
  Run near = load_run(slot);
#pragma unroll 1
  for (; taps >= 2 * PLACES; taps -= 2 * PLACES, weights += 2 * PLACES, slot += 2 * SLOT) {
    const Run far = load_run(slot + SLOT);
    add_taps(&sums, near, far, weights, PLACES);
    near = load_run(slot + 2 * SLOT);
    add_taps(&sums, far, near, weights + PLACES, PLACES);
  }
  if (taps == 0) return sums;
  const Run far = load_run(slot + SLOT);
  add_taps(&sums, near, far, weights, taps);
  if (taps > PLACES)
    add_taps(&sums, far, load_run(slot + 2 * SLOT), weights + PLACES, taps - PLACES);
  return sums;
}

KW_KERNEL void filter_rows(__global const Sample* source, struct TileRegion region,
                           __global const float* weights, __global const float* linear_table,
                           uint pitch, __global float* filtered) {
  KW_SHARED float4 staged_by_teams[TEAMS][STAGED_PIXELS / PLACES * SLOT];
  KW_LOCAL float4* staged = staged_by_teams[local_id() / ROW_ITEMS];
  const uint team = (uint)get_group_id(0) * TEAMS + local_id() / ROW_ITEMS;
  const uint segments = (region.width + SEGMENT - 1) / SEGMENT;
  const uint row = team / segments;
  const int segment_start = (int)(team % segments) * SEGMENT;
  const int first = segment_start + (int)member() * PLACES;
  const uint image_rows = region.height + 2 * region.y.radius;
  const uint image = IS_BATCH ? row / image_rows : 0;
  const bool has_row = row < image_rows * (IS_BATCH ? region.images : 1);
  const int place = region.top - region.y.radius + (int)(row - image * image_rows);
  const int source_row = has_row ? pixel_at(place, region.y) : -1;
  source += (ulong)image * (uint)region.y.length * region.source_stride;

  Run totals = {{0}};
  const int taps = 2 * region.x.radius + 1;
  for (int tap = 0; tap < taps; tap += TAP_BLOCK) {
    group_barrier();
    if (source_row >= 0) {
      stage(source + region.source_first + (uint)source_row * region.source_stride,
            region.left + segment_start - region.x.radius + tap, region.x, linear_table,
            (KW_LOCAL float*)staged);
    }
    group_barrier();
    const int count = source_row >= 0 && first < region.width ? min(taps - tap, (int)TAP_BLOCK) : 0;
    add_run(&totals, sum_staged(staged + member() * SLOT, weights + tap, count));
  }
  if (!has_row || first >= region.width) return;
  __global float4* to = (__global float4*)(filtered + (ulong)row * pitch + first * CHANNELS);
#pragma unroll
  for (int i = 0; i < RUN / 4; ++i) to[i] = take_four(totals.at + 4 * i);
}
