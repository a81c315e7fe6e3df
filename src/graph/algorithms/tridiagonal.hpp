#pragma once

#include <cstddef>
#include <vector>

namespace kernwell::graph {

// A symmetric tridiagonal matrix with eigenvalues from 0 to 1, and no negative entry. It uses only
// operations that IEEE 754 rounds exactly, so every machine gets the same bits.
struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;  // Entry i joins rows i and i + 1. A last one is ignored.

  // Counted from 0 for the largest, and rounded up.
  [[nodiscard]] double eigenvalue(std::size_t rank) const;
  // The unit vector for eigenvalue(0).
  [[nodiscard]] std::vector<double> leading_eigenvector() const;
};

}  // namespace kernwell::graph
