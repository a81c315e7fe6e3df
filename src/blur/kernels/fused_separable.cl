// Both passes in one kernel, for radii so small that all sums fit in registers. A work-item slides
// down a band of rows, and computes OWN adjacent samples of each. The host defines OWN, RADIUS_X,
// RADIUS_Y and HALO, which is the horizontal radius in samples, rounded up to whole packs.

enum {
  TAPS_X = 2 * RADIUS_X + 1,
  TAPS_Y = 2 * RADIUS_Y + 1,
  WINDOW = OWN + 2 * HALO,
};

typedef struct FusedWeights Weights;

typedef struct {
  Pack packs[WINDOW / PACK_SAMPLES];
} Window;

typedef struct {
  float at[OWN];
} Sums;

KW_FUNCTION int apart(int a, int b) { return a > b ? a - b : b - a; }

// How many samples in the middle of each row the copy of the margins leaves out.
KW_FUNCTION int skipped_samples(struct Margins margins) {
  return max(margins.inner_end - margins.inner_first - 2 * HALO, 0);
}

KW_KERNEL void copy_margins(__global const Sample* source, struct TileRegion region,
                            struct Margins margins, __global Sample* copy) {
  const ulong id = get_global_id(0);
  const ulong row = id / (uint)margins.stride;
  if (row >= (ulong)region.y.length * (IS_BATCH ? region.images : 1)) return;
  const int column = (int)(id - row * margins.stride);
  const bool is_left = column < margins.inner_first + 2 * HALO;
  // Shifted by HALO pixels, so that it is never negative.
  const int sample = column + (is_left ? 0 : skipped_samples(margins)) + HALO * (CHANNELS - 1);
  const int pixel = pixel_at(region.left + sample / CHANNELS - HALO, region.x);
  const ulong row_start = region.source_first + row * region.source_stride;
  copy[id] = pixel < 0 ? 0 : source[row_start + pixel * CHANNELS + sample % CHANNELS];
}

// Where one work-item finds its window in each row.
typedef struct {
  __global const Pack* top;
  ulong stride;
} Column;

KW_FUNCTION Column column_at(int first, __global const Sample* source, __global const Sample* copy,
                             struct TileRegion region, struct Margins margins) {
  const bool is_inner = first >= margins.inner_first && first < margins.inner_end;
  __global const Sample* top =
      is_inner ? source + region.source_first + (region.left * CHANNELS + first - HALO)
               : copy + first - (first < margins.inner_first ? 0 : skipped_samples(margins));
  const Column column = {(__global const Pack*)top,
                         (is_inner ? region.source_stride : (ulong)margins.stride) / PACK_SAMPLES};
  return column;
}

KW_FUNCTION Window fetch(Column column, int row) {
  Window window = {0};
  if (row < 0) return window;
  __global const Pack* packs = column.top + (uint)row * column.stride;
#pragma unroll
  for (int i = 0; i < WINDOW / PACK_SAMPLES; ++i) window.packs[i] = packs[i];
  return window;
}

KW_FUNCTION float decoded(Window window, uint i) {
  const Pack pack = window.packs[i / PACK_SAMPLES];
  const uint place = i % PACK_SAMPLES;
  const float value = value_in(pack, place);
  return is_weighted(place) ? value * value_in(pack, alpha_of(place)) : value;
}

KW_FUNCTION Sums sum_across(Window window, const Weights* weights) {
  Sums sums = {{0}};
#pragma unroll
  for (int tap = 0; tap < TAPS_X; ++tap) {
#pragma unroll
    for (int i = 0; i < OWN; ++i) {
      const float value = decoded(window, HALO + (tap - RADIUS_X) * CHANNELS + i);
      sums.at[i] = fma(weights->x[apart(tap, RADIUS_X)], value, sums.at[i]);
    }
  }
  return sums;
}

// The column pass as a shift register: pending[tap] holds the sums of taps 0 to `tap`. Each adds
// its next tap from the new row and moves up one place, so the last is complete.
KW_FUNCTION void sum_down(Sums* pending, Sums row, const Weights* weights) {
#pragma unroll
  for (int tap = TAPS_Y - 1; tap >= 0; --tap) {
#pragma unroll
    for (int i = 0; i < OWN; ++i) {
      const float before = tap > 0 ? pending[tap - 1].at[i] : 0.0F;
      pending[tap].at[i] = fma(weights->y[apart(tap, RADIUS_Y)], row.at[i], before);
    }
  }
}

KW_KERNEL void fused_separable(__global const Sample* source, __global const Sample* copy,
                               struct TileRegion region, struct Margins margins, Weights given,
                               int band_rows, struct Epilogue epilogue,
                               __global const float* partial, __global Result* result) {
  // Rusticl 22.3 misreads an argument's array at an index that is not constant. Others drop the
  // copy.
  const Weights weights = given;
  const uint across = (region.width * CHANNELS + OWN - 1) / OWN;
  const ulong band = get_global_id(0) / across;
  const uint bands = (region.height + band_rows - 1) / band_rows;
  if (IS_BATCH ? band >= (ulong)bands * region.images : band * band_rows >= (uint)region.height)
    return;
  const uint image = IS_BATCH ? (uint)band / bands : 0;
  const int first = (int)(get_global_id(0) - band * across) * OWN;
  const int top = (int)((uint)band - image * bands) * band_rows;
  const int bottom = min(top + band_rows, region.height);
  Column column = column_at(first, source, copy, region, margins);
  column.top += (ulong)image * (uint)region.y.length * column.stride;
  Sink sink = sink_at(image, top, first, region, result, partial, 0, epilogue);

  Sums pending[TAPS_Y] = {{{0}}};
  Window next = fetch(column, pixel_at(region.top + top - RADIUS_Y, region.y));
#pragma unroll 1
  for (int row = top - 2 * RADIUS_Y; row < bottom; ++row) {
    const Window window = next;  // The next row loads while this one is summed.
    next = fetch(column, pixel_at(region.top + row + RADIUS_Y + 1, region.y));
    sum_down(pending, sum_across(window, &weights), &weights);
    if (row >= top) store_row(pending[TAPS_Y - 1].at, &sink);
  }
}
