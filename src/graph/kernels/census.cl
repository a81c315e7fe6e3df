// What the host needs to score the final communities and to number them.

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

// A community's first vertex is kept complemented, so that zeroed memory can start the search.
// Runs of one label cost one update.
KW_KERNEL void count_members(uint count, __global const uint* labels, __global uint* sizes,
                             __global uint* complemented_firsts) {
  const ulong first = (ulong)get_global_id(0) * VERTICES_PER_COUNTER;
  const uint end = (uint)min(first + VERTICES_PER_COUNTER, (ulong)count);
  uint run = (uint)first;
  for (uint vertex = run; vertex < end; ++vertex) {
    if (vertex + 1 < end && labels[vertex + 1] == labels[vertex]) continue;
    atomic_add(&sizes[labels[vertex]], vertex + 1 - run);
    atomic_max(&complemented_firsts[labels[vertex]], ~run);
    run = vertex + 1;
  }
}

KW_KERNEL void flag_first_members(uint count, __global const uint* labels,
                                  __global const uint* complemented_firsts, __global uint* flags) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex < count) flags[vertex] = complemented_firsts[labels[vertex]] == ~vertex;
}

KW_KERNEL void list_communities(uint count, __global const uint* firsts,
                                __global const uint* labels, __global const uint* sizes,
                                __global const Weight* totals, __global uint* listed_sizes,
                                __global ulong* listed_totals) {
  const uint i = (uint)get_global_id(0);
  if (i >= count) return;
  listed_sizes[i] = sizes[labels[firsts[i]]];
  listed_totals[i] = totals[labels[firsts[i]]];
}

KW_KERNEL void index_numbers(uint count, __global const uint* firsts, __global const uint* labels,
                             __global const uint* listed_numbers, __global uint* numbers) {
  const uint i = (uint)get_global_id(0);
  if (i < count) numbers[labels[firsts[i]]] = listed_numbers[i];
}

KW_KERNEL void renumber_labels(uint count, __global const uint* numbers, __global uint* labels) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex < count) labels[vertex] = numbers[labels[vertex]];
}
