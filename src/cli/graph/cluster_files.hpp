// The files that `louvain` and `leiden` write.
#pragma once

#include "cli/graph/cluster_flags.hpp"
#include "cli/graph/cluster_report.hpp"
#include "graph/community/summary.hpp"

namespace kernwell::cli {

// Checks the names before any work. Returns whether a file goes to standard output.
bool check_outputs(const ClusterFlags& flags);

// Every rank calls this, and the first one writes.
void write_summary_and_plot(const ClusterFlags& flags, const graph::ScaledGraph& graph,
                            const graph::VertexIds& ids,
                            const std::vector<ClusterReport::Result>& results);

void write_labels(const ClusterFlags& flags, const graph::LoadedGraph& loaded,
                  const std::vector<ClusterReport::Result>& results);

}  // namespace kernwell::cli
