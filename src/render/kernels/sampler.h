// Sobol's first two dimensions, shuffled and Owen-scrambled anew for each decision of a path, as in
// Burley's "Practical Hash-based Owen Scrambling". A draw depends on nothing but its arguments.

struct Draw {
  uint x, y;
};

KW_FUNCTION uint hashed(uint bits) {
  bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
  bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
  return bits ^ bits >> 16;
}

// Swaps each group of bits under `mask` with its neighbour above.
KW_FUNCTION uint swapped(uint bits, uint mask, uint width) {
  return (bits & mask) << width | (bits >> width & mask);
}

KW_FUNCTION uint reversed(uint bits) {
  bits = bits << 24 | (bits & 0xFF00) << 8 | (bits >> 8 & 0xFF00) | bits >> 24;
  return swapped(swapped(swapped(bits, 0x0F0F0F0F, 4), 0x33333333, 2), 0x55555555, 1);
}

// Flips each bit by a hash of the bits below it.
KW_FUNCTION uint scrambled(uint bits, uint key) {
  bits ^= bits * 0x3D20ADEAU;
  bits = (bits + key) * (key >> 16 | 1);
  bits ^= bits * 0x05526C56U;
  return bits ^ bits * 0x53A22864U;
}

// The matrix of Sobol's second dimension is Pascal's triangle, modulo 2.
KW_FUNCTION uint times_pascal(uint bits) {
  bits ^= bits >> 1 & 0x55555555;
  bits ^= bits >> 2 & 0x33333333;
  bits ^= bits >> 4 & 0x0F0F0F0F;
  bits ^= bits >> 8 & 0x00FF00FF;
  return bits ^ bits >> 16;
}

KW_FUNCTION Draw draw(uint seed, uint sample, uint decision) {
  const uint key = hashed(seed + decision * 0x9E3779B9U);
  const uint index = reversed(scrambled(reversed(sample), key));
  const Draw drawn = {reversed(scrambled(index, hashed(key + 1))),
                      reversed(scrambled(times_pascal(index), hashed(key + 2)))};
  return drawn;
}

// Strictly between 0 and 1.
KW_FUNCTION float share_of(uint bits) { return (float)(int)(bits >> 8 | 1) * (1.0F / (1 << 24)); }
