#pragma once

#include "cli/graph/cluster_flags.hpp"

// Gunrock's flags, so that its users' scripts run unchanged.
namespace kernwell::cli {

struct GunrockChoices {
  bool quick = true;
  unsigned omp_threads = 0;
};

// Those of all its programs, and those that its `louvain` adds.
void add_gunrock_options(CLI::App& command, GraphFlags& flags, GunrockChoices& choices);
void add_gunrock_louvain_options(CLI::App& command, ClusterFlags& flags);
// Call after parsing.
void apply_gunrock_options(const CLI::App& command, const GunrockChoices& choices,
                           GraphFlags& flags);

}  // namespace kernwell::cli
