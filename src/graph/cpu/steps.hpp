#pragma once

#include <memory>

#include "graph/fixed_point.hpp"
#include "graph/part_steps.hpp"

namespace kernwell::graph {

// The steps on the calling thread's oneTBB arena. `graph` must outlive them, and have a vertex.
template <class Weight>
std::unique_ptr<PartSteps<Weight>> make_cpu_steps(const FixedGraph<Weight>& graph);

}  // namespace kernwell::graph
