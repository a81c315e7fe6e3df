// What the host needs to score the final communities and to number them.

#define MEMBER_SLOTS (4 * KW_GROUP_SIZE)

KW_KERNEL void sum_cut(struct RowBins bins, __global const struct RowTask* tasks,
                       __global const Offset* starts, __global const uint* lengths,
                       __global const uint* targets, __global const Weight* weights,
                       __global const uint* labels, __global ulong* cut) {
  KW_SHARED GroupScratch scratch;
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Weight own = arc_weight(leaving_arcs(team, targets, weights, labels));
  const Weight sum = team_sum_weight(own, KW_GROUP_SIZE, &scratch);
  if (local_id() == 0 && sum != 0) global_add_ulong(cut, sum);
}

// For each label, sums its vertices' strengths (or counts them, if `strengths` is null) and finds
// its first vertex, complemented so that atomic_max can start from zero. A label that gets a slot
// in local memory is summed there first, to avoid contention on the largest communities' atomics.
KW_KERNEL void sum_members(uint count, __global const uint* labels,
                           __global const Weight* strengths, __global Weight* sums,
                           __global uint* complemented_firsts) {
  KW_SHARED uint slot_keys[MEMBER_SLOTS];
  KW_SHARED uint slot_firsts[MEMBER_SLOTS];
  KW_SHARED Weight slot_sums[MEMBER_SLOTS];
  for (uint slot = local_id(); slot < MEMBER_SLOTS; slot += KW_GROUP_SIZE) {
    slot_keys[slot] = slot_firsts[slot] = 0;
    slot_sums[slot] = 0;
  }
  group_barrier();
  for (uint turn = 0; turn < VERTICES_PER_COUNTER; ++turn) {
    const uint vertex =
        ((uint)get_group_id(0) * VERTICES_PER_COUNTER + turn) * KW_GROUP_SIZE + local_id();
    if (vertex >= count) continue;
    const uint label = labels[vertex];
    const Weight strength = strengths ? strengths[vertex] : 1;
    const uint slot = home_slot(label, MEMBER_SLOTS);
    const uint key = atomic_cmpxchg(&slot_keys[slot], 0U, label + 1);
    if (key == 0 || key == label + 1) {
      local_add_weight(&slot_sums[slot], strength);
      atomic_max(&slot_firsts[slot], ~vertex);
    } else {
      global_add_weight(&sums[label], strength);
      atomic_max(&complemented_firsts[label], ~vertex);
    }
  }
  group_barrier();
  for (uint slot = local_id(); slot < MEMBER_SLOTS; slot += KW_GROUP_SIZE) {
    if (slot_keys[slot] == 0) continue;
    global_add_weight(&sums[slot_keys[slot] - 1], slot_sums[slot]);
    atomic_max(&complemented_firsts[slot_keys[slot] - 1], slot_firsts[slot]);
  }
}

// Flags the communities that CommunityStats lists, or else those of a single vertex.
KW_KERNEL void flag_first_members(uint count, __global const uint* labels,
                                  __global const uint* complemented_firsts,
                                  __global const Weight* sizes, __global const Weight* totals,
                                  uint wants_singles, __global uint* flags) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex >= count) return;
  const uint label = labels[vertex];
  flags[vertex] = complemented_firsts[label] == ~vertex &&
                  (wants_singles ? sizes[label] == 1 : sizes[label] > 1 || totals[label] != 0);
}

KW_KERNEL void list_communities(uint count, __global const uint* firsts,
                                __global const uint* labels, __global const Weight* sizes,
                                __global const Weight* totals, __global uint* listed_sizes,
                                __global ulong* listed_totals) {
  const uint i = (uint)get_global_id(0);
  if (i >= count) return;
  listed_sizes[i] = (uint)sizes[labels[firsts[i]]];
  listed_totals[i] = totals[labels[firsts[i]]];
}

KW_KERNEL void index_numbers(uint count, __global const uint* firsts, __global const uint* labels,
                             __global const uint* listed_numbers, __global uint* numbers) {
  const uint i = (uint)get_global_id(0);
  if (i < count) numbers[labels[firsts[i]]] = listed_numbers[i];
}

KW_KERNEL void index_singles(uint count, __global const uint* singles, __global const uint* labels,
                             uint first_number, __global uint* numbers) {
  const uint i = (uint)get_global_id(0);
  if (i < count) numbers[labels[singles[i]]] = first_number + i;
}
