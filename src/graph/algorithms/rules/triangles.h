// The rules of counting triangles; compiles as C++, CUDA and OpenCL C.

struct Step {
  uint unused;  // C has no empty structs.
};

struct State {
  __global const Offset* offsets;
  __global const uint* targets;
  __global uint* uppers;  // At the start of each row, the neighbours that rank above its vertex.
  __global uint* upper_counts;
  __global ulong* counts;
  struct Step step;
};

KW_FUNCTION ulong rank_of(struct State s, uint vertex) {
  return (ulong)(s.offsets[vertex + 1] - s.offsets[vertex]) << 32 | vertex;
}

// Returns whether the vertex can be the lowest of a triangle.
KW_FUNCTION bool orient(struct State s, uint vertex) {
  const ulong rank = rank_of(s, vertex);
  const Offset first = s.offsets[vertex];
  const Offset end = s.offsets[vertex + 1];
  uint count = 0;
  for (Offset arc = first; arc < end; ++arc) {
    const uint neighbour = s.targets[arc];
    if (rank_of(s, neighbour) > rank) s.uppers[first + count++] = neighbour;
  }
  s.upper_counts[vertex] = count;
  return count > 1;
}

// Counts each triangle of `low`, `middle` and a vertex that is in both of these ascending lists.
KW_FUNCTION void count_common(struct State s, uint low, uint middle, __global const uint* a,
                              __global const uint* a_end, __global const uint* b,
                              __global const uint* b_end) {
  uint found = 0;
  while (a != a_end && b != b_end) {
    const uint x = *a;
    const uint y = *b;
    if (x == y) add_to_count(&s.counts[x], 1);
    found += x == y ? 1 : 0;
    a += x <= y ? 1 : 0;
    b += y <= x ? 1 : 0;
  }
  if (found == 0) return;
  add_to_count(&s.counts[low], found);
  add_to_count(&s.counts[middle], found);
}

// The row's first arcs stand for the upper neighbours.
KW_FUNCTION bool close_wedges(struct State s, struct Arc arc) {
  const Offset first = s.offsets[arc.vertex];
  const uint count = s.upper_counts[arc.vertex];
  if (arc.index - first >= count) return false;
  const uint middle = s.uppers[arc.index];
  __global const uint* others = s.uppers + s.offsets[middle];
  count_common(s, arc.vertex, middle, s.uppers + first, s.uppers + first + count, others,
               others + s.upper_counts[middle]);
  return false;
}

// Where all rows are short, the vertices' own order serves as their rank.
KW_FUNCTION void close_short_wedges(struct State s, uint vertex) {
  const Offset end = s.offsets[vertex + 1];
  for (Offset arc = s.offsets[vertex]; arc + 1 < end; ++arc) {
    const uint middle = s.targets[arc];
    if (middle <= vertex) continue;
    count_common(s, vertex, middle, s.targets + arc + 1, s.targets + end,
                 s.targets + s.offsets[middle], s.targets + s.offsets[middle + 1]);
  }
}
