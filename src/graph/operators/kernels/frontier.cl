// How the kernels read a frontier, and append to the next one.

#define FRONTIER_PARAMETERS \
  __global uint *ring, uint mask, __global const uint *out_lengths, __global const uint *in_lengths
#define FRONTIER_OF(first, slice, bitmap) \
  { ring, mask, out_lengths, in_lengths, first, slice, bitmap }

typedef struct {
  __global uint* ring;
  uint mask;
  __global const uint* out_lengths;
  __global const uint* in_lengths;  // Null unless `longest` is to cover these too.
  uint first;
  __global struct Slice* slice;  // Its count, arcs and longest row start from 0.
  __global uint* bitmap;         // Null unless the vertices are to be marked too.
} NextFrontier;

#define STAGED_VERTICES (KW_GROUP_SIZE * VERTICES_PER_ITEM)

// A group collects its vertices here, so that it needs only a few global atomics.
typedef struct {
  ulong arcs;
  uint count;
  uint longest;
  uint place;
  uint vertices[STAGED_VERTICES];
} Staging;

KW_FUNCTION uint longer_row(uint vertex, uint out_length, __global const uint* in_lengths) {
  return in_lengths ? max(out_length, in_lengths[vertex]) : out_length;
}

KW_FUNCTION void clear_staging(KW_LOCAL Staging* staging) {
  if (local_id() == 0) staging->arcs = staging->count = staging->longest = 0;
  group_barrier();
}

KW_FUNCTION void place_vertex(uint vertex, uint place, NextFrontier next) {
  next.ring[(next.first + place) & next.mask] = vertex;
  if (next.bitmap) atomic_or(&next.bitmap[vertex / 32], 1U << vertex % 32);
}

KW_FUNCTION void append(uint vertex, KW_LOCAL Staging* staging, NextFrontier next) {
  const uint place = atomic_add(&staging->count, 1U);
  if (place < STAGED_VERTICES) {
    staging->vertices[place] = vertex;
    return;
  }
  place_vertex(vertex, atomic_add(&next.slice->count, 1U), next);
  add_to_count(&next.slice->arcs, next.out_lengths[vertex]);
  atomic_max(&next.slice->longest, longer_row(vertex, next.out_lengths[vertex], next.in_lengths));
}

KW_FUNCTION void flush_staging(KW_LOCAL Staging* staging, NextFrontier next) {
  group_barrier();
  const uint count = min(staging->count, (uint)STAGED_VERTICES);
  if (local_id() == KW_GROUP_SIZE - 1 && count != 0)
    staging->place = atomic_add(&next.slice->count, count);
  ulong arcs = 0;
  uint longest = 0;
  for (uint i = local_id(); i < count; i += KW_GROUP_SIZE) {
    const uint length = next.out_lengths[staging->vertices[i]];
    arcs += length;
    longest = max(longest, longer_row(staging->vertices[i], length, next.in_lengths));
  }
  if (longest != 0) {
    local_add_ulong(&staging->arcs, arcs);
    atomic_max(&staging->longest, longest);
  }
  group_barrier();
  for (uint i = local_id(); i < count; i += KW_GROUP_SIZE)
    place_vertex(staging->vertices[i], staging->place + i, next);
  if (local_id() == 0 && staging->longest != 0) {
    add_to_count(&next.slice->arcs, staging->arcs);
    atomic_max(&next.slice->longest, staging->longest);
  }
}

// With a null ring, the choice is of all vertices.
KW_FUNCTION uint chosen_vertex(__global const uint* ring, struct RowChoice choice, uint i) {
  return ring ? ring[(choice.first + i) & choice.mask] : i;
}

// The place of one of a work-item's VERTICES_PER_ITEM vertices.
KW_FUNCTION uint place_in_turn(uint turn) {
  return ((uint)get_group_id(0) * VERTICES_PER_ITEM + turn) * KW_GROUP_SIZE + local_id();
}

// The bits of the size of the team that each row of a small frontier gets.
KW_FUNCTION uint team_bits(struct Slice frontier, uint items) {
  return min(31 - clz(items / frontier.count), 32 - clz(max(frontier.longest, 1U) - 1));
}

KW_FUNCTION void record_level(struct Slice frontier, __global struct Level* levels) {
  const struct Level level = {frontier.first, frontier.longest};
  if (levels) levels[frontier.depth] = level;
}
