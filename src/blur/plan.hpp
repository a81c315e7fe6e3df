#pragma once

#include <vector>

#include "blur/options.hpp"
#include "blur/pass.hpp"

namespace kernwell::blur {

// What a result's sample needs of the source along one axis.
struct Reach {
  std::size_t radius = 0;
  bool wraps = false;      // Some term has Border::wrap.
  bool has_edges = false;  // Some term has another border.
};

// A filter as a sum of terms, each a separable convolution in one or more passes.
struct Plan {
  Plan(const FilterOptions& options, Arrays given);

  // Estimates the time on one core.
  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] std::size_t sum_bytes() const { return in_doubles ? 8 : 4; }

  Arrays arrays;
  bool in_doubles = false;
  std::vector<std::vector<Pass>> terms;
  std::vector<Reach> reaches;  // For each axis.
};

}  // namespace kernwell::blur
