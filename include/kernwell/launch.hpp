#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>

namespace kernwell {

/// A size in one, two or three dimensions. Dimension 0 comes first, as for get_global_id.
struct Extent {
  Extent() = default;
  /// Always in braces, so that Grid{width, height} cannot pass for a count and its group.
  Extent(std::initializer_list<std::size_t> given)
      : dimensions(static_cast<unsigned>(given.size())) {
    std::copy_n(given.begin(), std::min(given.size(), sizes.size()), sizes.begin());
  }

  unsigned dimensions = 0;
  std::array<std::size_t, 3> sizes{1, 1, 1};
};

/// Exactly these work-items, as in OpenCL's NDRange: Grid{{width, height}, {16, 16}}. `group` must
/// divide them in each dimension. Without one, Kernwell picks a shape that does.
struct Grid {
  Extent work_items;
  Extent group{};
};

/// The argument for a __local pointer: so many bytes for each group.
struct LocalMemory {
  std::size_t bytes = 0;

  template <class T>
  [[nodiscard]] static LocalMemory of(std::size_t count) {
    return {count * sizeof(T)};
  }
};

}  // namespace kernwell
