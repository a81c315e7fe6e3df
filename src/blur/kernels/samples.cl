// From stored samples to the floats that are summed, and back. A sample is a uchar, a ushort or a
// float. The host defines OWN, and what packs_program() lists.

// ORing a level into the bits of 2^23 and subtracting 2^23 gives its float. A conversion
// instruction would run at an eighth of the rate on NVIDIA's GPUs.
enum { BITS_OF_2_23 = 0x4B000000 };

KW_FUNCTION float less_2_23(uint bits) { return as_float(bits) - 8388608.0F; }

#if SOURCE_BYTES == 4

typedef uint Sample;
typedef uint4 Pack;

KW_FUNCTION float value_in(Pack pack, uint i) {
  return as_float(i == 0 ? pack.x : i == 1 ? pack.y : i == 2 ? pack.z : pack.w);
}

#elif SOURCE_BYTES == 1

typedef uchar Sample;
typedef uint Pack;

KW_FUNCTION float value_in(Pack pack, uint i) {
  return less_2_23(pick_bytes(pack, BITS_OF_2_23, 0x7650 + i));
}

#else

typedef ushort Sample;
typedef ulong Pack;

KW_FUNCTION float value_in(Pack pack, uint i) {
  return less_2_23(pick_bytes((uint)(pack >> i / 2 * 32), BITS_OF_2_23, i % 2 ? 0x7632 : 0x7610));
}

#endif

KW_FUNCTION float plain_value(uint sample) {
  return SOURCE_BYTES == 4 ? as_float(sample) : less_2_23(BITS_OF_2_23 | sample);
}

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

// With an alpha, a pack holds whole pixels.
KW_FUNCTION uint alpha_of(uint i) { return i | (CHANNELS - 1); }
KW_FUNCTION bool is_colour(uint i) { return !HAS_ALPHA || i != alpha_of(i); }
KW_FUNCTION bool is_weighted(uint i) { return PREMULTIPLIES && is_colour(i); }

KW_FUNCTION uint sample_of(float value, bool is_colour, __global const float* linear_table) {
  if (RESULT_BYTES == 4) return canonical_bits(value);
  if (ENCODES_SRGB && is_colour) return srgb_level(value, linear_table, RESULT_TOP);
  return FLOORS ? floor_level(value, RESULT_TOP) : nearest_level(value, RESULT_TOP);
}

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
  const Sink sink = {result + region.result_first + place,
                     partial + region.partial_first + place,
                     region.result_stride,
                     region.width * CHANNELS - first,
                     (region.result_first | region.result_stride) % PACK_SAMPLES == 0,
                     linear_table,
                     epilogue};
  return sink;
}

KW_FUNCTION float total_of(float sum, const Sink* sink) {
  return HAS_HEADROOM ? without_headroom(sum, sink->epilogue) : sum;
}

KW_FUNCTION uint encoded(const float* sums, int i, const Sink* sink) {
  float value = total_of(sums[i], sink);
  if (UNPREMULTIPLIES && is_colour(i))
    value = unpremultiplied(value, total_of(sums[alpha_of(i)], sink));
  if (HAS_EPILOGUE) {
    const bool has_partial = reads_partial(sink->epilogue) && i < sink->room;
    value = finished(value, has_partial ? sink->partial[i] : 0, sink->epilogue);
  }
  return sample_of(value, is_colour(i), sink->linear_table);
}

// Stores a work-item's OWN sums as far as they fit, and moves on to the next row.
KW_FUNCTION void store_row(const float* sums, Sink* sink) {
  uint samples[OWN];
#pragma unroll
  for (int i = 0; i < OWN; ++i) samples[i] = encoded(sums, i, sink);
  if (sink->is_aligned && sink->room >= OWN) {
#pragma unroll
    for (int i = 0; i < OWN / PACK_SAMPLES; ++i)
      ((__global ResultPack*)sink->result)[i] = pack_of(samples + i * PACK_SAMPLES);
  } else {
#pragma unroll
    for (int i = 0; i < OWN; ++i) {
      if (i < sink->room) sink->result[i] = (Result)samples[i];
    }
  }
  sink->result += sink->stride;
  sink->partial += sink->stride;
}
