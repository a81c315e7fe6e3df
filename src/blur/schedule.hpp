#pragma once

#include <vector>

#include "blur/cut.hpp"
#include "blur/plan.hpp"

namespace kernwell::blur {

// Where an array lies in its memory, in samples.
struct Placement {
  std::size_t first = 0;
  std::size_t row_stride = 0;  // Of the first of three axes, or 0 if the array is packed.
};

// Which part of a filter's result is wanted, and where the arrays lie.
struct Window {
  Range rows;  // Along the first axis. The result holds only these.
  Placement source{};
  Placement result{};
};

// The arrays that launches read and write. Further scratch arrays follow the last.
enum : std::size_t { source_array, result_array, partial_array, scratch_array };

struct Launch {
  const Pass* pass;
  std::size_t from;
  std::size_t to;
  TileRegion region;
};

// A plan's passes, cut into slabs so that the sums between two passes need little memory.
struct Schedule {
  std::vector<Launch> launches;
  std::vector<std::size_t> sums;  // How many each array holds; 0 for the source and the result.
};

// Small slabs suit a CPU's caches, and large ones keep a GPU busy. Neither exceeds a quarter of a
// large array, unless one step along a filtered axis does. Halves save a GPU some launches.
enum class Slabs { small, large, halves };

Schedule schedule(const Plan& plan, const Window& window, Slabs slabs);

}  // namespace kernwell::blur
