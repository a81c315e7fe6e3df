#pragma once

#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/graph/graph_input.hpp"

namespace kernwell::cli {

enum class Validation { none, last, each };

// The parsed flags that all subcommands share which run an algorithm on a graph.
struct GraphFlags {
  GraphInput input;
  std::string output;
  std::string json_file;
  OutputFlags report;
  DeviceRequest device;

  unsigned runs = 1;
  Validation validation = Validation::none;
  bool uses_gunrock_flags = false;  // A Gunrock input type or option was given.
  AdvanceMode advance_mode = AdvanceMode::lb;
  bool has_advance_mode = false;
  std::vector<std::string> ignored_flags;  // Flags that were given but have no effect.

  // Whether the result of a run is to be checked. Runs count from 1.
  [[nodiscard]] bool validates(unsigned run) const {
    return validation == Validation::each || (validation == Validation::last && run == runs);
  }
};

}  // namespace kernwell::cli
