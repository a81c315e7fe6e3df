// One round of local moving: its vertices choose, reading only labels and totals, and then the
// moves apply.

// The arrays that a choice reads and writes, with an entry for each vertex or community.
typedef struct {
  __global const Weight* strengths;
  __global const uint* labels;
  __global const Weight* totals;
  __global uchar* stirred;
  __global uchar* on_border;
} Level;

KW_FUNCTION float staying_score(uint vertex, Weight link, Level level, struct Sweep sweep) {
  const Weight strength = level.strengths[vertex];
  const Weight others = level.totals[level.labels[vertex]] - strength;
  return score_of((float)link, (float)strength, (float)others, sweep);
}

// A link of at most `floor` cannot beat staying, which saves fetching its community's total.
KW_FUNCTION ulong best_candidate(Arcs links, uint vertex, float floor, Level level,
                                 struct Sweep sweep) {
  const float strength = (float)level.strengths[vertex];
  Weight totals[ARCS_PER_ITEM];
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    const bool may_win = links.weights[i] != 0 && (float)links.weights[i] > floor;
    totals[i] = may_win ? level.totals[links.keys[i]] : 0;
  }
  ulong best = 0;
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (links.weights[i] == 0) continue;
    const float score = score_of((float)links.weights[i], strength, (float)totals[i], sweep);
    best = max(best, candidate_of(score, links.keys[i], sweep));
  }
  return best;
}

KW_FUNCTION bool is_alone(uint vertex, Level level) {
  return level.labels[vertex] == vertex && level.totals[vertex] == level.strengths[vertex];
}

// Every work-item of the team gets the same answer; the leader records it.
KW_FUNCTION struct Move decide(RowTeam team, ulong best, float staying, Level level,
                               struct Sweep sweep, __global struct Move* moves) {
  const uint vertex = team.row;
  struct Move move = move_to(best, staying, sweep);
  const bool waits = move.gain > 0 && gives_way(vertex, move.community, sweep) &&
                     is_alone(vertex, level) && is_alone(move.community, level);
  if (waits) move.gain = 0;
  if (leads(team)) moves[team.task] = move;
  if (leads(team) && team.chunk == 0) {
    level.on_border[vertex] = best != 0;
    if (waits && !sweep.wakes_all) level.stirred[vertex] = stamp_of(vertex, sweep);
  }
  return move;
}

// Work-items that stir the same vertex all write the same stamp.
KW_FUNCTION void stir_neighbours(uint vertex, struct Move move, Arcs neighbours, Arcs links,
                                 Level level, struct Sweep sweep) {
  if (move.gain == 0 || sweep.wakes_all) return;
  const uint stamp = stamp_of(vertex, sweep);
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (neighbours.weights[i] != 0 &&
        stirs(neighbours.keys[i], links.keys[i], move.community, stamp, sweep)) {
      level.stirred[neighbours.keys[i]] = stamp;
    }
  }
}

KW_KERNEL void choose_moves(struct RowBins bins, __global const struct RowTask* tasks,
                            __global const Offset* starts, __global const uint* lengths,
                            __global const uint* targets, __global const Weight* weights,
                            __global const Weight* strengths, __global const uint* labels,
                            __global const Weight* totals, __global uchar* stirred,
                            __global uchar* on_border, struct Sweep sweep,
                            __global struct Move* moves) {
  KW_SHARED Tally tally;
  KW_SHARED GroupScratch scratch;
  const Level level = {strengths, labels, totals, stirred, on_border};
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Arcs neighbours = without_key(load_arcs(team, targets, weights), team.row);
  const Arcs links = relabelled(neighbours, labels);
  const Arcs foreign = without_key(links, labels[team.row]);

  const Weight home = team_sum_weight(arc_weight(links) - arc_weight(foreign), team.size, &scratch);
  const float staying = staying_score(team.row, home, level, sweep);
  const Arcs merged = merged_within_team(foreign, team, &tally);
  const ulong best =
      team_max_ulong(best_candidate(merged, team.row, staying, level, sweep), team.size, &scratch);

  const struct Move move = decide(team, best, staying, level, sweep, moves);
  stir_neighbours(team.row, move, neighbours, links, level, sweep);
}

// What one group found in its part of a hub's table.
typedef struct {
  ulong best;
  ulong home;
} HubFinding;

