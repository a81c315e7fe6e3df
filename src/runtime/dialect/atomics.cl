// 64-bit sums from 32-bit atomics, which every device has. The carry is a second addition, so a
// sum is whole only after a barrier or the kernel's end.

KW_FUNCTION void global_add_ulong(__global ulong* sum, ulong value) {
  __global uint* words = (__global uint*)sum;
  const uint low = (uint)value;
  const uint high = (uint)(value >> 32) + (atomic_add(&words[0], low) + low < low);
  if (high != 0) atomic_add(&words[1], high);
}

KW_FUNCTION void local_add_ulong(KW_LOCAL ulong* sum, ulong value) {
  KW_LOCAL uint* words = (KW_LOCAL uint*)sum;
  const uint low = (uint)value;
  const uint high = (uint)(value >> 32) + (atomic_add(&words[0], low) + low < low);
  if (high != 0) atomic_add(&words[1], high);
}
