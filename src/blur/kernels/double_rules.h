// The rule that needs fp64; compiles as C++, CUDA and OpenCL C.

// Gives one NaN and +0 only, as canonical_bits() does for floats.
KW_FUNCTION double canonical_double(double value) {
  const ulong bits = as_ulong(value + 0.0);
  return as_double((bits & 0x7FFFFFFFFFFFFFFF) > 0x7FF0000000000000 ? 0x7FF8000000000000 : bits);
}
