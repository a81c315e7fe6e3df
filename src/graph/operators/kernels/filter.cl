// Filter: makes a frontier of the chosen vertices for which RULE holds.

KW_KERNEL void NAMED(filter)(FRONTIER_PARAMETERS, uint first, __global struct Slice* slice,
                             __global const uint* from, struct RowChoice choice, STATE_PARAMETERS) {
  KW_SHARED Staging staging;
  const struct State state = STATE;
  const NextFrontier next = FRONTIER_OF(first, slice, 0);
  clear_staging(&staging);
  for (uint turn = 0; turn < VERTICES_PER_ITEM; ++turn) {
    const uint i = place_in_turn(turn);
    if (i >= choice.count) continue;
    const uint vertex = chosen_vertex(from, choice, i);
    if (RULE(state, vertex)) append(vertex, &staging, next);
  }
  flush_staging(&staging, next);
}
