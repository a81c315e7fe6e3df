#pragma once

#include <span>

#include "graph/algorithms/algorithms.hpp"

namespace kernwell::graph {

// One algorithm's program, and a job that runs all its kernels.
struct AlgorithmCheck {
  const char* name;
  const RuleProgram& (*program)();
  std::vector<double> (*results)(DeviceGraph& graph);
};

std::span<const AlgorithmCheck> algorithm_checks();

// See known_answer.hpp. Throws DeviceError also if the device lacks what the program needs.
void check_algorithm(const Device& device, const RuleProgram& program, AdvanceMode mode,
                     const Monitor& monitor);

}  // namespace kernwell::graph
