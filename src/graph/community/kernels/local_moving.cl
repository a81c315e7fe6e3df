// Local moving: the vertices of one round choose their moves. No label or total changes here.

// The arrays that a choice reads and writes, with an entry for each vertex or community.
typedef struct {
  __global const Weight* strengths;
  __global const uint* labels;
  __global const Weight* totals;
  __global uchar* active;
  __global uchar* on_border;
} Level;

KW_FUNCTION float score_for(Weight link, Weight strength, Weight total, struct Sweep sweep) {
  if (sizeof(Weight) == sizeof(ulong) && sweep.is_directed)
    return directed_score_of((float)link, strength, total, sweep);
  return score_of((float)link, (float)strength, (float)total, sweep);
}

KW_FUNCTION float staying_score(uint vertex, Weight link, Level level, struct Sweep sweep) {
  const Weight strength = level.strengths[vertex];
  const Weight others = level.totals[level.labels[vertex]] - strength;
  return score_for(link, strength, others, sweep);
}

// A link of at most `floor` cannot beat staying, which saves fetching its community's total.
KW_FUNCTION ulong best_candidate(Arcs links, uint vertex, float floor, Level level,
                                 struct Sweep sweep) {
  const Weight strength = level.strengths[vertex];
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
    const float score = score_for(links.weights[i], strength, totals[i], sweep);
    best = max(best, candidate_of(score, links.keys[i], sweep));
  }
  return best;
}

KW_FUNCTION bool is_singleton(uint vertex, Level level) {
  return level.labels[vertex] == vertex && level.totals[vertex] == level.strengths[vertex];
}

// Every work-item of the team gets the same answer; the leader records it.
KW_FUNCTION struct Move decide(RowTeam team, ulong best, bool is_on_border, float staying,
                               Level level, struct Sweep sweep, __global struct Move* moves) {
  const uint vertex = team.row;
  const bool may_start_alone = staying < 0 && level.totals[vertex] == 0;
  struct Move move =
      move_to(may_start_alone ? or_singleton(best, vertex, sweep) : best, staying, sweep);
  if (sweep.moves_only_singletons && !is_singleton(vertex, level)) move.gain = 0;
  const bool waits = move.gain > 0 && avoids_swap(vertex, move.community, sweep) &&
                     is_singleton(vertex, level) && is_singleton(move.community, level);
  if (waits) move.gain = 0;
  if (leads(team)) moves[team.task] = move;
  if (leads(team) && team.chunk == 0) {
    level.on_border[vertex] = is_on_border;
    if (waits && !sweep.activates_all) level.active[vertex] = sub_round_of(vertex, sweep);
  }
  return move;
}

// The race is benign: work-items that activate the same vertex all write the same sub-round.
KW_FUNCTION void activate_neighbours(uint vertex, struct Move move, Arcs neighbours, Arcs links,
                                     Level level, struct Sweep sweep) {
  if (move.gain == 0 || sweep.activates_all) return;
  const uint sub_round = sub_round_of(vertex, sweep);
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (neighbours.weights[i] != 0 &&
        activates(neighbours.keys[i], links.keys[i], move.community, sub_round, sweep)) {
      level.active[neighbours.keys[i]] = sub_round;
    }
  }
}

