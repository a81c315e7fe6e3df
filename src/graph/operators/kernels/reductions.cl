// Reductions over a team or a group. Where lanes shuffle through registers, each set of lanes
// leaves one partial result in local memory; elsewhere each work-item does.

#ifdef KW_EMULATED_LANES
#define SHUFFLING_LANES 1U
#else
#define SHUFFLING_LANES KW_LANES
#endif
#define GROUP_PARTIALS (KW_GROUP_SIZE / SHUFFLING_LANES)

KW_FUNCTION void add_tally(struct Tally tally, bool with_most, KW_LOCAL struct Tally* partials,
                           __global struct Tally* tallies) {
  for (uint step = 1; step < SHUFFLING_LANES; step *= 2) {
    const uint lane = lane_id() ^ step;
    tally = joined(tally, tally_of(lane_read_ulong(tally.sum, lane, 0),
                                   lane_read_ulong(tally.second_sum, lane, 0),
                                   with_most ? lane_read(tally.most, lane, 0) : 0));
  }
  if (local_id() % SHUFFLING_LANES == 0) partials[local_id() / SHUFFLING_LANES] = tally;
  group_barrier();
  if (local_id() != 0) return;
  for (uint i = 1; i < GROUP_PARTIALS; ++i) tally = joined(tally, partials[i]);
  __global struct Tally* slot = &tallies[get_group_id(0) % TALLY_SLOTS * TALLY_STRIDE];
  if (tally.sum != 0) add_to_count(&slot->sum, tally.sum);
  if (tally.second_sum != 0) add_to_count(&slot->second_sum, tally.second_sum);
  if (with_most) atomic_max(&slot->most, tally.most);
}

#ifdef GATHERS

typedef union {
  Total total;
  uint words[sizeof(Total) / sizeof(uint)];
} TotalWords;

KW_FUNCTION Total no_total(void) {
  TotalWords none;
#pragma unroll
  for (uint i = 0; i < sizeof(Total) / sizeof(uint); ++i) none.words[i] = 0;
  return none.total;
}

// Only the team's first work-item gets the result.
KW_FUNCTION Total team_total(Total total, uint size, KW_LOCAL Total* partials) {
#ifndef KW_EMULATED_LANES
  for (uint step = 1; step < min(size, KW_LANES); step *= 2) {
    TotalWords other;
    other.total = total;
#pragma unroll
    for (uint i = 0; i < sizeof(Total) / sizeof(uint); ++i)
      other.words[i] = lane_read(other.words[i], lane_id() ^ step, 0);
    total = combine(total, other.total);
  }
  if (size <= KW_LANES) return total;
#endif
  const uint own = local_id() / SHUFFLING_LANES;
  if (local_id() % SHUFFLING_LANES == 0) partials[own] = total;
  group_barrier();
  const uint parts = (local_id() & (size - 1)) == 0 ? size / SHUFFLING_LANES : 0;
  for (uint i = 1; i < parts; ++i) total = combine(total, partials[own + i]);
  return total;
}

#endif
