#pragma once

#include <cstdint>
#include <span>

#include "runtime/host_array.hpp"

namespace kernwell::graph {

// The edges of one block of text.
struct EdgeBlock {
  std::size_t count = 0;
  // Two for each edge: the file's own numbers, or tickets from a NameTable; later, vertex indices.
  detail::HostArray<std::uint32_t> room_for_ends;
  bool has_tickets = false;
  detail::HostArray<double> weights;  // Empty if the file has none.

  [[nodiscard]] std::span<std::uint32_t> ends() { return {room_for_ends.data(), 2 * count}; }
};

}  // namespace kernwell::graph
