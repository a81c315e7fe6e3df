// The rules of PageRank; compiles as C++, CUDA and OpenCL C. Ranks are in fixed point.

// A distribution over the vertices, as fractions of 2^64, is an array or else `even` for each.
struct Step {
  ulong damping;
  ulong even;
  long restarting;  // What to spread by the personalisation, and by the dangling distribution.
  long dangling;
};

struct State {
  __global const ulong* fractions;  // For each incoming arc, its part of its source's weight.
  __global const ulong* personalization;
  __global const ulong* dangling;
  __global const uint* divisors;  // The out-degree; with weights, 1; and 0 for a dangling vertex.
  __global long* ranks;
  __global float* unsent;  // What rounding has kept back from the shares so far.
  __global const float* shares;
  __global float* next_shares;
  struct Step step;
};

KW_FUNCTION Total add_share(struct State s, struct Arc arc, Total total) {
  return combine(total, (long)s.shares[arc.neighbour]);
}

KW_FUNCTION Total add_weighted_share(struct State s, struct Arc arc, Total total) {
  return combine(total, scaled((long)s.shares[arc.neighbour], s.fractions[arc.index]));
}

KW_FUNCTION long part_of(long amount, __global const ulong* distribution, ulong even, uint vertex) {
  return scaled(amount, distribution != NO_ARRAY ? distribution[vertex] : even);
}

// Changes a rank by what has flowed in, and passes the change on. Returns the change if the vertex
// is dangling, and its size.
KW_FUNCTION struct Tally pass_on(struct State s, uint vertex, Total inflow) {
  long change = scaled(inflow, s.step.damping);
  if (s.step.dangling != 0) change += part_of(s.step.dangling, s.dangling, s.step.even, vertex);
  if (s.step.restarting != 0)
    change += part_of(s.step.restarting, s.personalization, s.step.even, vertex);
  s.ranks[vertex] += change;
  const uint divisor = s.divisors[vertex];
  if (divisor == 0) return tally_of((ulong)change, magnitude(change), 0);
  const long owed = change + (long)s.unsent[vertex];
  const float share = strict_divide((float)owed, (float)divisor);
  s.next_shares[vertex] = share;
  s.unsent[vertex] = (float)(owed - (long)share * (long)divisor);
  return tally_of(0, magnitude(change), 0);
}

KW_FUNCTION struct Tally start(struct State s, uint vertex) { return pass_on(s, vertex, 0); }

// The upper bits of the highest rank.
KW_FUNCTION struct Tally find_highest(struct State s, uint vertex) {
  return tally_of(0, 0, (uint)(magnitude(s.ranks[vertex]) >> 30));
}
