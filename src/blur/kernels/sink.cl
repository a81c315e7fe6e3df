// From sums to stored samples. A work-item stores OWN adjacent samples of each row, in aligned
// vectors of VECTOR_PACKS packs where it can. The host defines both.

#if RESULT_BYTES == 4

typedef uint Result;
typedef uint4 ResultPack;

KW_FUNCTION ResultPack pack_of(const uint* samples) {
  ResultPack pack;
  pack.x = samples[0], pack.y = samples[1], pack.z = samples[2], pack.w = samples[3];
  return pack;
}

#elif RESULT_BYTES == 1

typedef uchar Result;
typedef uint ResultPack;

KW_FUNCTION ResultPack pack_of(const uint* samples) {
  return pick_bytes(pick_bytes(samples[0], samples[1], 0x40),
                    pick_bytes(samples[2], samples[3], 0x40), 0x5410);
}

#else

typedef ushort Result;
typedef ulong ResultPack;

KW_FUNCTION ResultPack pack_of(const uint* samples) {
  return (ulong)pick_bytes(samples[2], samples[3], 0x5410) << 32 |
         pick_bytes(samples[0], samples[1], 0x5410);
}

#endif

KW_FUNCTION uint sample_of(float value, bool is_colour, __global const float* linear_table) {
  if (RESULT_BYTES == 4) return canonical_bits(value);
  if (ENCODES_SRGB && is_colour) return srgb_level(value, linear_table, RESULT_TOP);
  return FLOORS ? floor_level(value, RESULT_TOP) : nearest_level(value, RESULT_TOP);
}

KW_FUNCTION ResultPack encoded_pack(const float* values, __global const float* linear_table) {
#if defined(KW_HAS_NEAREST_BYTES) && RESULT_BYTES == 1 && !ENCODES_SRGB && !FLOORS
  return kw_nearest_bytes(values);
#else
  uint samples[PACK_SAMPLES];
#pragma unroll
  for (int i = 0; i < PACK_SAMPLES; ++i)
    samples[i] = sample_of(values[i], is_colour(i), linear_table);
  return pack_of(samples);
#endif
}

enum { STORED_BYTES = VECTOR_PACKS * sizeof(ResultPack) };

typedef struct __attribute__((aligned(STORED_BYTES < 16 ? STORED_BYTES : 16))) {
  ResultPack packs[VECTOR_PACKS];
} ResultVector;

// Assigning the whole struct is one instruction on NVIDIA's GPUs, but crashes Rusticl 22.3.
KW_FUNCTION void store_vector(ResultVector vector, __global ResultVector* to) {
#ifdef KW_PTX
  *to = vector;
#else
#pragma unroll
  for (int i = 0; i < VECTOR_PACKS; ++i) to->packs[i] = vector.packs[i];
#endif
}

typedef struct {
  float at[OWN];
} Sums;

// Where a work-item's sums go, and what happens to them on the way.
typedef struct {
  __global Result* result;  // At its first sample in the current row, as is `partial`.
  __global const float* partial;
  ulong stride;
  int room;  // The samples from there to the row's end.
  bool is_aligned;
  __global const float* linear_table;
  struct Epilogue epilogue;
} Sink;

KW_FUNCTION Sink sink_at(uint image, int row, int first, struct TileRegion region,
                         __global Result* result, __global const float* partial,
                         __global const float* linear_table, struct Epilogue epilogue) {
  const ulong place =
      ((ulong)image * (uint)region.height + (uint)row) * region.result_stride + first;
  const Sink sink = {
      result + region.result_first + place,
      partial + region.partial_first + place,
      region.result_stride,
      region.width * CHANNELS - first,
      (region.result_first | region.result_stride) % (VECTOR_PACKS * PACK_SAMPLES) == 0,
      linear_table,
      specialised(epilogue)};
  return sink;
}

KW_FUNCTION bool has_partial(const Sink* sink) {
  return HAS_EPILOGUE && reads_partial(sink->epilogue);
}

// The earlier terms' sums, `below` the current row. Callers load them early, to hide the latency.
KW_FUNCTION Sums load_partial(const Sink* sink, uint below) {
  const int count = has_partial(sink) ? sink->room : 0;
  Sums partial;
#pragma unroll
  for (int i = 0; i < OWN; ++i)
    partial.at[i] = i < count ? sink->partial[below * sink->stride + i] : 0;
  return partial;
}

KW_FUNCTION float total_of(float sum, const Sink* sink) {
  return HAS_HEADROOM ? without_headroom(sum, sink->epilogue) : sum;
}

KW_FUNCTION float final_value(const float* sums, int i, float before, const Sink* sink) {
  float value = total_of(sums[i], sink);
  if (UNPREMULTIPLIES && is_colour(i))
    value = unpremultiplied(value, total_of(sums[alpha_of(i)], sink));
  return HAS_EPILOGUE ? finished(value, before, sink->epilogue) : value;
}

// Stores a work-item's OWN sums as far as they fit, and moves on to the next row.
KW_FUNCTION void store_row(const float* sums, Sums partial, Sink* sink) {
  float values[OWN];
#pragma unroll
  for (int i = 0; i < OWN; ++i) values[i] = final_value(sums, i, partial.at[i], sink);
  const bool is_whole = sink->is_aligned && sink->room >= OWN;
#pragma unroll
  for (int first = 0; first < OWN; first += VECTOR_PACKS * PACK_SAMPLES) {
    ResultVector vector;
#pragma unroll
    for (int i = 0; i < VECTOR_PACKS; ++i)
      vector.packs[i] = encoded_pack(values + first + i * PACK_SAMPLES, sink->linear_table);
    if (is_whole) store_vector(vector, (__global ResultVector*)(sink->result + first));
  }
  if (!is_whole && sink->room > 0) {
#pragma unroll
    for (int i = 0; i < OWN; ++i) {
      if (i < sink->room)
        sink->result[i] = (Result)sample_of(values[i], is_colour(i), sink->linear_table);
    }
  }
  sink->result += sink->stride;
  sink->partial += sink->stride;
}
