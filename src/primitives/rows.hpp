#pragma once

#include <cstdint>
#include <kernwell/runtime.hpp>

namespace kernwell::primitives {

// Sparse rows on a device. Unlike CSR's, they may have gaps between them, so they can shrink in
// place. At most 2^31 - 1 rows; empty `weights` mean 1.
template <class Offset, class Weight>
struct Rows {
  Buffer<Offset> starts;
  Buffer<std::uint32_t> lengths;
  Buffer<std::uint32_t> targets;
  Buffer<Weight> weights;

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(lengths.size()); }
};

}  // namespace kernwell::primitives
