#pragma once

#include "graph/community/multilevel.hpp"

namespace kernwell::graph {

// The known-answer job (runtime/known_answer.hpp) for clustering with these types and options.
template <class Offset, class Weight>
void check_device(const Device& device, Method method, const ClusterOptions& options);

}  // namespace kernwell::graph