// For a hub, only sums the links into its table; the two kernels below go on from there.
KW_KERNEL void choose_moves(struct RowBins bins, __global const struct RowTask* tasks,
                            __global const Offset* starts, __global const uint* lengths,
                            __global const uint* targets, __global const Weight* weights,
                            __global const Weight* strengths, __global const uint* labels,
                            __global const Weight* totals, __global uchar* active,
                            __global uchar* on_border, __global const uint* refinement_bounds,
                            struct Sweep sweep, __global struct Move* moves, uint first_hub_task,
                            uint key_count, __global HubSlot* tables) {
  KW_SHARED LocalHashMap hash_map;
  KW_SHARED GroupScratch scratch;
  const Level level = {strengths, labels, totals, active, on_border};
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const Arcs neighbours = within_group(without_key(load_arcs(team, targets, weights), team.row),
                                       team.row, refinement_bounds);
  const Arcs links = relabelled(neighbours, labels);
  const Arcs foreign = without_key(links, labels[team.row]);

  const Weight home = team_sum_weight(arc_weight(links) - arc_weight(foreign), team.size, &scratch);
  const float staying = staying_score(team.row, home, level, sweep);
  const Weight away = team_sum_weight(arc_weight(foreign), team.size, &scratch);
  const bool is_hub = team.row_length > CHUNK_ARCS;
  const Arcs merged =
      merged_within_team(only_if(is_hub || (float)away > staying, foreign), team, &hash_map);
  if (is_hub) {
    __global HubSlot* table =
        tables + (ulong)(team.task - team.chunk - first_hub_task) * CHUNK_SLOTS;
    add_arcs_to_hub(merged, table, hub_slot_count(team, key_count));
    if (leads(team) && home != 0)
      add_to_hub(labels[team.row], home, table, hub_slot_count(team, key_count));
  }
  const ulong best =
      team_max_ulong(best_candidate(only_if(!is_hub, merged), team.row, staying, level, sweep),
                     team.size, &scratch);
  if (is_hub) return;

  const struct Move move = decide(team, best, away != 0, staying, level, sweep, moves);
  activate_neighbours(team.row, move, neighbours, links, level, sweep);
}

// What one group found in its part of a hub's table.
typedef struct {
  ulong best;
  ulong home;
} HubResult;

// How many groups search a hub's table: few enough that one group reads all their results at once.
KW_FUNCTION uint hub_parts(RowTeam team) { return min(chunks_of(team.row_length), KW_GROUP_SIZE); }

KW_KERNEL void search_hub_tables(struct RowBins bins, __global const struct RowTask* tasks,
                                 __global const Offset* starts, __global const uint* lengths,
                                 __global const uint* targets, __global const Weight* weights,
                                 __global const Weight* strengths, __global const uint* labels,
                                 __global const Weight* totals, struct Sweep sweep, uint key_count,
                                 __global HubSlot* tables, __global HubResult* hub_results) {
  KW_SHARED GroupScratch scratch;
  const Level level = {strengths, labels, totals, 0, 0};
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  const uint slots = team.chunk < hub_parts(team) ? hub_slot_count(team, key_count) : 0;
  HubResult found = {0, 0};
  for (ulong first = (ulong)team.chunk * CHUNK_ARCS + local_id(); first < slots;
       first += hub_parts(team) * CHUNK_ARCS) {
    const Arcs links = drain_hub_slots(hub_table(team, tables), first, slots);
    const Arcs foreign = without_key(links, labels[team.row]);
    found.home += arc_weight(links) - arc_weight(foreign);
    found.best = max(found.best, best_candidate(foreign, team.row, 0, level, sweep));
  }
  found.best = team_max_ulong(found.best, KW_GROUP_SIZE, &scratch);
  found.home = team_sum_ulong(found.home, KW_GROUP_SIZE, &scratch);
  if (leads(team)) hub_results[team.task] = found;
}

// Every chunk of a hub computes the same move, so that it can activate its own neighbours.
KW_KERNEL void choose_hub_moves(struct RowBins bins, __global const struct RowTask* tasks,
                                __global const Offset* starts, __global const uint* lengths,
                                __global const uint* targets, __global const Weight* weights,
                                __global const Weight* strengths, __global const uint* labels,
                                __global const Weight* totals, __global uchar* active,
                                __global uchar* on_border, __global const uint* refinement_bounds,
                                struct Sweep sweep, __global const HubResult* hub_results,
                                __global struct Move* moves, uint first_move) {
  KW_SHARED GroupScratch scratch;
  const Level level = {strengths, labels, totals, active, on_border};
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  HubResult found = {0, 0};
  if (local_id() < hub_parts(team)) found = hub_results[team.task - team.chunk + local_id()];
  const ulong best = team_max_ulong(found.best, KW_GROUP_SIZE, &scratch);
  const Weight home = (Weight)team_sum_ulong(found.home, KW_GROUP_SIZE, &scratch);

  const float staying = staying_score(team.row, home, level, sweep);
  const struct Move move = decide(team, best, best != 0, staying, level, sweep, moves + first_move);
  if (move.gain == 0 || sweep.activates_all) return;
  const Arcs neighbours = within_group(without_key(load_arcs(team, targets, weights), team.row),
                                       team.row, refinement_bounds);
  activate_neighbours(team.row, move, neighbours, relabelled(neighbours, labels), level, sweep);
}
