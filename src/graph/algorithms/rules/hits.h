// The rules of HITS; compiles as C++, CUDA and OpenCL C. In fixed point, a vector's length is 2^61.

struct Step {
  ulong unit;  // An arc of weight 1, as a fraction of 2^64; the matrix is scaled to a norm below 1.
  ulong previous;  // How much of the last vector to subtract.
  ulong factor;    // The next vector is normalised by factor / 2^64 * 2^shift.
  ulong part;      // How much of it belongs to the hubs,
  int sign;        // and whether to add or subtract that.
  uint shift;
};

struct State {
  __global const ulong* weights;
  __global const long* from;
  __global long* to;
  __global long* hubs;
  struct Step step;
};

KW_FUNCTION void fill(struct State s, uint vertex) { s.to[vertex] = (long)s.step.previous; }

KW_FUNCTION Total add_score(struct State s, struct Arc arc, Total total) {
  return combine(total, scaled(s.from[arc.neighbour],
                               s.weights != NO_ARRAY ? s.weights[arc.index] : s.step.unit));
}

// Returns the new entry's square in two parts. It is rounded up, so that normalising cannot
// overflow.
KW_FUNCTION struct Tally orthogonalise(struct State s, uint vertex, Total product) {
  const long entry = product - scaled(s.to[vertex], s.step.previous);
  s.to[vertex] = entry;
  const ulong size = magnitude(entry);
  return tally_of(mul_hi(size, size), (size * size >> 32) + (size != 0 ? 1 : 0), 0);
}

KW_FUNCTION void normalise(struct State s, uint vertex) {
  const long entry = scaled((long)((ulong)s.to[vertex] << s.step.shift), s.step.factor);
  s.to[vertex] = entry;
  if (s.step.sign != 0) s.hubs[vertex] += s.step.sign * scaled(entry, s.step.part);
}
