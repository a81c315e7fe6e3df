// What every breadth-first search shares; compiles as C++, CUDA and OpenCL C.

// The atomic decides which arc reaches a vertex first; the read before it saves most atomics.
KW_FUNCTION bool claim_hops(__global uint* hops, struct Arc arc) {
  return load_cached(&hops[arc.neighbour]) == NO_VERTEX &&
         atomic_cmpxchg(&hops[arc.neighbour], NO_VERTEX, arc.depth + 1) == NO_VERTEX;
}
