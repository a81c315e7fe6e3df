// The rules of connected components; compiles as C++, CUDA and OpenCL C. A vertex's parent is
// always lower than itself, so the root of a finished tree is its lowest vertex.

enum { EARLY_ARCS = 2 };

struct Step {
  uint vertices;
  uint skipped_root;
};

struct State {
  __global const Offset* offsets;
  __global const uint* targets;
  __global uint* parents;
  __global uint* roots;
  struct Step step;
};

// Halves the path on the way. Any ancestor is a valid parent, so racing writes do no harm.
KW_FUNCTION uint root_of(struct State s, uint vertex) {
  uint parent = load_cached(&s.parents[vertex]);
  while (parent != vertex) {
    const uint next = load_cached(&s.parents[parent]);
    if (next == parent) return parent;
    store_relaxed(&s.parents[vertex], next);
    vertex = next;
    parent = load_cached(&s.parents[vertex]);
  }
  return vertex;
}

// A root that was read from a cache may be one no longer; then the atomic gives its parent.
KW_FUNCTION void unite(struct State s, uint a, uint b) {
  a = root_of(s, a);
  b = root_of(s, b);
  while (a != b) {
    const uint higher = a > b ? a : b;
    a = a > b ? b : a;
    b = atomic_cmpxchg(&s.parents[higher], higher, a);
    if (b == higher) return;
    b = root_of(s, b);
  }
}

// Rows ascend, so a vertex can often take its first neighbour as its parent without an atomic.
KW_FUNCTION void plant(struct State s, uint vertex) {
  const Offset first = s.offsets[vertex];
  s.parents[vertex] =
      first != s.offsets[vertex + 1] && s.targets[first] < vertex ? s.targets[first] : vertex;
}

KW_FUNCTION void link_early_arcs(struct State s, uint vertex) {
  const Offset first = s.offsets[vertex];
  const Offset length = s.offsets[vertex + 1] - first;
  for (uint i = 0; i < EARLY_ARCS && i < length; ++i) {
    if (i != 0 || s.targets[first] > vertex) unite(s, vertex, s.targets[first + i]);
  }
}

KW_FUNCTION void sample_root(struct State s, uint i) {
  s.roots[i] = root_of(s, (uint)((ulong)(i * 0x9E3779B9U) * s.step.vertices >> 32));
}

KW_FUNCTION bool has_late_arcs(struct State s, uint vertex) {
  return s.offsets[vertex + 1] - s.offsets[vertex] > EARLY_ARCS &&
         root_of(s, vertex) != s.step.skipped_root;
}

KW_FUNCTION bool link(struct State s, struct Arc arc) {
  unite(s, arc.vertex, arc.neighbour);
  return false;
}

KW_FUNCTION void find_root(struct State s, uint vertex) { s.roots[vertex] = root_of(s, vertex); }
