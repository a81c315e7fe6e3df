#pragma once

#include <kernwell/communities.hpp>
#include <span>
#include <vector>

#include "graph/fixed_point.hpp"

namespace kernwell::graph {

// A checked graph, or this rank's rows of one. The functions that take it run on the caller's
// threads, sum in fixed point, and give every rank the whole result.
struct ScaledGraph {
  CsrGraph csr;
  WeightScale scale;
  mpi::Communicator ranks{};
  std::span<const std::uint64_t> directed_strengths{};  // See directed.hpp.
  std::shared_ptr<const void> storage{};  // What these point into, if not the caller's graph.

  [[nodiscard]] std::uint64_t units_of(std::uint64_t arc) const {
    return csr.weights.empty() ? 1 : to_units(csr.weights[arc], scale.exponent);
  }
  [[nodiscard]] double weight_of(std::uint64_t units) const {
    return std::ldexp(static_cast<double>(units), -scale.exponent);
  }
};

// Describes the communities whose labels are below `count`, and skips the others.
std::vector<CommunitySummary> summarise_first(const ScaledGraph& graph,
                                              std::span<const std::uint32_t> labels,
                                              std::uint32_t count);

// The weights between those communities, as a dense matrix. For a small `count`.
std::vector<double> links_among_first(const ScaledGraph& graph,
                                      std::span<const std::uint32_t> labels, std::uint32_t count);

}  // namespace kernwell::graph
