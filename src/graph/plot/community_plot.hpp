// Pictures of a clustering's result, as SVG.
#pragma once

#include <span>
#include <string>

#include "graph/community/summary.hpp"
#include "graph/io/vertex_ids.hpp"

namespace kernwell::graph {

// The graph of the largest communities, and the sizes of all if some are left out. Every rank calls
// it.
std::string plot_communities(const ScaledGraph& graph, const VertexIds& ids,
                             const Communities& found, Objective objective);

struct SweepPoint {
  double resolution;
  std::uint32_t count;
  double quality;
};

std::string plot_sweep(std::vector<SweepPoint> sweep, Objective objective);

}  // namespace kernwell::graph
