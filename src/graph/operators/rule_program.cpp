// OpenCL C has no templates, so an operator's kernels are repeated for each use, under macros that
// name its rules.
#include "graph/operators/rule_program.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "embedded/mark_sources.hpp"
#include "embedded/operator_sources.hpp"
#include "embedded/operator_support_sources.hpp"
#include "embedded/rule_language_sources.hpp"
#include "graph/advance_mode.hpp"
#include "primitives/advance.hpp"

namespace kernwell::graph {

RuleProgram::RuleProgram(std::vector<SourceFile> rules, std::vector<const Operator*> operators,
                         std::size_t arrays, bool needs_int64_atomics)
    : rules_(std::move(rules)),
      operators_(std::move(operators)),
      arrays_(arrays),
      needs_int64_atomics_(needs_int64_atomics) {
  for (const Operator* each : operators_) {
    const std::vector<std::string> names = detail::split(each->rules, ", ");
    definitions_.push_back(
        fmt::format("#undef RULE\n#undef LAST_RULE\n#undef TALLIES\n#undef NAMED\n"
                    "#define RULE {}\n#define LAST_RULE {}\n#define TALLIES {:d}\n"
                    "#define NAMED(kernel) {}\n",
                    names.front(), names.back(), each->tallies, kernel_name("kernel##", *each)));
  }
}

std::string RuleProgram::kernel_name(std::string_view kernel, const Operator& of) const {
  return fmt::format("{}_{}_{}", kernel, detail::split(of.rules, ", ").back(),
                     std::ranges::find(operators_, &of) - operators_.begin());
}

detail::ProgramSource RuleProgram::source(ProgramOptions options, AdvanceMode mode) const {
  std::string parameters;
  std::string state;
  for (std::size_t i = 0; i < arrays_; ++i) {
    parameters += fmt::format("__global void* array_{}, ", i);
    state += fmt::format("ANY_ARRAY(array_{}), ", i);
  }
  options.defines["STATE_PARAMETERS"] = parameters + "struct Step parameters";
  options.defines["STATE"] = "{" + state + "parameters}";
  if (needs_int64_atomics_) options.defines["NEEDS_INT64_ATOMICS"] = "1";

  std::vector<SourceFile> files = embedded::rule_language_sources();
  std::ranges::copy(rules_, std::back_inserter(files));
  std::ranges::copy(embedded::operator_support_sources(), std::back_inserter(files));
  const std::vector<SourceFile> by_kind = embedded::operator_sources();
  for (std::size_t i = 0; i < operators_.size(); ++i) {
    if (operators_[i]->kind == Operator::Kind::gather) options.defines["GATHERS"] = "1";
    files.push_back({"names of rules", definitions_[i]});
    files.push_back(by_kind.at(static_cast<std::size_t>(operators_[i]->kind)));
  }
  return primitives::row_program<uint, uint>(files, schedule_for(mode), std::move(options));
}

ProgramOptions options_for(const DeviceInfo& device, ProgramOptions options) {
  if (device.type == DeviceType::simulator) options.defines["SIMULATED"] = "1";
  return options;
}

detail::ProgramSource frontier_program(ProgramOptions options, AdvanceMode mode) {
  return primitives::row_program<uint, uint>(
      {embedded::schedule_sources().front(), embedded::mark_sources().front()}, schedule_for(mode),
      std::move(options));
}

}  // namespace kernwell::graph
