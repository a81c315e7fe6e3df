// Merges the arcs of a row that have the same target, in place and in no particular order.

KW_KERNEL void merge_rows(struct RowBins bins, __global const struct RowTask* tasks,
                          __global const Offset* starts, __global const uint* lengths,
                          __global uint* targets, __global Weight* weights,
                          __global uint* merged_lengths) {
  KW_SHARED LocalHashMap hash_map;
  KW_SHARED GroupScratch scratch;
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Arcs arcs = merged_within_team(load_arcs(team, targets, weights), team, &hash_map);
  const uint before = (uint)team_sum_before(arc_count(arcs), team.size, &scratch);
  barrier(CLK_GLOBAL_MEM_FENCE);  // The row is read before it is overwritten.
  store_arcs(arcs, team.start + before, targets, weights);
  if (team.present && team.rank == team.size - 1) {
    merged_lengths[team.row] = before + arc_count(arcs);
  }
}

// Sums each hub's weights into its table by target.
KW_KERNEL void hash_hub_rows(struct RowBins bins, __global const struct RowTask* tasks,
                             __global const Offset* starts, __global const uint* lengths,
                             __global const uint* targets, __global const Weight* weights,

                             uint key_count, __global HubSlot* tables) {
  KW_SHARED LocalHashMap hash_map;
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Arcs arcs = merged_within_team(load_arcs(team, targets, weights), team, &hash_map);
  add_arcs_to_hub(arcs, hub_table(team, tables), hub_slot_count(team, key_count));
}

// Writes the tables back as the hubs' rows. Their merged lengths start at zero.
KW_KERNEL void write_hub_rows(struct RowBins bins, __global const struct RowTask* tasks,
                              __global const Offset* starts, __global const uint* lengths,
                              __global uint* targets, __global Weight* weights, uint key_count,
                              __global HubSlot* tables, __global uint* merged_lengths) {
  KW_SHARED uint team_starts[KW_GROUP_SIZE];
  KW_SHARED GroupScratch scratch;
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  __global HubSlot* table = hub_table(team, tables);
  const uint slots = hub_slot_count(team, key_count);
  const ulong first = (ulong)team.chunk * CHUNK_SLOTS + local_id();
  const Arcs lower = drain_hub_slots(table, first, slots);
  const Arcs upper = drain_hub_slots(table, first + CHUNK_ARCS, slots);
  const Offset place =
      starts[team.row] + take_places(arc_count(lower) + arc_count(upper), team,
                                     &merged_lengths[team.row], team_starts, &scratch);
  store_arcs(lower, place, targets, weights);
  store_arcs(upper, place + arc_count(lower), targets, weights);
}
