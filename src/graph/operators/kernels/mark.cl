// Turns a frontier's list into a bitmap, which starts out clear.

KW_KERNEL void mark_frontier(__global const uint* ring, struct RowChoice choice,
                             __global uint* bitmap) {
  const uint i = (uint)get_global_id(0);
  if (i >= choice.count) return;
  const uint vertex = ring[(choice.first + i) & choice.mask];
  atomic_or(&bitmap[vertex / 32], 1U << vertex % 32);
}
