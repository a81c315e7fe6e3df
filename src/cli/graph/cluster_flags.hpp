#pragma once

#include <kernwell/communities.hpp>
#include <string>
#include <vector>

#include "cli/graph/graph_flags.hpp"
#include "graph/community/multilevel.hpp"

namespace kernwell::cli {

// The parsed flags of `louvain` and `leiden`.
struct ClusterFlags : GraphFlags {
  graph::Method method = graph::Method::louvain;
  std::string summary_file;
  std::string plot_file;
  ClusterOptions options;
  std::vector<double> resolutions{1};
  std::string initial;
  std::string initial_column;
  bool pass_stats = false;
  bool iteration_stats = false;
};

// Calls `run` with the flags once they are parsed.
void add_cluster_command(CLI::App& command, graph::Method method, void (*run)(ClusterFlags));

void add_objective(CLI::App& command, Objective& objective);

}  // namespace kernwell::cli
