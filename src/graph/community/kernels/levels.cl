// Setting up a level, contracting its communities into the next, and carrying labels back down.

KW_KERNEL void measure_rows(__global const Offset* offsets, uint count, __global uint* lengths) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex < count) lengths[vertex] = (uint)(offsets[vertex + 1] - offsets[vertex]);
}

// A self-loop is stored once and counts twice.
KW_KERNEL void sum_strengths(struct RowBins bins, __global const struct RowTask* tasks,
                             __global const Offset* starts, __global const uint* lengths,
                             __global const uint* targets, __global const Weight* weights,
                             __global Weight* strengths) {
  KW_SHARED GroupScratch scratch;
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Arcs arcs = load_arcs(team, targets, weights);
  const Weight own = 2 * arc_weight(arcs) - arc_weight(without_key(arcs, team.row));
  const Weight sum = team_sum_weight(own, team.size, &scratch);
  if (leads(team)) global_add_weight(&strengths[team.row], sum);
}

// For a graph without weights or self-loops.
KW_KERNEL void count_strengths(uint count, __global const uint* lengths,
                               __global Weight* strengths) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex < count) strengths[vertex] = lengths[vertex];
}

KW_KERNEL void make_unit_strengths(uint count, __global Weight* strengths) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex < count) strengths[vertex] = 1;
}

KW_KERNEL void make_singletons(uint count, __global const Weight* strengths, __global uint* labels,
                               __global Weight* totals, __global uchar* active,
                               __global uchar* on_border) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex >= count) return;
  labels[vertex] = vertex;
  totals[vertex] = strengths[vertex];
  active[vertex] = ALWAYS_ACTIVE;
  on_border[vertex] = 0;
}

KW_FUNCTION Arcs leaving_arcs(RowTeam team, __global const uint* targets,
                              __global const Weight* weights, __global const uint* labels) {
  return without_key(relabelled(load_arcs(team, targets, weights), labels), labels[team.row]);
}

KW_KERNEL void count_leaving_arcs(struct RowBins bins, __global const struct RowTask* tasks,
                                  __global const Offset* starts, __global const uint* lengths,
                                  __global const uint* targets, __global const Weight* weights,
                                  __global const uint* labels, __global uint* leaving) {
  KW_SHARED GroupScratch scratch;
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Arcs arcs = merged_within_item(leaving_arcs(team, targets, weights, labels));
  const uint count = team_sum(arc_count(arcs), team.size, &scratch);
  if (leads(team) && count != 0) atomic_add(&leaving[labels[team.row]], count);
}

// Each community with a leaving arc becomes a coarse vertex, and its count in `leaving` is replaced
// by that vertex's number + 1. The other communities are final, and keep their zero.
KW_KERNEL void make_coarse_vertices(uint count, __global const uint* origins,
                                    __global uint* leaving, __global const Weight* totals,
                                    __global uint* lengths, __global Weight* strengths) {
  const uint coarse = (uint)get_global_id(0);
  if (coarse >= count) return;
  const uint community = origins[coarse];
  lengths[coarse] = leaving[community];
  strengths[coarse] = totals[community];
  leaving[community] = coarse + 1;
}

KW_KERNEL void find_parents(uint count, __global const uint* labels, __global const uint* numbers,
                            __global uint* parents) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex >= count) return;
  const uint number = numbers[labels[vertex]];
  parents[vertex] = number != 0 ? number - 1 : NO_PARENT;
}

// Must run on the same schedule as count_leaving_arcs, so that it writes exactly as many arcs.
KW_KERNEL void gather_leaving_arcs(struct RowBins bins, __global const struct RowTask* tasks,
                                   __global const Offset* starts, __global const uint* lengths,
                                   __global const uint* targets, __global const Weight* weights,
                                   __global const uint* parents,
                                   __global const Offset* coarse_starts, __global uint* cursors,
                                   __global uint* coarse_targets, __global Weight* coarse_weights) {
  KW_SHARED uint team_starts[KW_GROUP_SIZE];
  KW_SHARED GroupScratch scratch;
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Arcs arcs = merged_within_item(leaving_arcs(team, targets, weights, parents));
  const uint parent = parents[team.row] != NO_PARENT ? parents[team.row] : 0;
  const uint place = take_places(arc_count(arcs), team, &cursors[parent], team_starts, &scratch);
  store_arcs(arcs, coarse_starts[parent] + place, coarse_targets, coarse_weights);
}

// Projects labels to the finer level: a coarse label becomes the fine label of that coarse vertex.
// The new frontier is the children of border or active vertices, since no other can be on a border.
KW_KERNEL void inherit_labels(uint count, __global const uint* parents,
                              __global const uint* origins, __global const uint* coarse_labels,
                              __global const uchar* coarse_active,
                              __global const uchar* coarse_on_border, __global uint* labels,
                              __global uchar* active, __global uchar* on_border) {
  const uint vertex = (uint)get_global_id(0);
  if (vertex >= count) return;
  const uint parent = parents[vertex];
  const bool has_parent = parent != NO_PARENT;
  if (has_parent) labels[vertex] = origins[coarse_labels[parent]];
  active[vertex] =
      has_parent && (coarse_on_border[parent] | coarse_active[parent]) ? ALWAYS_ACTIVE : 0;
  on_border[vertex] = 0;
}

KW_KERNEL void inherit_totals(uint count, __global const uint* origins,
                              __global const Weight* coarse_totals, __global Weight* totals) {
  const uint coarse = (uint)get_global_id(0);
  if (coarse < count) totals[origins[coarse]] = coarse_totals[coarse];
}
