// What rules, kernels and the host share; compiles as C++, CUDA and OpenCL C.

#define NO_VERTEX 0xFFFFFFFFU

// An arc of `vertex`'s row, as a rule sees it.
struct Arc {
  uint vertex;
  uint neighbour;
  uint depth;    // Of the frontier or level that `vertex` is in.
  Offset index;  // Among all arcs of the rows, for arrays that have an entry for each.
};

// What a rule returns for each vertex, and an operator for all of them together. The sums wrap.
struct Tally {
  ulong sum;
  ulong second_sum;
  uint most;  // Only from compute.
};

// Where a frontier's vertices are in its ring buffer, and how long their rows are.
struct Slice {
  uint first;
  uint count;
  uint depth;
  uint longest;
  ulong arcs;
};

// A frontier that a traversal has passed. It ends where the next one begins.
struct Level {
  uint first;
  uint longest;
};

enum {
  MOST_ARCS_OF_ITEM = 16,  // Without a schedule, no work-item walks more arcs of a row than this.
  VERTICES_PER_ITEM = 4,   // In filter, pull and compute.
  TALLY_SLOTS = 32,        // Groups spread their atomics over so many tallies,
  TALLY_STRIDE = 6,        // which lie this far apart, on cache lines of their own.
};

// Whether `items` work-items can expand a frontier without a schedule.
KW_FUNCTION bool is_small(struct Slice frontier, uint items) {
  return frontier.count <= items &&
         (ulong)frontier.count * frontier.longest <= (ulong)items * (MOST_ARCS_OF_ITEM / 2);
}

KW_FUNCTION struct Tally tally_of(ulong sum, ulong second_sum, uint most) {
  const struct Tally tally = {sum, second_sum, most};
  return tally;
}

KW_FUNCTION struct Tally joined(struct Tally a, struct Tally b) {
  return tally_of(a.sum + b.sum, a.second_sum + b.second_sum, a.most > b.most ? a.most : b.most);
}
