// The two ways to steer the sizes of communities: ClusterOptions::min_size and target_count.
#pragma once

#include <functional>

#include "graph/community/summary.hpp"

namespace kernwell::graph {

// Changes the labels and the count, but not the quality.
void merge_small_communities(const ScaledGraph& graph, const ClusterOptions& options,
                             Communities& found);

void warn_of_small_communities(const Communities& found, const ClusterOptions& options);

// Calls `cluster` with one resolution after another. Returns the result whose count is nearest to
// the target, with the seconds of all.
Communities search_resolution(const ScaledGraph& graph, const ClusterOptions& options,
                              const std::function<Communities(double resolution)>& cluster);

}  // namespace kernwell::graph
