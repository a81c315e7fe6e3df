// Byte i of the result is the one that hexadecimal digit i of `picks` names: 0 to 3 in `low`, and
// 4 to 7 in `high`. One instruction on NVIDIA's GPUs, whose compilers do not find it by themselves.
KW_FUNCTION uint pick_bytes(uint low, uint high, uint picks) {
#if defined(__CUDACC_RTC__)
  return __byte_perm(low, high, picks);
#elif defined(KW_INLINE_PTX)
  uint picked;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(picks));
  return picked;
#else
  const ulong all = (ulong)high << 32 | low;
  uint picked = 0;
#pragma unroll
  for (uint i = 0; i < 4; ++i) picked |= ((uint)(all >> 8 * (picks >> 4 * i & 7)) & 0xFF) << 8 * i;
  return picked;
#endif
}
