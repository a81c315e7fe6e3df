// The rules of breadth-first search; compiles as C++, CUDA and OpenCL C.

struct Step {
  uint source;
};

struct State {
  __global uint* hops;
  __global uint* parents;
  struct Step step;
};

KW_FUNCTION void reset(struct State s, uint vertex) {
  s.hops[vertex] = vertex == s.step.source ? 0 : NO_VERTEX;
  if (s.parents != NO_ARRAY) s.parents[vertex] = vertex == s.step.source ? vertex : NO_VERTEX;
}

KW_FUNCTION bool reach(struct State s, struct Arc arc) { return claim_hops(s.hops, arc); }
KW_FUNCTION bool is_unreached(struct State s, uint vertex) { return s.hops[vertex] == NO_VERTEX; }
KW_FUNCTION void enter(struct State s, uint vertex, uint depth) { s.hops[vertex] = depth + 1; }

KW_FUNCTION bool is_reached(struct State s, uint vertex) { return s.hops[vertex] != NO_VERTEX; }

KW_FUNCTION bool offer_parent(struct State s, struct Arc arc) {
  if (s.hops[arc.neighbour] == s.hops[arc.vertex] + 1)
    atomic_min(&s.parents[arc.neighbour], arc.vertex);
  return false;
}
