// The rows' ends, for the fused kernel. HALO is the horizontal radius in samples, rounded up to
// whole packs.

// Each row of the copy starts LEAD samples before the region, so that its vectors are aligned.
enum {
  VECTOR_SAMPLES = VECTOR_PACKS * PACK_SAMPLES,
  LEAD = (HALO + VECTOR_SAMPLES - 1) / VECTOR_SAMPLES * VECTOR_SAMPLES,
};

KW_KERNEL void copy_margins(__global const Sample* source, struct TileRegion region,
                            struct Margins margins, __global Sample* copy) {
  const ulong rows = (ulong)region.y.length * (IS_BATCH ? region.images : 1);
  const ulong band = get_global_id(0) / (uint)margins.stride;
  const ulong top = band * MARGIN_ROWS;
  if (top >= rows) return;
  const int column = (int)(get_global_id(0) - band * margins.stride);
  const bool is_left = column < margins.inner_first + 2 * LEAD;
  // Shifted by LEAD pixels, so that it is never negative.
  const int sample = column + (is_left ? 0 : margins.skipped) + LEAD * (CHANNELS - 1);
  const int pixel = pixel_at(region.left + sample / CHANNELS - LEAD, region.x);
  const ulong first =
      region.source_first + top * region.source_stride + pixel * CHANNELS + sample % CHANNELS;
  Sample samples[MARGIN_ROWS];
#pragma unroll
  for (uint i = 0; i < MARGIN_ROWS; ++i)
    samples[i] = pixel >= 0 && top + i < rows ? source[first + i * region.source_stride] : 0;
#pragma unroll
  for (uint i = 0; i < MARGIN_ROWS; ++i) {
    if (top + i < rows) copy[(top + i) * (uint)margins.stride + column] = samples[i];
  }
}

// Where one work-item finds its first sample in each row, with the halo on either side.
typedef struct {
  __global const Sample* top;
  long stride;
} Column;

KW_FUNCTION Column column_at(uint image, int first, __global const Sample* source,
                             __global const Sample* copy, struct TileRegion region,
                             struct Margins margins) {
  const bool is_inner = first >= margins.inner_first && first < margins.inner_end;
  __global const Sample* top =
      is_inner ? source + region.source_first + (region.left * CHANNELS + first)
               : copy + (LEAD + first - (first < margins.inner_first ? 0 : margins.skipped));
  const long stride = is_inner ? (long)region.source_stride : margins.stride;
  const Column column = {top + (long)image * region.y.length * stride, stride};
  return column;
}
