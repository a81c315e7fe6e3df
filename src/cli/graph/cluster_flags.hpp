#pragma once

#include <kernwell/communities.hpp>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/graph/graph_input.hpp"
#include "graph/community/multilevel.hpp"

namespace kernwell::cli {

enum class Validation { none, last, each };

// The parsed flags of `louvain` and `leiden`.
struct ClusterFlags {
  graph::Method method = graph::Method::louvain;
  GraphInput input;
  std::string output;
  std::string summary_file;
  std::string plot_file;
  std::string json_file;
  OutputFlags report;
  DeviceRequest device;
  ClusterOptions options;
  std::vector<double> resolutions{1};
  std::string initial;
  std::string initial_column;

  unsigned runs = 1;
  Validation validation = Validation::none;
  bool pass_stats = false;
  bool iteration_stats = false;
  bool uses_gunrock_flags = false;  // A Gunrock input type or option was given.
  bool has_advance_mode = false;
  std::vector<std::string> ignored_flags;  // Flags that were given but have no effect.
};

// Calls `run` with the flags once they are parsed.
void add_cluster_command(CLI::App& command, graph::Method method, void (*run)(ClusterFlags));

void add_objective(CLI::App& command, Objective& objective);

}  // namespace kernwell::cli
