// Sums of Weight, in whichever width it has.

KW_FUNCTION void global_add_weight(__global Weight* sum, Weight value) {
  if (sizeof(Weight) == sizeof(uint)) {
    atomic_add((__global uint*)sum, (uint)value);
  } else {
    global_add_ulong((__global ulong*)sum, value);
  }
}

KW_FUNCTION void local_add_weight(KW_LOCAL Weight* sum, Weight value) {
  if (sizeof(Weight) == sizeof(uint)) {
    atomic_add((KW_LOCAL uint*)sum, (uint)value);
  } else {
    local_add_ulong((KW_LOCAL ulong*)sum, value);
  }
}

KW_FUNCTION Weight team_sum_weight(Weight value, uint size, KW_LOCAL GroupScratch* scratch) {
  if (sizeof(Weight) == sizeof(uint)) return team_sum((uint)value, size, scratch);
  return (Weight)team_sum_ulong(value, size, scratch);
}
