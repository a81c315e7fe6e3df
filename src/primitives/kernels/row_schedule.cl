// A counting sort of rows by round and class: a count, a prefix sum, then placement. A row's
// sub-round is its round + 1, or 0 to leave it out. With null `sub_rounds`, hubs go to the rounds
// in turn, and all other rows to the first.

#define BIN_COUNT (MAX_ROUNDS * MAX_ROW_CLASSES)

// The least class with room for the row, among those whose bit is set in `classes`.
KW_FUNCTION uint class_of(uint length, uint classes) {
  const uint least = min(32 - clz((length - 1) / ARCS_PER_ITEM), HUB_CLASS);
  const uint fitting = classes >> least << least;
  return 31 - clz(fitting & -fitting);
}

typedef struct {
  uint row;
  uint bin;
  uint tasks;  // 0 for a row that is left out or empty.
} BinnedRow;

KW_FUNCTION BinnedRow bin_row(uint turn, __global const uint* lengths,
                              __global const uchar* sub_rounds, __global const uint* ring,
                              struct RowChoice choice, uint rounds, uint classes) {
  const uint i =
      ((uint)get_group_id(0) * ROWS_PER_SORTING_ITEM + turn) * KW_GROUP_SIZE + local_id();
  BinnedRow binned;
  binned.row = ring && i < choice.count ? ring[(choice.first + i) & choice.mask] : i;
  const uint sub_round = i >= choice.count ? 0 : sub_rounds ? sub_rounds[binned.row] : 1;
  const uint length = sub_round != 0 ? max(lengths[binned.row], choice.keeps_empty_rows) : 0;
  const uint row_class = class_of(length, classes);
  const uint round_index =
      !sub_rounds && row_class == HUB_CLASS ? binned.row % rounds : sub_round - 1;
  binned.bin = round_index * MAX_ROW_CLASSES + row_class;
  binned.tasks = length != 0 ? chunks_of(length) : 0;
  return binned;
}

KW_FUNCTION void clear_bins(KW_LOCAL uint* bins) {
  for (uint bin = local_id(); bin < BIN_COUNT; bin += KW_GROUP_SIZE) bins[bin] = 0;
  group_barrier();
}

KW_KERNEL void count_row_tasks(__global const uint* lengths, __global const uchar* sub_rounds,
                               __global const uint* ring, struct RowChoice choice, uint rounds,
                               uint classes, __global uint* bin_sizes) {
  KW_SHARED uint bins[BIN_COUNT];
  clear_bins(bins);
#pragma unroll
  for (uint turn = 0; turn < ROWS_PER_SORTING_ITEM; ++turn) {
    const BinnedRow binned = bin_row(turn, lengths, sub_rounds, ring, choice, rounds, classes);
    if (binned.tasks != 0) atomic_add(&bins[binned.bin], binned.tasks);
  }
  group_barrier();
  for (uint bin = local_id(); bin < BIN_COUNT; bin += KW_GROUP_SIZE) {
    if (bins[bin] != 0) atomic_add(&bin_sizes[bin], bins[bin]);
  }
}

// Runs as one group. Leaves the sizes at zero, for the next count.
KW_KERNEL void start_row_bins(uint rounds, __global uint* bin_sizes, __global uint* bin_cursors) {
  KW_SHARED uint sizes[BIN_COUNT];
  const uint used = rounds * MAX_ROW_CLASSES;
  for (uint bin = local_id(); bin < used; bin += KW_GROUP_SIZE) {
    sizes[bin] = bin_sizes[bin];
    bin_sizes[bin] = 0;
  }
  group_barrier();
  for (uint bin = local_id(); bin < used; bin += KW_GROUP_SIZE) {
    uint start = 0;
    for (uint earlier = 0; earlier < bin; ++earlier) start += sizes[earlier];
    bin_cursors[bin] = start;
  }
}

// A hub's chunks are placed together and in order. Tasks beyond `capacity` are only counted.
KW_KERNEL void place_row_tasks(__global const uint* lengths, __global const uchar* sub_rounds,
                               __global const uint* ring, struct RowChoice choice, uint rounds,
                               uint classes, __global uint* bin_cursors, uint capacity,
                               __global struct RowTask* tasks) {
  KW_SHARED uint bins[BIN_COUNT];
  clear_bins(bins);
  BinnedRow rows[ROWS_PER_SORTING_ITEM];
  uint places[ROWS_PER_SORTING_ITEM];
#pragma unroll
  for (uint turn = 0; turn < ROWS_PER_SORTING_ITEM; ++turn) {
    rows[turn] = bin_row(turn, lengths, sub_rounds, ring, choice, rounds, classes);
    places[turn] = rows[turn].tasks != 0 ? atomic_add(&bins[rows[turn].bin], rows[turn].tasks) : 0;
  }
  group_barrier();
  for (uint bin = local_id(); bin < BIN_COUNT; bin += KW_GROUP_SIZE) {
    if (bins[bin] != 0) bins[bin] = atomic_add(&bin_cursors[bin], bins[bin]);
  }
  group_barrier();
#pragma unroll
  for (uint turn = 0; turn < ROWS_PER_SORTING_ITEM; ++turn) {
    for (uint chunk = 0; chunk < rows[turn].tasks; ++chunk) {
      const struct RowTask task = {rows[turn].row, chunk};
      const uint place = bins[rows[turn].bin] + places[turn] + chunk;
      if (place < capacity) tasks[place] = task;
    }
  }
}
