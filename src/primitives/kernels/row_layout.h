// What the host and the kernels share about a schedule of rows; compiles as C++ and as a kernel.
//
// A row of class c gets a team of 2^c work-items, each with up to ARCS_PER_ITEM of its arcs. A row
// too long for one group is a hub, and is cut into chunks that get a group each. A schedule sets
// ARCS_PER_ITEM, and which classes there are.

enum {
  SLOTS_PER_ARC = 2,     // So that a hash table is at most half full.
  MAX_ROW_CLASSES = 12,  // Teams of 1 to 1024, and hubs.
  MAX_ROUNDS = 32,
  ROWS_PER_SORTING_ITEM = 8,
};

struct RowTask {
  uint row;
  uint chunk;
};

// The rows that a plan covers: `count` entries of a ring buffer from `first` on or, without one,
// the rows below `count`.
struct RowChoice {
  uint first;
  uint count;
  uint mask;  // The ring's size is a power of two, and this is one less.
  uint keeps_empty_rows;
};

// Where each class begins, among one launch's groups and in the list of tasks.
struct RowBins {
  uint first_group[MAX_ROW_CLASSES + 1];  // NOLINT(*-avoid-c-arrays): OpenCL C has no others.
  uint first_task[MAX_ROW_CLASSES + 1];   // NOLINT(*-avoid-c-arrays)
};
