// Assigning the frontier's vertices to rounds, and applying the moves that a round chose.

KW_KERNEL void assign_sub_rounds(uint first, uint end, struct Sweep sweep, __global uchar* active,
                                 __global uchar* sub_rounds) {
  const uint vertex = first + (uint)get_global_id(0);
  if (vertex >= end) return;
  sub_rounds[vertex] = next_sub_round(vertex, active[vertex], sub_rounds[vertex], sweep);
  active[vertex] = sweep.activates_all ? ALWAYS_ACTIVE : 0;
}

// Every chunk of a hub holds the hub's move, so only the first one counts.
KW_FUNCTION bool is_move(uint i, uint count, __global const struct RowTask* tasks,
                         __global const struct Move* moves) {
  return i < count && moves[i].gain > 0 && tasks[i].chunk == 0;
}

KW_KERNEL void sum_inflows(__global const struct RowTask* tasks, uint first_task, uint count,
                           __global const struct Move* moves, __global const Weight* strengths,
                           __global Weight* inflows) {
  const uint i = (uint)get_global_id(0);
  if (!is_move(i, count, tasks + first_task, moves)) return;
  global_add_weight(&inflows[moves[i].community], strengths[tasks[first_task + i].row]);
}

KW_FUNCTION float size_of(Weight sums, struct Sweep sweep) {
  return sweep.is_directed ? directed_size_of(sums) : (float)sums;
}

KW_KERNEL void apply_moves(__global const struct RowTask* tasks, uint first_task, uint count,
                           __global const struct Move* moves, __global const Weight* strengths,
                           __global const Weight* inflows, __global uint* labels,
                           __global Weight* totals, __global uchar* active, struct Sweep sweep,
                           __global ulong* gain) {
  KW_SHARED GroupScratch scratch;
  const uint i = (uint)get_global_id(0);
  ulong units = 0;
  if (is_move(i, count, tasks + first_task, moves)) {
    const uint vertex = tasks[first_task + i].row;
    const struct Move move = moves[i];
    const Weight strength = strengths[vertex];
    if (!sweep.limits_inflow ||
        is_admitted(vertex, move.gain, size_of(strength, sweep),
                    size_of(inflows[move.community] - strength, sweep), sweep)) {
      global_add_weight(&totals[labels[vertex]], -strength);
      global_add_weight(&totals[move.community], strength);
      labels[vertex] = move.community;
      units = units_of(move.gain, sweep);
    } else {
      active[vertex] = ALWAYS_ACTIVE;
      units = units_of(0, sweep);
    }
  }
  units = team_sum_ulong(units, KW_GROUP_SIZE, &scratch);
  if (local_id() == 0 && units != 0) global_add_ulong(gain, units);
}
