#pragma once

#include <cstdint>
#include <kernwell/communities.hpp>
#include <vector>

#include "graph/community/backend.hpp"
#include "graph/fixed_point.hpp"
#include "mpi/communicator.hpp"

namespace kernwell::graph {

// Modularity or CPM, in the units of a graph's fixed-point weights.
class QualityFunction {
 public:
  // Throws UsageError for a resolution that is out of range.
  QualityFunction(const WeightScale& scale, Objective objective, double resolution);

  // What a pair of vertices in one community costs for each unit of the product of their strengths.
  [[nodiscard]] float scaled_resolution() const;
  [[nodiscard]] double quality(const CommunityStats& stats) const;

 private:
  WeightScale scale_;
  Objective objective_;
  double resolution_;
};

// Numbers the communities that have these sizes, by descending size and then by index.
std::vector<std::uint32_t> numbers_by_size(const std::vector<std::uint32_t>& sizes);

constexpr double max_resolution = 1e12;
void check_resolution(double resolution);
// Throws UsageError unless there is a label for each vertex, and each is below their count.
void check_labels(std::span<const std::uint32_t> labels, std::size_t vertices);

// As kernwell::quality(), where each rank has some rows.
double distributed_quality(const CsrGraph& graph, std::span<const std::uint32_t> labels,
                           const ScoreOptions& options, const mpi::Communicator& ranks);

}  // namespace kernwell::graph
