// From stored samples to the floats that are summed. A sample is a uchar, a ushort or a
// float. The host defines what packs_program() lists.

// A conversion instruction would run at an eighth of the rate on NVIDIA's GPUs. ORing a level into
// the bits of 2^23 and subtracting 2^23 gives its float. Quicker still, the level's own bits are
// the denormal level * 2^-149; with AS_DENORMALS, the host has scaled the weights to match.
enum { BITS_OF_2_23 = 0x4B000000 };

KW_FUNCTION float less_2_23(uint bits) { return as_float(bits) - 8388608.0F; }

KW_FUNCTION float level_in(uint word, uint picks) {
  return AS_DENORMALS ? as_float(pick_bytes(word, 0, picks))
                      : less_2_23(pick_bytes(word, BITS_OF_2_23, picks));
}

#if SOURCE_BYTES == 4

typedef uint Sample;
typedef uint4 Pack;

KW_FUNCTION float value_in(Pack pack, uint i) {
  return as_float(i == 0 ? pack.x : i == 1 ? pack.y : i == 2 ? pack.z : pack.w);
}

#elif SOURCE_BYTES == 1

typedef uchar Sample;
typedef uint Pack;

KW_FUNCTION float value_in(Pack pack, uint i) { return level_in(pack, 0x7650 + i); }

#else

typedef ushort Sample;
typedef ulong Pack;

KW_FUNCTION float value_in(Pack pack, uint i) {
  return level_in((uint)(pack >> i / 2 * 32), i % 2 ? 0x7632 : 0x7610);
}

#endif

KW_FUNCTION float plain_value(uint sample) {
  return SOURCE_BYTES == 4 ? as_float(sample) : less_2_23(BITS_OF_2_23 | sample);
}

// With an alpha, a pack holds whole pixels.
KW_FUNCTION uint alpha_of(uint i) { return i | (CHANNELS - 1); }
KW_FUNCTION bool is_colour(uint i) { return !HAS_ALPHA || i != alpha_of(i); }
KW_FUNCTION bool is_weighted(uint i) { return PREMULTIPLIES && is_colour(i); }
