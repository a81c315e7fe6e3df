// Shuffles within a set of KW_LANES work-items (a warp): through registers on NVIDIA's GPUs, and
// through local memory elsewhere. That fallback has barriers, so every work-item of a group must
// make the same calls. Defining KW_EMULATED_LANES as a width selects it on any device.

#if !defined(KW_EMULATED_LANES) && \
    (KW_GROUP_SIZE < 32 || !(defined(__CUDACC_RTC__) || defined(KW_INLINE_PTX)))
#define KW_EMULATED_LANES 32
#endif

#ifndef KW_EMULATED_LANES
#define KW_LANES 32U
#elif KW_EMULATED_LANES < KW_GROUP_SIZE
#define KW_LANES ((uint)KW_EMULATED_LANES)
#else
#define KW_LANES KW_GROUP_SIZE
#endif

// Declare one as KW_SHARED in the kernel, and pass it to every lane and team function.
typedef struct {
#ifdef KW_EMULATED_LANES
  ulong lanes[KW_GROUP_SIZE];
#endif
  ulong sets[KW_GROUP_SIZE / KW_LANES];
} GroupScratch;

// Counts through all dimensions of the group, dimension 0 fastest.
KW_FUNCTION uint local_id(void) {
#ifndef KW_ANY_GROUP
  if (KW_GROUP_X == KW_GROUP_SIZE) return (uint)get_local_id(0);
#endif
  return (uint)(get_local_id(0) +
                get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)));
}

KW_FUNCTION uint lane_id(void) { return local_id() % KW_LANES; }
KW_FUNCTION void group_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// lane_read and lane_read_ulong return the `value` of lane `source` in the caller's set.
#ifdef KW_EMULATED_LANES

KW_FUNCTION ulong lane_read_ulong(ulong value, uint source, KW_LOCAL GroupScratch* scratch) {
  scratch->lanes[local_id()] = value;
  group_barrier();
  value = scratch->lanes[local_id() - lane_id() + source % KW_LANES];
  group_barrier();
  return value;
}

KW_FUNCTION uint lane_read(uint value, uint source, KW_LOCAL GroupScratch* scratch) {
  return (uint)lane_read_ulong(value, source, scratch);
}

#else

KW_FUNCTION uint lane_read(uint value, uint source, KW_LOCAL GroupScratch* scratch) {
#ifdef __CUDACC_RTC__
  return __shfl_sync(~0U, value, source);
#else
  uint result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;"
                   : "=r"(result)
                   : "r"(value), "r"(source));
  return result;
#endif
}

KW_FUNCTION ulong lane_read_ulong(ulong value, uint source, KW_LOCAL GroupScratch* scratch) {
  const ulong high = lane_read((uint)(value >> 32), source, scratch);
  return high << 32 | lane_read((uint)value, source, scratch);
}

#endif
