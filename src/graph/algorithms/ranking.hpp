// What PageRank and HITS share on the host.
#pragma once

#include "graph/algorithms/algorithms.hpp"

namespace kernwell::graph {

// A number from 0 to 1 as a fraction of 2^64, which stops just short of 1.
inline ulong to_fraction(double value) {
  return value < 1 ? static_cast<ulong>(value * 0x1p64) : ~ulong{0};
}

// fraction(source, index of the arc in out()) for each arc of `rows`, which are out() or in().
Array<ulong> arc_fractions(DeviceGraph& graph, const CsrGraph& rows, bool are_incoming,
                           const std::function<double(uint source, Offset arc)>& fraction);

// Scales fixed-point scores so that they add up to 1. Rounding can leave a 0 negative; it is 0
// again.
std::vector<double> as_distribution(DeviceGraph& graph, const Array<std::int64_t>& scores);

void check_convergence(const Convergence& convergence);

// Throws NotConverged, or only warns if the limit on the iterations was the user's.
void report_no_convergence(std::string_view algorithm, const Convergence& convergence,
                           unsigned iterations, const Monitor& monitor);

}  // namespace kernwell::graph
