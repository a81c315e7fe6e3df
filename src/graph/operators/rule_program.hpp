#pragma once

#include <cstddef>
#include <kernwell/graph.hpp>
#include <string>
#include <vector>

#include "graph/operators/operator.hpp"
#include "runtime/program/program_source.hpp"

namespace kernwell::graph {

// An algorithm's rule header with its operators, from which a device's kernels are made.
class RuleProgram {
 public:
  // A State is a struct of pointers to arrays, and then a `struct Step step` of plain values.
  template <class State>
  static RuleProgram of(std::vector<SourceFile> rules, std::vector<const Operator*> operators,
                        bool needs_int64_atomics = false) {
    return {std::move(rules), std::move(operators), offsetof(State, step) / sizeof(void*),
            needs_int64_atomics};
  }

  // The result points into this object.
  [[nodiscard]] detail::ProgramSource source(ProgramOptions options, AdvanceMode mode) const;
  [[nodiscard]] std::string kernel_name(std::string_view kernel, const Operator& of) const;
  [[nodiscard]] bool needs_int64_atomics() const { return needs_int64_atomics_; }

 private:
  RuleProgram(std::vector<SourceFile> rules, std::vector<const Operator*> operators,
              std::size_t arrays, bool needs_int64_atomics);

  std::vector<SourceFile> rules_;
  std::vector<const Operator*> operators_;
  std::vector<std::string> definitions_;  // What comes before each operator's kernels.
  std::size_t arrays_;
  bool needs_int64_atomics_;
};

// Adds what the rule language must know of a device.
ProgramOptions options_for(const DeviceInfo& device, ProgramOptions options);

// The kernels that all algorithms share: the schedule's, and the frontier's bitmap.
detail::ProgramSource frontier_program(ProgramOptions options, AdvanceMode mode);

}  // namespace kernwell::graph
