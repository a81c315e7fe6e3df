#include "cli/graph/gunrock_flags.hpp"

#include <algorithm>
#include <array>

#include "cli/commands.hpp"

namespace kernwell::cli {
namespace {

// These flags tune Gunrock's internals, so they are accepted and ignored.
constexpr std::array ignored_switches{"--unify-segments", "--64bit-VertexT", "--64bit-SizeT",
                                      "--64bit-ValueT"};
constexpr std::array ignored_options{"--neighborcomm-th", "--queue-factor", "--filter-mode"};

bool is_ignored(std::string_view name) {
  return std::ranges::count(ignored_switches, name) + std::ranges::count(ignored_options, name) !=
         0;
}

}  // namespace

void add_gunrock_louvain_options(CLI::App& command, ClusterFlags& flags) {
  ClusterOptions& options = flags.options;
  const auto min_gain = [&](const char* name, std::optional<double>& least, const char* help) {
    return command.add_option_function<double>(
        name, [&least](double gain) { least = gain; }, help);
  };
  for (CLI::Option* option :
       {min_gain("--pass-th", options.least_pass_gain, "The least gain of a level to go on"),
        min_gain("--iter-th", options.least_iteration_gain, "Of an iteration"),
        min_gain("--1st-th", options.least_first_pass_gain, "Of an iteration of the first level"),
        command.add_flag("--pass-stats", flags.pass_stats, "Show each level's time and quality"),
        command.add_flag("--iter-stats", flags.iteration_stats, "Show each iteration's")}) {
    option->group(gunrock_group);
  }
}

void add_gunrock_options(CLI::App& command, GraphFlags& flags, GunrockChoices& choices) {
  for (CLI::Option* option :
       {add_choice(command, "--advance-mode", flags.advance_mode,
                   {{"LB", AdvanceMode::lb},
                    {"TWC", AdvanceMode::twc},
                    {"ALL_EDGES", AdvanceMode::all_edges},
                    {"LB_LIGHT", AdvanceMode::lb},
                    {"LB_CULL", AdvanceMode::lb},
                    {"LB_LIGHT_CULL", AdvanceMode::lb}},
                   "How a GPU shares out edges; default LB"),
        command.add_flag("--quick", choices.quick, "=false checks against the serial reference"),
        add_choice(
            command, "--validation", flags.validation,
            {{"none", Validation::none}, {"last", Validation::last}, {"each", Validation::each}},
            "Which runs to check")
            ->expected(0, 1)
            ->default_str("last"),
        add_count(command, "--num-runs", flags.runs, 1U, "Repeat the run, for timing"),
        add_count(command, "--omp-threads", choices.omp_threads, 0U, "As --threads"),
        command.add_option("--jsonfile", flags.json_file, "Write the JSON document here")
            ->type_name("FILE")}) {
    option->group(gunrock_group);
  }
  // CLI11 2.4 takes --v for -v, unless it stands in a group of its own.
  command.add_option_group("")->add_flag_function(
      "--v", [&flags](std::int64_t votes) { flags.report.verbosity += votes > 0 ? 1 : 0; });
  for (const char* name : ignored_switches)
    command.add_flag(name)->description("No effect")->group(gunrock_group);
  for (const char* name : ignored_options)
    command.add_option(name)->description("No effect")->group(gunrock_group);
}

void apply_gunrock_options(const CLI::App& command, const GunrockChoices& choices,
                           GraphFlags& flags) {
  flags.uses_gunrock_flags = !flags.input.type.empty() || command.count("--v") != 0;
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() == 0 || option->get_group() != gunrock_group) continue;
    flags.uses_gunrock_flags = true;
    if (is_ignored(option->get_name())) flags.ignored_flags.push_back(option->get_name());
  }
  if (!choices.quick && command.count("--validation") == 0) flags.validation = Validation::last;
  if (flags.input.read.threads == 0) flags.input.read.threads = choices.omp_threads;
  flags.device.threads = flags.input.read.threads;
  flags.has_advance_mode = command.count("--advance-mode") != 0;
}

}  // namespace kernwell::cli
