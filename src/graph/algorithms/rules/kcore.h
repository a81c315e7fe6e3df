// The rules of core numbers; compiles as C++, CUDA and OpenCL C.

struct Step {
  uint core;
};

struct State {
  __global const Offset* offsets;
  __global const uint* targets;
  __global uint* degrees;  // Among the vertices that remain; for the others, their core number.
  struct Step step;
};

// A self-loop does not count. Rows ascend, so a binary search finds it.
KW_FUNCTION bool count_neighbours(struct State s, uint vertex) {
  Offset first = s.offsets[vertex];
  const uint length = (uint)(s.offsets[vertex + 1] - first);
  for (uint left = length; left > 1; left -= left / 2)
    first += s.targets[first + left / 2] <= vertex ? left / 2 : 0;
  s.degrees[vertex] = length != 0 && s.targets[first] == vertex ? length - 1 : length;
  return true;
}

// The least degree, complemented.
KW_FUNCTION struct Tally find_least(struct State s, uint vertex) {
  return tally_of(0, 0, ~s.degrees[vertex]);
}

KW_FUNCTION bool is_peeled(struct State s, uint vertex) { return s.degrees[vertex] <= s.step.core; }
KW_FUNCTION bool remains(struct State s, uint vertex) { return s.degrees[vertex] > s.step.core; }

// A degree never ends below the core number: a decrement that came too late is taken back.
KW_FUNCTION bool remove_arc(struct State s, struct Arc arc) {
  if (load_cached(&s.degrees[arc.neighbour]) <= s.step.core) return false;
  const uint before = atomic_add(&s.degrees[arc.neighbour], ~0U);
  if (before <= s.step.core) atomic_add(&s.degrees[arc.neighbour], 1U);
  return before == s.step.core + 1;
}
