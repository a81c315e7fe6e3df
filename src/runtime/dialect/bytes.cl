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

// NVRTC knows only one spelling, and OpenCL C only the other.
#ifdef __CUDACC_RTC__
#define KW_PTX asm
#elif defined(KW_INLINE_PTX)
#define KW_PTX __asm__
#endif

#if (defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 860) || \
    (defined(KW_INLINE_PTX) && KW_INLINE_PTX >= 86)
#define KW_HAS_NEAREST_BYTES

// Rounds four floats to the nearest bytes, ties to even, with saturation. The first is the lowest
// byte. These GPUs do it in two instructions.
KW_FUNCTION uint kw_nearest_bytes(const float* values) {
  uint bytes;
  KW_PTX(
      "{ .reg .s32 a, b, c, d; .reg .b32 high;"
      "  cvt.rni.s32.f32 a, %1; cvt.rni.s32.f32 b, %2;"
      "  cvt.rni.s32.f32 c, %3; cvt.rni.s32.f32 d, %4;"
      "  cvt.pack.sat.u8.s32.b32 high, d, c, 0; cvt.pack.sat.u8.s32.b32 %0, b, a, high; }"
      : "=r"(bytes)
      : "f"(values[0]), "f"(values[1]), "f"(values[2]), "f"(values[3]));
  return bytes;
}
#endif

// Starts to fetch an address into the L2 cache on NVIDIA's GPUs, and elsewhere does nothing.
KW_FUNCTION void kw_prefetch(__global const void* address) {
#ifdef KW_PTX
  KW_PTX volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}