// Few enough parts that one group reads all their findings at once.
KW_FUNCTION uint hub_parts(RowTeam team) { return min(chunks_of(team.row_length), KW_GROUP_SIZE); }

KW_KERNEL void search_hub_tables(struct RowBins bins, __global const struct RowTask* tasks,
                                 __global const Offset* starts, __global const uint* lengths,
                                 __global const uint* targets, __global const Weight* weights,
                                 __global const Weight* strengths, __global const uint* labels,
                                 __global const Weight* totals, struct Sweep sweep, uint key_count,
                                 __global HubSlot* tables, __global HubFinding* findings) {
  KW_SHARED GroupScratch scratch;
  const Level level = {strengths, labels, totals, 0, 0};
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const uint slots = team.chunk < hub_parts(team) ? hub_slot_count(team, key_count) : 0;
  HubFinding found = {0, 0};
  for (ulong first = (ulong)team.chunk * CHUNK_ARCS + local_id(); first < slots;
       first += hub_parts(team) * CHUNK_ARCS) {
    const Arcs links = drain_hub_slots(hub_table(team, tables), first, slots);
    const Arcs foreign = without_key(links, labels[team.row]);
    found.home += arc_weight(links) - arc_weight(foreign);
    found.best = max(found.best, best_candidate(foreign, team.row, 0, level, sweep));
  }
  found.best = team_max_ulong(found.best, KW_GROUP_SIZE, &scratch);
  found.home = team_sum_ulong(found.home, KW_GROUP_SIZE, &scratch);
  if (leads(team)) findings[team.task] = found;
}

// Each chunk reaches the hub's decision by itself, so that it can stir its own neighbours.
KW_KERNEL void choose_hub_moves(struct RowBins bins, __global const struct RowTask* tasks,
                                __global const Offset* starts, __global const uint* lengths,
                                __global const uint* targets, __global const Weight* weights,
                                __global const Weight* strengths, __global const uint* labels,
                                __global const Weight* totals, __global uchar* stirred,
                                __global uchar* on_border, struct Sweep sweep,
                                __global const HubFinding* findings, __global struct Move* moves,
                                uint first_move) {
  KW_SHARED GroupScratch scratch;
  const Level level = {strengths, labels, totals, stirred, on_border};
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  HubFinding found = {0, 0};
  if (local_id() < hub_parts(team)) found = findings[team.task - team.chunk + local_id()];
  const ulong best = team_max_ulong(found.best, KW_GROUP_SIZE, &scratch);
  const Weight home = (Weight)team_sum_ulong(found.home, KW_GROUP_SIZE, &scratch);

  const float staying = staying_score(team.row, home, level, sweep);
  const struct Move move = decide(team, best, staying, level, sweep, moves + first_move);
  if (move.gain == 0 || sweep.wakes_all) return;
  const Arcs neighbours = without_key(load_arcs(team, targets, weights), team.row);
  stir_neighbours(team.row, move, neighbours, relabelled(neighbours, labels), level, sweep);
}

KW_KERNEL void apply_moves(__global const struct RowTask* tasks, uint first_task, uint count,
                           __global const struct Move* moves, __global const Weight* strengths,
                           __global uint* labels, __global Weight* totals, struct Sweep sweep,
                           __global ulong* gain) {
  KW_SHARED GroupScratch scratch;
  const uint i = (uint)get_global_id(0);
  ulong units = 0;
  if (i < count && moves[i].gain > 0 && tasks[first_task + i].chunk == 0) {
    const uint vertex = tasks[first_task + i].row;
    const struct Move move = moves[i];
    const Weight strength = strengths[vertex];
    global_add_weight(&totals[labels[vertex]], -strength);
    global_add_weight(&totals[move.community], strength);
    labels[vertex] = move.community;
    units = units_of(move.gain, sweep);
  }
  units = team_sum_ulong(units, KW_GROUP_SIZE, &scratch);
  if (local_id() == 0 && units != 0) global_add_ulong(gain, units);
}

KW_KERNEL void deal_rounds(uint first, uint end, struct Sweep sweep, __global uchar* stirred,
                           __global uchar* stamps) {
  const uint vertex = first + (uint)get_global_id(0);
  if (vertex >= end) return;
  stamps[vertex] = next_stamp(vertex, stirred[vertex], stamps[vertex], sweep);
  stirred[vertex] = sweep.wakes_all ? WIDE_AWAKE : 0;
}
