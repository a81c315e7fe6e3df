// Both passes in one kernel, for radii so small that all sums fit in registers. A work-item slides
// down a band of rows, and computes OWN adjacent samples of each. The host defines RADIUS_X and
// RADIUS_Y. The kernel is bound by the instructions that it issues, so its inner loop has no case
// for the border: it takes runs of rows that lie at equal steps in memory.

enum {
  TAPS_X = 2 * RADIUS_X + 1,
  TAPS_Y = 2 * RADIUS_Y + 1,
  WINDOW_PACKS = (OWN + 2 * HALO) / PACK_SAMPLES,
  // The packs at either end of a window that fill no aligned vector.
  LOOSE_PACKS = HALO / PACK_SAMPLES % VECTOR_PACKS,
  LOADED_BYTES = VECTOR_PACKS * sizeof(Pack),
  PREFETCHED_ROWS = 3,
};

typedef struct FusedWeights Weights;

typedef struct {
  Pack packs[WINDOW_PACKS];
} Window;

typedef struct __attribute__((aligned(LOADED_BYTES < 16 ? LOADED_BYTES : 16))) {
  Pack packs[VECTOR_PACKS];
} Vector;

KW_FUNCTION int apart(int a, int b) { return a > b ? a - b : b - a; }

KW_FUNCTION Window fetch(__global const Sample* own) {
  __global const Pack* packs = (__global const Pack*)(own - HALO);
  Window window;
#pragma unroll
  for (int i = 0; i < LOOSE_PACKS; ++i) {
    window.packs[i] = packs[i];
    window.packs[WINDOW_PACKS - 1 - i] = packs[WINDOW_PACKS - 1 - i];
  }
#pragma unroll
  for (int first = LOOSE_PACKS; first < WINDOW_PACKS - LOOSE_PACKS; first += VECTOR_PACKS) {
    const Vector vector = *(__global const Vector*)(packs + first);
#pragma unroll
    for (int i = 0; i < VECTOR_PACKS; ++i) window.packs[first + i] = vector.packs[i];
  }
  return window;
}

// Rows that lie at equal steps.
typedef struct {
  __global const Sample* own;
  long step;
} Rows;

// From a place that may lie in the border. `zeros` is a row of a constant border.
KW_FUNCTION Rows rows_from(int place, Column column, struct Axis axis,
                           __global const Sample* zeros) {
  const int row = pixel_at(place, axis);
  const int slope = (uint)place < (uint)axis.length ? 1 : axis.slope;
  const Rows rows = {row < 0 ? zeros + LEAD : column.top + row * column.stride,
                     row < 0 ? 0 : slope * column.stride};
  return rows;
}

// Ends a run at `change`, if that lies ahead.
KW_FUNCTION int end_at(int change, int place, int end) {
  return place < change ? min(end, change) : end;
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
                               __global const Sample* zeros, struct TileRegion region,
                               struct Margins margins, Weights given, int band_rows,
                               struct Epilogue epilogue, __global const float* partial,
                               __global Result* result) {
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
  const Column column = column_at(image, first, source, copy, region, margins);
  Sink sink = sink_at(image, top, first, region, result, partial, 0, epilogue);

  // Each turn loads the source's row at `place`, and sums the one before. So `last` is loaded only
  // to end the band.
  const int start = region.top + top - RADIUS_Y;
  const int last = region.top + min(top + band_rows, region.height) + RADIUS_Y;
  const int prefetching_end = min(last, region.y.length) - PREFETCHED_ROWS;
  Window window = fetch(rows_from(start, column, region.y, zeros).own);
#pragma unroll
  for (int i = 1; i <= PREFETCHED_ROWS; ++i)
    kw_prefetch(rows_from(start + i, column, region.y, zeros).own);
  Sums pending[TAPS_Y] = {{{0}}};
  int place = start + 1;
  // The first phase fills `pending`, and the second stores. A warp may span two bands, of which
  // only one has a run in the top border. It reconverges between the phases; otherwise it would
  // execute the two bands' long runs one after the other.
#pragma unroll 1
  for (int stores = 0; stores < 2; ++stores) {
    const int phase_end = stores ? last + 1 : start + TAPS_Y;
    sink.room = stores ? region.width * CHANNELS - first : 0;
    sink.stride = stores ? region.result_stride : 0;
    while (place < phase_end) {
      int end = end_at(0, place, end_at(prefetching_end, place, phase_end));
      end = end_at(region.y.length, place, end_at(region.y.length + RADIUS_Y, place, end));
      Rows rows = rows_from(place, column, region.y, zeros);
      const int ahead = place >= 0 && place < prefetching_end ? PREFETCHED_ROWS : 0;
#pragma unroll 1
      for (; place < end; ++place, rows.own += rows.step) {
        const Sums before = load_partial(&sink, 0);
        kw_prefetch(rows.own + ahead * rows.step);
        if (has_partial(&sink)) kw_prefetch(sink.partial + ahead * sink.stride);
        const Sums row = sum_across(window, &weights);
        window = fetch(rows.own);  // It arrives while the columns are summed.
        sum_down(pending, row, &weights);
        store_row(pending[TAPS_Y - 1].at, before, &sink);
      }
    }
  }
}
