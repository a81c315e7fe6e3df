// Advance by pulling: each vertex for which RULE holds looks for a neighbour in the frontier. If it
// finds one, it gets LAST_RULE, and is in the next frontier. Most stop within a few arcs, so a row
// has one work-item.

KW_KERNEL void NAMED(pull)(FRONTIER_PARAMETERS, struct Slice now, __global struct Slice* slice,
                           __global const uint* bitmap, __global uint* next_bitmap, uint vertices,
                           __global const Offset* offsets, __global const uint* targets,
                           STATE_PARAMETERS) {
  KW_SHARED Staging staging;
  const struct State state = STATE;
  const NextFrontier next = FRONTIER_OF(now.first + now.count, slice, next_bitmap);
  clear_staging(&staging);
  for (uint turn = 0; turn < VERTICES_PER_ITEM; ++turn) {
    const uint vertex = place_in_turn(turn);
    if (vertex >= vertices || !RULE(state, vertex)) continue;
    const Offset end = offsets[vertex + 1];
    uint found = 0;
    for (Offset arc = offsets[vertex]; arc < end && found == 0; arc += min(end - arc, 4U)) {
      // Several arcs at once, so that their loads overlap.
#pragma unroll
      for (uint i = 0; i < 4; ++i) {
        const uint neighbour = targets[arc + min(i, end - arc - 1)];
        found |= bitmap[neighbour / 32] >> neighbour % 32 & 1;
      }
    }
    if (found == 0) continue;
    LAST_RULE(state, vertex, now.depth);
    append(vertex, &staging, next);
  }
  flush_staging(&staging, next);
}
