// Gather: RULE adds each arc of a row to a Total, and LAST_RULE gets the row's. Parts of a row are
// joined by combine(), in any order.

#if TALLIES
#define FINISH(vertex, total) tally = joined(tally, LAST_RULE(state, vertex, total))
#define ADD_TALLY()                                \
  KW_SHARED struct Tally partials[GROUP_PARTIALS]; \
  add_tally(tally, false, partials, tallies)
#else
#define FINISH(vertex, total) LAST_RULE(state, vertex, total)
#define ADD_TALLY() (void)tally
#endif

// The rows of a schedule lie all over the vertices' arrays. So where all rows are gathered, they
// only leave `row_totals`, and finish_rows reads those arrays in order. Only there does a rule
// tally.
KW_FUNCTION void NAMED(settle)(struct State state, uint vertex, Total total,
                               __global Total* row_totals) {
  if (TALLIES || row_totals) {
    row_totals[vertex] = total;
  } else {
    LAST_RULE(state, vertex, total);
  }
}

// Each chunk of a hub only leaves its total, for the next kernel.
KW_KERNEL void NAMED(gather)(struct RowBins bins, __global const struct RowTask* tasks,
                             __global const Offset* offsets, __global const uint* lengths,
                             __global const uint* targets, uint depth, uint first_hub_task,
                             __global Total* chunk_totals, __global Total* row_totals,
                             STATE_PARAMETERS) {
  KW_SHARED Total parts[GROUP_PARTIALS];
  const struct State state = STATE;
  const RowTeam team = join_row_team(bins, tasks, offsets, lengths);
  const Arcs arcs = load_arcs(team, targets, 0);
  Total total = no_total();
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    const uint place = team.rank + i * team.size;
    const bool is_there = place < team.length;
    // A light rule runs on absent arcs too, since without branches its loads overlap.
    if (!is_there && sizeof(Total) > sizeof(ulong)) continue;
    const struct Arc arc = {team.row, arcs.keys[i], depth, is_there ? team.start + place : 0};
    const Total more = RULE(state, arc, total);
    total = is_there ? more : total;
  }
  total = team_total(total, team.size, parts);
  if (!leads(team)) return;
  if (team.row_length > CHUNK_ARCS) {
    chunk_totals[team.task - first_hub_task] = total;
  } else {
    NAMED(settle)(state, team.row, total, row_totals);
  }
}

// A work-item for each chunk, of which each hub's first does the work.
KW_KERNEL void NAMED(gather_hubs)(__global const struct RowTask* tasks, uint first_hub_task,
                                  uint count, __global const uint* lengths,
                                  __global const Total* chunk_totals, __global Total* row_totals,
                                  STATE_PARAMETERS) {
  const struct State state = STATE;
  const uint i = (uint)get_global_id(0);
  if (i >= count || tasks[first_hub_task + i].chunk != 0) return;
  const uint vertex = tasks[first_hub_task + i].row;
  const uint chunks = chunks_of(lengths[vertex]);
  Total total = no_total();
  for (uint chunk = 0; chunk < chunks; ++chunk) total = combine(total, chunk_totals[i + chunk]);
  NAMED(settle)(state, vertex, total, row_totals);
}

KW_KERNEL void NAMED(finish_rows)(uint vertices, __global const Total* row_totals,
                                  __global struct Tally* tallies, STATE_PARAMETERS) {
  const struct State state = STATE;
  struct Tally tally = tally_of(0, 0, 0);
  for (uint turn = 0; turn < VERTICES_PER_ITEM; ++turn) {
    const uint vertex = place_in_turn(turn);
    if (vertex < vertices) FINISH(vertex, row_totals[vertex]);
  }
  ADD_TALLY();
}

// One work-item's sum of a short row. It takes several arcs at once, so that their loads overlap.
KW_FUNCTION Total NAMED(total_of)(struct State state, uint vertex, uint depth,
                                  __global const Offset* offsets, __global const uint* targets) {
  const Offset start = offsets[vertex];
  const uint length = offsets[vertex + 1] - start;
  Total total = no_total();
  for (uint part = 0; part < length; part += 4) {
    uint neighbours[4];
#pragma unroll
    for (uint k = 0; k < 4; ++k) neighbours[k] = targets[start + min(part + k, length - 1)];
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
      if (part + k >= length && sizeof(Total) > sizeof(ulong)) continue;
      const struct Arc arc = {vertex, neighbours[k], depth, start + min(part + k, length - 1)};
      const Total more = RULE(state, arc, total);
      total = part + k < length ? more : total;
    }
  }
  return total;
}

// For a graph that has only short rows.
KW_KERNEL void NAMED(gather_short_rows)(uint vertices, uint turns, __global const Offset* offsets,
                                        __global const uint* targets,
                                        __global struct Tally* tallies, STATE_PARAMETERS) {
  const struct State state = STATE;
  struct Tally tally = tally_of(0, 0, 0);
  for (uint turn = 0; turn < turns; ++turn) {
    const uint vertex = ((uint)get_group_id(0) * turns + turn) * KW_GROUP_SIZE + local_id();
    if (vertex < vertices) FINISH(vertex, NAMED(total_of)(state, vertex, 0, offsets, targets));
  }
  ADD_TALLY();
}

#if !TALLIES
// For `steps` levels of short rows, of which the first is `given`. Only one group may take several.
KW_KERNEL void NAMED(gather_short_levels)(__global const uint* ring, struct Slice given,
                                          __global const struct Level* levels, int direction,
                                          uint steps, __global const Offset* offsets,
                                          __global const uint* targets, STATE_PARAMETERS) {
  const struct State state = STATE;
  const uint i = (uint)get_global_id(0);
  for (uint done = 0; done < steps; ++done) {
    const uint depth = given.depth + (uint)direction * done;
    const uint first = done == 0 ? given.first : levels[depth].first;
    if (i < (done == 0 ? given.count : levels[depth + 1].first - first)) {
      const uint vertex = ring[first + i];
      LAST_RULE(state, vertex, NAMED(total_of)(state, vertex, depth, offsets, targets));
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
#endif

#undef FINISH
#undef ADD_TALLY
