// Signed fixed-point numbers for PageRank and HITS; compiles as C++, CUDA and OpenCL C.

typedef long Total;

KW_FUNCTION Total combine(Total a, Total b) { return (Total)((ulong)a + (ulong)b); }

// Not a conditional negation, which compilers turn into an instruction that Oclgrind lacks.
KW_FUNCTION ulong magnitude(long value) {
  return (ulong)(value ^ value >> 63) + ((ulong)value >> 63);
}

// Multiplies by fraction / 2^64. It rounds towards 0, so that what only shrinks ends at 0.
KW_FUNCTION long scaled(long value, ulong fraction) {
  const long product = (long)mul_hi(magnitude(value), fraction);
  return value < 0 ? -product : product;
}
