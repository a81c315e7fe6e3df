#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace kernwell::graph {

// Walks over the arcs of the CSR rows [first, last) in batches that ignore the rows' ends, so that
// loops over them vectorise however short the rows are. Calls visit(first arc, count, values),
// where values[i] is value_of(the row of arc i).
template <class ValueOf, class Visit>
void each_arc_batch(const std::uint64_t* offsets, std::size_t first, std::size_t last,
                    const ValueOf& value_of, const Visit& visit) {
  constexpr std::size_t batch = 1024;
  constexpr std::size_t stride = 16;
  std::array<std::uint32_t, batch + stride> values;
  std::size_t row = first;
  for (std::uint64_t start = offsets[first]; start < offsets[last]; start += batch) {
    const std::uint64_t end = std::min(start + batch, offsets[last]);
    for (std::uint64_t arc = start; arc < end; row += offsets[row + 1] <= end ? 1 : 0) {
      const std::uint64_t row_end = std::min(offsets[row + 1], end);
      const std::uint32_t value = value_of(row);
      // Whole strides, whose excess the next row overwrites.
      do {
        std::fill_n(values.data() + (arc - start), stride, value);
      } while ((arc += stride) < row_end);
      arc = row_end;
    }
    visit(start, static_cast<std::size_t>(end - start), values.data());
  }
}

}  // namespace kernwell::graph
