#pragma once

#include "graph/io/edge_block.hpp"
#include "graph/louvain_steps.hpp"
#include "primitives/ranks.hpp"

namespace kernwell::graph {

// Gives each rank a range of vertices, and replaces its blocks by all edges that touch those.
VertexRange edges_to_owners(std::vector<EdgeBlock>& blocks, std::uint32_t vertices,
                            const primitives::Ranks& ranks);

}  // namespace kernwell::graph
