// The rules of local moving for Louvain and Leiden; compiles as C++, CUDA and OpenCL C. A vertex
// moves to the neighbouring community with the best score_of(), if that beats staying. An iteration
// hashes the frontier (the active vertices) into rounds. The vertices of a round all choose against
// the same labels, and then all their moves apply; avoids_swap() and is_admitted() limit the harm
// of such simultaneous moves, and each mover adds its neighbours to the next frontier. A vertex's
// strength is its weighted degree (under CPM, its size), a community's total is the sum of its
// strengths, and a link is the weight between a vertex and a community. These are summed as
// integers, each float operation is rounded once, and ties are broken by a hash, so all devices and
// thread counts give the same labels.

// The parameters of one iteration of local moving.
struct Sweep {
  uint salt;
  uint rounds;
  uint activates_all;  // The next frontier is every vertex, so movers need not activate any.
  uint moves_only_singletons;  // As in the refinement of Leiden.
  uint limits_inflow;          // See is_admitted().
  uint is_directed;            // See directed_score_of().
  float scaled_resolution;     // See QualityFunction.
  float gain_units;            // Turns a gain in score into units of 2^-40 quality.
};

// A gain of zero means that the vertex stays.
struct Move {
  uint community;
  float gain;
};

enum {
  NO_PARENT = 0x7FFFFFFF,
  ALWAYS_ACTIVE = 0xFF,  // As a vertex's `active` byte, later than any sub-round.
};

KW_FUNCTION uint mix_bits(uint bits) {
  bits = (bits ^ bits >> 16) * 0x7FEB352DU;
  bits = (bits ^ bits >> 15) * 0x846CA68BU;
  return bits ^ bits >> 16;
}

// A vertex's sub-round is its round + 1, so that 0 can mean "not in the frontier".
KW_FUNCTION uint sub_round_of(uint vertex, struct Sweep sweep) {
  return ((mix_bits(vertex ^ sweep.salt) >> 16) * sweep.rounds >> 16) + 1;
}

// `active` is the last sub-round in which a move activated the vertex, or 0. The vertex is in the
// new frontier unless it has already chosen in a later sub-round than that.
KW_FUNCTION uint next_sub_round(uint vertex, uint active, uint last_sub_round, struct Sweep sweep) {
  return active != 0 && active >= last_sub_round ? sub_round_of(vertex, sweep) : 0;
}

// Whether a move activates a neighbour. One that is in the mover's new community only has more
// reason to stay, unless it chooses in the same round and so may be leaving.
KW_FUNCTION bool activates(uint neighbour, uint neighbours_label, uint community, uint sub_round,
                           struct Sweep sweep) {
  const uint chooses_too = sub_round_of(neighbour, sweep) == sub_round ? 1 : 0;
  return ((neighbours_label ^ community) | chooses_too) != 0;  // No branch to mispredict.
}

// The quality that a vertex adds by joining a community, times the weight of all edges. `total`
// leaves out the vertex's own strength. The score is never more than `link`.
KW_FUNCTION float score_of(float link, float strength, float total, struct Sweep sweep) {
  return link - sweep.scaled_resolution * strength * total;
}

// Under directed modularity, a strength or a total holds two sums: of the arcs that leave in its
// upper half, and of those that enter in its lower. A link is still the weight in both directions.
KW_FUNCTION float leaving_part(ulong sums) { return (float)(uint)(sums >> 32); }
KW_FUNCTION float entering_part(ulong sums) { return (float)(uint)sums; }

KW_FUNCTION float directed_score_of(float link, ulong strength, ulong total, struct Sweep sweep) {
  return link - sweep.scaled_resolution * (leaving_part(strength) * entering_part(total) +
                                           entering_part(strength) * leaving_part(total));
}

// One number for both sums, for is_admitted(). Its square is the cost of a pair whose sums are
// equal.
KW_FUNCTION float directed_size_of(ulong sums) {
  return (leaving_part(sums) + entering_part(sums)) * 0.70710678F;
}

// Packs a candidate into a key that sorts by score, then by an invertible hash of the community.
KW_FUNCTION ulong candidate_of(float score, uint community, struct Sweep sweep) {
  const uint bits = as_uint(score);
  const ulong rank = bits >> 31 != 0 ? ~bits : bits | 0x80000000U;
  const uint tie_break = (community ^ sweep.salt) * 0x9E3779B1U;
  return rank << 32 | tie_break;
}

// Unpacks the best key of candidate_of(). A key of 0 means that there was no candidate.
KW_FUNCTION struct Move move_to(ulong best, float staying_score, struct Sweep sweep) {
  const uint rank = (uint)(best >> 32);
  const float score = as_float(rank >> 31 != 0 ? rank & 0x7FFFFFFFU : ~rank);
  const struct Move move = {(uint)best * 0x0E8B2F51U ^ sweep.salt,
                            rank != 0 && score > staying_score ? score - staying_score : 0.0F};
  return move;
}

// Adds the option of becoming a singleton, for a vertex whose own number is unused as a label.
KW_FUNCTION ulong or_singleton(ulong best, uint vertex, struct Sweep sweep) {
  const ulong alone = candidate_of(0, vertex, sweep);
  return best > alone ? best : alone;
}

// Random admission: the movers of a round may each gain by joining a community, but lose if all do.
// The odds admit about as many as can join with a gain, and on average at least one.
KW_FUNCTION bool is_admitted(uint vertex, float gain, float strength, float others_inflow,
                             struct Sweep sweep) {
  const float uniform = (float)(mix_bits(vertex ^ ~sweep.salt) >> 8) * 0x1p-24F;
  return uniform * (sweep.scaled_resolution * strength * others_inflow) < gain ||
         uniform * (strength + others_inflow) < strength;
}

// Two singletons in one round could swap communities forever, so the one with the larger key waits.
KW_FUNCTION bool avoids_swap(uint vertex, uint singleton, struct Sweep sweep) {
  return sub_round_of(singleton, sweep) == sub_round_of(vertex, sweep) &&
         candidate_of(0, singleton, sweep) < candidate_of(0, vertex, sweep);
}

// A gain in fixed point. It is at least 1, so that a sum of zero means no vertex tried to move.
KW_FUNCTION ulong units_of(float gain, struct Sweep sweep) {
  const float units = gain * sweep.gain_units;
  const float most = 1099511627776.0F;
  return (ulong)(units < most ? units : most) + 1;
}
