// Advance by pushing: calls RULE for each arc of the frontier's rows. The neighbours for which it
// holds are the next frontier. A large frontier is load-balanced by a schedule. For a small one
// that would cost more than the work, so the host queues many steps without waiting; and a tiny one
// stays in one group for thousands of steps.

KW_KERNEL void NAMED(push)(FRONTIER_PARAMETERS, struct Slice now, __global struct Slice* slice,
                           struct RowBins bins, __global const struct RowTask* tasks,
                           __global const Offset* offsets, __global const uint* targets,
                           STATE_PARAMETERS) {
  KW_SHARED Staging staging;
  const struct State state = STATE;
  const NextFrontier next = FRONTIER_OF(now.first + now.count, slice, 0);
  const RowTeam team = join_row_team(bins, tasks, offsets, out_lengths);
  const Arcs arcs = load_arcs(team, targets, 0);
  clear_staging(&staging);
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    const uint place = team.rank + i * team.size;
    const struct Arc arc = {team.row, arcs.keys[i], now.depth, team.start + place};
    if (place < team.length && RULE(state, arc)) append(arc.neighbour, &staging, next);
  }
  flush_staging(&staging, next);
}

// Launch number `turn` reads one of three slices, fills the next, and clears the third. If the
// frontier is empty or not small, it is passed on unchanged.
KW_KERNEL void NAMED(push_small)(FRONTIER_PARAMETERS, struct Slice given,
                                 __global struct Slice* slices, uint turn,
                                 __global struct Level* levels, __global const Offset* offsets,
                                 __global const uint* targets, STATE_PARAMETERS) {
  KW_SHARED Staging staging;
  const struct State state = STATE;
  const struct Slice now = turn == 0 ? given : slices[turn % 3];
  const NextFrontier next = FRONTIER_OF(now.first + now.count, &slices[(turn + 1) % 3], 0);
  const uint item = (uint)get_global_id(0);
  const bool acts = now.count != 0 && is_small(now, (uint)get_global_size(0));
  if (item == 0) {
    const struct Slice none = {0, 0, 0, 0, 0};
    slices[(turn + 2) % 3] = none;
    if (acts) {
      next.slice->first = next.first;
      next.slice->depth = now.depth + 1;
      record_level(now, levels);
    } else {
      *next.slice = now;
    }
  }
  clear_staging(&staging);
  const uint bits = acts ? team_bits(now, (uint)get_global_size(0)) : 0;
  if (acts && item >> bits < now.count) {
    const uint vertex = ring[(now.first + (item >> bits)) & mask];
    const Offset start = offsets[vertex];
    const uint length = offsets[vertex + 1] - start;
    for (uint place = item & ((1U << bits) - 1); place < length; place += 1U << bits) {
      const struct Arc arc = {vertex, targets[start + place], now.depth, start + place};
      if (RULE(state, arc)) append(arc.neighbour, &staging, next);
    }
  }
  flush_staging(&staging, next);
}

// Runs as one group, for at most `steps` steps.
KW_KERNEL void NAMED(push_tiny)(FRONTIER_PARAMETERS, struct Slice given,
                                __global struct Slice* slice, uint steps,
                                __global struct Level* levels, __global const Offset* offsets,
                                __global const uint* targets, STATE_PARAMETERS) {
  KW_SHARED struct Slice next;
  const struct State state = STATE;
  struct Slice now = given;
  for (uint done = 0; done < steps && now.count != 0 && is_small(now, KW_GROUP_SIZE); ++done) {
    const uint first = now.first + now.count;
    if (local_id() == 0) {
      const struct Slice empty = {first, 0, now.depth + 1, 0, 0};
      next = empty;
      record_level(now, levels);
    }
    group_barrier();
    const uint bits = team_bits(now, KW_GROUP_SIZE);
    if (local_id() >> bits < now.count) {
      const uint vertex = ring[(now.first + (local_id() >> bits)) & mask];
      const Offset start = offsets[vertex];
      const uint length = offsets[vertex + 1] - start;
      for (uint place = local_id() & ((1U << bits) - 1); place < length; place += 1U << bits) {
        const struct Arc arc = {vertex, targets[start + place], now.depth, start + place};
        const uint arcs = out_lengths[arc.neighbour];
        if (!RULE(state, arc)) continue;
        ring[(first + atomic_add(&next.count, 1U)) & mask] = arc.neighbour;
        local_add_ulong(&next.arcs, arcs);
        atomic_max(&next.longest, longer_row(arc.neighbour, arcs, in_lengths));
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    now = next;
    group_barrier();
  }
  if (local_id() == 0) *slice = now;
}
