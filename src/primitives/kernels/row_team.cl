// A work-item's part of a scheduled row. Offset and Weight are defined as uint or ulong.

#define HUB_CLASS (32U - clz(KW_GROUP_SIZE))
#define CHUNK_ARCS (KW_GROUP_SIZE * ARCS_PER_ITEM)

typedef struct {
  uint size;
  uint rank;     // Of this work-item in its team.
  bool present;  // False in the spare teams of a class's last group.
  uint task;     // Counted from the launch's first task.
  uint row;
  uint chunk;
  uint row_length;
  Offset start;  // Of the team's arcs.
  uint length;
} RowTeam;

// A weight of zero marks a place that holds no arc.
typedef struct {
  uint keys[ARCS_PER_ITEM];
  Weight weights[ARCS_PER_ITEM];
} Arcs;

KW_FUNCTION uint chunks_of(uint length) { return (length - 1) / CHUNK_ARCS + 1; }
KW_FUNCTION bool leads(RowTeam team) { return team.present && team.rank == 0; }

KW_FUNCTION RowTeam join_row_team(struct RowBins bins, __global const struct RowTask* tasks,
                                  __global const Offset* starts, __global const uint* lengths) {
  uint size_bits = 0;
  // The longest rows start first, so that the short ones fill the time that those take.
  const uint group_id = bins.first_group[MAX_ROW_CLASSES] - 1 - (uint)get_group_id(0);
  uint group = group_id;
  uint first_task = bins.first_task[0];
  uint end_task = bins.first_task[1];
  // Constant indices keep the bins out of private memory.
#pragma unroll
  for (uint c = 1; c < MAX_ROW_CLASSES; ++c) {
    if (c > HUB_CLASS || group_id < bins.first_group[c]) continue;
    size_bits = min(c, HUB_CLASS - 1);
    group = group_id - bins.first_group[c];
    first_task = bins.first_task[c];
    end_task = bins.first_task[c + 1];
  }
  const uint task = first_task + group * (KW_GROUP_SIZE >> size_bits) + (local_id() >> size_bits);

  RowTeam team;
  team.size = 1U << size_bits;
  team.rank = local_id() & (team.size - 1);
  team.present = task < end_task;
  team.task = task - bins.first_task[0];
  // A spare team repeats the last row with no arcs, so that its reads need no guards.
  const struct RowTask own = tasks[min(task, end_task - 1)];
  team.row = own.row;
  team.chunk = own.chunk;
  team.row_length = lengths[own.row];
  team.start = starts[own.row] + own.chunk * CHUNK_ARCS;
  team.length = team.present ? min(team.row_length - own.chunk * CHUNK_ARCS, CHUNK_ARCS) : 0;
  return team;
}

// The keys are the arcs' targets. Null `weights` mean 1.
KW_FUNCTION Arcs load_arcs(RowTeam team, __global const uint* targets,
                           __global const Weight* weights) {
  Arcs arcs;
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    const uint place = team.rank + i * team.size;
    const bool there = place < team.length;
    arcs.keys[i] = there ? targets[team.start + place] : 0;
    arcs.weights[i] = there && weights ? weights[team.start + place] : (Weight)there;
  }
  return arcs;
}

KW_FUNCTION Arcs relabelled(Arcs arcs, __global const uint* labels) {
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (arcs.weights[i] != 0) arcs.keys[i] = labels[arcs.keys[i]];
  }
  return arcs;
}

KW_FUNCTION Arcs without_key(Arcs arcs, uint key) {
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (arcs.keys[i] == key) arcs.weights[i] = 0;
  }
  return arcs;
}

KW_FUNCTION Arcs only_if(bool keeps, Arcs arcs) {
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (!keeps) arcs.weights[i] = 0;
  }
  return arcs;
}

// Drops the arcs whose target has another entry in `groups` than `row`. Null `groups` keep all.
KW_FUNCTION Arcs within_group(Arcs arcs, uint row, __global const uint* groups) {
  if (!groups) return arcs;
  const Arcs named = relabelled(arcs, groups);
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (named.keys[i] != groups[row]) arcs.weights[i] = 0;
  }
  return arcs;
}

KW_FUNCTION uint arc_count(Arcs arcs) {
  uint count = 0;
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) count += arcs.weights[i] != 0;
  return count;
}

KW_FUNCTION Weight arc_weight(Arcs arcs) {
  Weight sum = 0;
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) sum += arcs.weights[i];
  return sum;
}

// Writes the arcs that are there to consecutive places.
KW_FUNCTION void store_arcs(Arcs arcs, Offset place, __global uint* targets,
                            __global Weight* weights) {
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (arcs.weights[i] == 0) continue;
    targets[place] = arcs.keys[i];
    weights[place++] = arcs.weights[i];
  }
}

// Reserves `count` consecutive places from the team's `cursor`, with one global atomic per team,
// and returns the first. `team_starts` has an entry for each work-item.
KW_FUNCTION uint take_places(uint count, RowTeam team, __global uint* cursor,
                             KW_LOCAL uint* team_starts, KW_LOCAL GroupScratch* scratch) {
  const uint before = (uint)team_sum_before(count, team.size, scratch);
  const uint last = local_id() | (team.size - 1);
  if (local_id() == last) {
    team_starts[last] = before + count != 0 ? atomic_add(cursor, before + count) : 0;
  }
  group_barrier();
  return team_starts[last] + before;
}
