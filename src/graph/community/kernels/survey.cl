// Checks a CSR matrix that is already on the device, and turns its values into fixed point, with
// the results of check_and_scale() and to_fixed_point(). The values are floats or doubles, read as
// one or two words, so that this needs no fp64.

// The value is mantissa * 2^(exponent - 52). A mantissa of 0 means 0.
typedef struct {
  ulong mantissa;
  int exponent;
  bool is_regular;  // Not negative, subnormal, infinite or NaN.
} Value;

KW_FUNCTION Value value_at(__global const uint* words, uint value_words, ulong arc) {
  ulong bits = 0x3FF0000000000000UL;
  if (value_words == 1) bits = (ulong)words[arc] << 29;
  if (value_words == 2) bits = (ulong)words[2 * arc + 1] << 32 | words[2 * arc];
  const int bias = value_words == 1 ? 127 : 1023;
  const int biased = (int)(bits >> 52);  // With the sign above it.
  Value value;
  value.mantissa = bits != 0 ? (bits << 12 >> 12) | 1UL << 52 : 0;
  value.exponent = bits != 0 ? biased - bias : 0;
  value.is_regular = bits == 0 || (biased > 0 && biased <= 2 * bias);
  return value;
}

// Rounds to the nearest whole number, and ties to the even one.
KW_FUNCTION ulong units_of_value(Value value, int scale) {
  const int shift = 52 - value.exponent - scale;
  if (value.mantissa == 0 || shift > 53) return 0;
  if (shift <= 0) return value.mantissa << -shift;
  return (value.mantissa + (1UL << (shift - 1)) - 1 + (value.mantissa >> shift & 1)) >> shift;
}

KW_FUNCTION ulong mix_ulong(ulong bits) {
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93UL;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93UL;
  return bits ^ bits >> 32;
}

// The last row that starts at or before the arc. It stays in range whatever the offsets are.
KW_FUNCTION uint row_of_arc(__global const uint* offsets, uint rows, ulong arc) {
  uint row = 0;
  for (uint count = rows; count > 1; count -= count / 2)
    row += offsets[row + count / 2] <= arc ? count / 2 : 0;
  return row;
}

KW_FUNCTION void add_for_group(__global ulong* sum, ulong own, KW_LOCAL GroupScratch* scratch) {
  own = team_sum_ulong(own, KW_GROUP_SIZE, scratch);
  if (local_id() == 0 && own != 0) global_add_ulong(sum, own);
}

KW_KERNEL void survey_offsets(__global const uint* offsets, uint rows, uint arcs,
                              __global uint* lengths, __global struct Survey* survey) {
  const uint row = (uint)get_global_id(0);
  if (row >= rows) return;
  lengths[row] = offsets[row + 1] - offsets[row];
  if (offsets[row] > offsets[row + 1] || offsets[0] != 0 || offsets[rows] != arcs)
    atomic_max(&survey->kind, (uint)IRREGULAR);
}

KW_KERNEL void survey_arcs(__global const uint* offsets, uint rows, uint arcs,
                           __global const uint* targets, __global const uint* words,
                           uint value_words, __global struct Survey* survey) {
  KW_SHARED GroupScratch scratch;
  const ulong first = (ulong)get_global_id(0) * ARCS_PER_SURVEYOR;
  ulong imbalance = 0;
  ulong loops = 0;
  uint kind = 0;
  uint heaviest = 0;
  uint row = row_of_arc(offsets, rows, first);
  for (ulong arc = first; arc < min(first + ARCS_PER_SURVEYOR, (ulong)arcs); ++arc) {
    if (offsets[row + 1] <= arc)
      row = row + 1 < rows && offsets[row + 2] > arc ? row + 1 : row_of_arc(offsets, rows, arc);
    const uint target = targets[arc];
    const Value value = value_at(words, value_words, arc);
    const bool rises = arc == 0 || arc == offsets[row] || targets[arc - 1] < target;
    if (!rises || target >= rows || !value.is_regular) kind = IRREGULAR;
    if (value.mantissa != 1UL << 52 || value.exponent != 0) kind = max(kind, (uint)WHOLE_WEIGHTS);
    if (value.exponent < 0 || (value.exponent < 52 && value.mantissa << (12 + value.exponent) != 0))
      kind = max(kind, (uint)FRACTIONS);
    if (value.mantissa != 0) heaviest = max(heaviest, (uint)(value.exponent + EXPONENT_BIAS));
    // As in arc_hash(), an arc and its reverse cancel.
    const ulong salt = mix_ulong(value.mantissa + ((ulong)(value.exponent + EXPONENT_BIAS) << 53));
    const ulong hash = mix_ulong(((ulong)min(row, target) << 32 | max(row, target)) + salt);
    imbalance += target > row ? hash : target < row ? -hash : 0;
    loops += target == row;
  }
  heaviest = (uint)team_max_ulong(heaviest, KW_GROUP_SIZE, &scratch);
  if (local_id() == 0) atomic_max(&survey->heaviest, heaviest);
  kind = (uint)team_max_ulong(kind, KW_GROUP_SIZE, &scratch);
  if (local_id() == 0) atomic_max(&survey->kind, kind);
  add_for_group(&survey->imbalance, imbalance, &scratch);
  add_for_group(&survey->loops, loops, &scratch);
}

// Sums the weights if both outputs are null, and else writes them to the one that is given.
KW_KERNEL void scale_values(__global const uint* offsets, uint rows, uint arcs,
                            __global const uint* targets, __global const uint* words,
                            uint value_words, int scale, __global uint* narrow,
                            __global ulong* wide, __global struct Survey* survey) {
  KW_SHARED GroupScratch scratch;
  ulong sum = 0;
  ulong lost = 0;
  for (uint turn = 0; turn < ARCS_PER_SURVEYOR; ++turn) {
    const ulong arc =
        ((ulong)get_group_id(0) * ARCS_PER_SURVEYOR + turn) * KW_GROUP_SIZE + local_id();
    if (arc >= arcs) continue;
    const Value value = value_at(words, value_words, arc);
    const ulong units = units_of_value(value, scale);
    if (narrow) narrow[arc] = (uint)units;
    if (wide) wide[arc] = units;
    if (narrow || wide) continue;
    const uint target = targets[arc];
    const bool is_loop = survey->loops != 0 && offsets[target] <= arc && arc < offsets[target + 1];
    sum += is_loop ? 2 * units : units;
    lost += units == 0 && value.mantissa != 0 ? (is_loop ? 2 : 1) : 0;
  }
  add_for_group(&survey->total_strength, sum, &scratch);
  add_for_group(&survey->lost_ends, lost, &scratch);
}
