// The rules of shortest paths; compiles as C++, CUDA and OpenCL C. Lengths and distances are the
// bits of doubles that are not negative, which compare as integers do.

#define INFINITE_DISTANCE 0x7FF0000000000000UL

struct Step {
  ulong near;  // The distances of the present bucket: from `near` up to, but without, `far`.
  ulong far;
  uint source;
};

struct State {
  __global const ulong* lengths;
  __global ulong* distances;
  __global uint* marks;  // One more than the depth that last queued the vertex; later, its hops.
  __global uint* parents;
  struct Step step;
};

// The sum of two doubles, rounded as IEEE 754 says, for devices without fp64 too.
KW_FUNCTION ulong add_doubles(ulong a, ulong b) {
  const ulong larger = a > b ? a : b;
  const ulong smaller = a > b ? b : a;
  const ulong exponent = larger >> 52 != 0 ? (larger >> 52) - 1 : 0;
  const ulong small_exponent = smaller >> 52 != 0 ? (smaller >> 52) - 1 : 0;
  const ulong gap = exponent - small_exponent;
  if (gap > 54) return larger;
  // Nine guard bits, of which the last is sticky.
  const ulong addend = (smaller - (small_exponent << 52)) << 9;
  const ulong sticky = addend >> gap << gap != addend ? 1 : 0;
  const ulong sum = (((larger - (exponent << 52)) << 9) + (addend >> gap)) | sticky;
  const ulong carry = sum >> 62;
  const ulong odd = sum >> (9 + carry) & 1;
  return ((exponent + carry) << 52) + ((sum + (256UL << carry) - 1 + odd) >> (9 + carry));
}

KW_FUNCTION ulong distance_along(struct State s, struct Arc arc, ulong start) {
  return add_doubles(start, s.lengths[arc.index] << 1 >> 1);  // Without the sign of -0.
}

KW_FUNCTION void reset(struct State s, uint vertex) {
  s.distances[vertex] = vertex == s.step.source ? 0 : INFINITE_DISTANCE;
  s.marks[vertex] = 0;
}

// A vertex beyond the bucket waits for a later one.
KW_FUNCTION bool relax(struct State s, struct Arc arc) {
  const ulong offer = distance_along(s, arc, load_relaxed_ulong(&s.distances[arc.vertex]));
  for (ulong seen = load_relaxed_ulong(&s.distances[arc.neighbour]); offer < seen;) {
    const ulong before = atom_cmpxchg(&s.distances[arc.neighbour], seen, offer);
    if (before == seen)
      return offer < s.step.far && atomic_max(&s.marks[arc.neighbour], arc.depth + 1) <= arc.depth;
    seen = before;
  }
  return false;
}

// The upper half of the least distance that waits, complemented.
KW_FUNCTION struct Tally find_nearest(struct State s, uint vertex) {
  const ulong own = s.distances[vertex];
  return tally_of(0, 0, own >= s.step.far && own != INFINITE_DISTANCE ? ~(uint)(own >> 32) : 0);
}

KW_FUNCTION bool is_in_bucket(struct State s, uint vertex) {
  return s.distances[vertex] >= s.step.near && s.distances[vertex] < s.step.far;
}

KW_FUNCTION void reset_tree(struct State s, uint vertex) {
  s.marks[vertex] = vertex == s.step.source ? 0 : NO_VERTEX;
  s.parents[vertex] = vertex == s.step.source ? vertex : NO_VERTEX;
}

// A breadth-first search along the arcs of shortest paths.
KW_FUNCTION bool grow_tree(struct State s, struct Arc arc) {
  if (distance_along(s, arc, s.distances[arc.vertex]) != s.distances[arc.neighbour]) return false;
  const uint hops = atomic_min(&s.marks[arc.neighbour], arc.depth + 1);
  if (hops > arc.depth) atomic_min(&s.parents[arc.neighbour], arc.vertex);
  return hops == NO_VERTEX;
}
