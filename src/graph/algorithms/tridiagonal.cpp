#include "graph/algorithms/tridiagonal.hpp"

#include <algorithm>
#include <cmath>

namespace kernwell::graph {
namespace {

// The pivots of shift * I - matrix. As many are negative as eigenvalues lie above the shift.
std::vector<double> pivots_at(const Tridiagonal& matrix, double shift) {
  std::vector<double> pivots(matrix.diagonal.size());
  for (std::size_t i = 0; i < pivots.size(); ++i) {
    const double eliminated =
        i != 0 ? matrix.beside[i - 1] * matrix.beside[i - 1] / pivots[i - 1] : 0;
    pivots[i] = shift - matrix.diagonal[i] - eliminated;
    if (pivots[i] == 0) pivots[i] = -0x1p-500;
  }
  return pivots;
}

}  // namespace

// By bisection.
double Tridiagonal::eigenvalue(std::size_t rank) const {
  double low = 0;
  double high = 1;
  while (high - low > 0x1p-52 * high && high > 0x1p-200) {
    const double middle = (low + high) / 2;
    const auto above =
        std::ranges::count_if(pivots_at(*this, middle), [](double x) { return x < 0; });
    (static_cast<std::size_t>(above) > rank ? low : high) = middle;
  }
  return high;
}

// By inverse iteration. Just above the eigenvalue all pivots are positive, so nothing cancels.
std::vector<double> Tridiagonal::leading_eigenvector() const {
  const std::vector<double> pivots = pivots_at(*this, eigenvalue(0));
  std::vector<double> vector(diagonal.size());
  vector.front() = 1;
  for (int iteration = 0; iteration < 3; ++iteration) {
    for (std::size_t i = 1; i < vector.size(); ++i)
      vector[i] += beside[i - 1] * vector[i - 1] / pivots[i - 1];
    double squares = 0;
    for (std::size_t i = vector.size(); i-- != 0;) {
      vector[i] = (vector[i] + (i + 1 < vector.size() ? beside[i] * vector[i + 1] : 0)) / pivots[i];
      squares += vector[i] * vector[i];
    }
    for (double& entry : vector) entry /= std::sqrt(squares);
  }
  return vector;
}

}  // namespace kernwell::graph
