// Compute: calls RULE for each chosen vertex.

KW_KERNEL void NAMED(compute)(__global const uint* ring, struct RowChoice choice,
                              __global struct Tally* tallies, STATE_PARAMETERS) {
  const struct State state = STATE;
#if TALLIES
  KW_SHARED struct Tally partials[GROUP_PARTIALS];
  struct Tally tally = tally_of(0, 0, 0);
  for (uint turn = 0; turn < VERTICES_PER_ITEM; ++turn) {
    const uint i = place_in_turn(turn);
    if (i < choice.count) tally = joined(tally, RULE(state, chosen_vertex(ring, choice, i)));
  }
  add_tally(tally, true, partials, tallies);
#else
  const uint i = (uint)get_global_id(0);
  if (i < choice.count) RULE(state, chosen_vertex(ring, choice, i));
#endif
}
