#include "cli/graph/cluster_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/graph/gunrock_flags.hpp"
#include "cli/graph/output_files.hpp"
#include "graph/community/directed.hpp"
#include "graph/community/quality_function.hpp"

namespace kernwell::cli {
namespace {

void add_leiden_iterations(CLI::App& command, unsigned& iterations) {
  const auto parse = [&iterations](const std::string& text) {
    const auto count = text == "stable" || text == "-1" ? 0 : detail::parse_unsigned(text);
    if (!count || *count > UINT32_MAX)
      throw UsageError("--iterations takes a whole number, or stable");
    iterations = static_cast<unsigned>(*count);
  };
  command
      .add_option_function<std::string>(
          "--iterations", parse,
          "How often to run, each time from the last result; by default, until stable")
      ->type_name("N");
}

void add_own_options(CLI::App& command, ClusterFlags& flags) {
  ClusterOptions& options = flags.options;
  command
      .add_option("-o,--output", flags.output,
                  "Write the labels here, as TSV, .csv, .graphml or .gexf; - is standard output")
      ->type_name("FILE");
  command
      .add_option("--summary", flags.summary_file, "Write a row for each community, as TSV or .csv")
      ->type_name("FILE");
  command.add_option("--plot", flags.plot_file, "Draw the communities, or a sweep, as .svg")
      ->type_name("FILE");
  add_device_choice(command, flags.device);
  add_objective(command, options.objective);
  command
      .add_option("--resolution", flags.resolutions,
                  "Higher gives smaller communities; a comma list is a sweep")
      ->type_name("R")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("1");
  add_count(command, "--communities", options.target_count, 1U,
            "Search for a resolution that gives about this many")
      ->excludes("--resolution");
  add_count(command, "--min-size", options.min_size, 1U,
            "Merge smaller communities into their best neighbours");
  add_count(command, "--seed", options.seed, std::uint64_t{0}, "Another seed gives another result")
      ->capture_default_str();
  if (flags.method == graph::Method::leiden)
    add_leiden_iterations(command, options.leiden_iterations);
  add_count(command, "--max-passes", options.max_passes, 1U, "The most levels")
      ->capture_default_str();
  add_count(command, "--max-iters", options.max_iterations, 1U, "The most iterations a level")
      ->capture_default_str();
  CLI::Option* initial =
      command.add_option("--initial", flags.initial, "Start from these labels")->type_name("FILE");
  command.add_option("--column", flags.initial_column, "Their column, by name or number")
      ->type_name("COLUMN")
      ->needs(initial);
  command.add_flag("--hierarchy", options.hierarchy, "Write a column for each level");
}

void settle(const CLI::App& command, ClusterFlags& flags) {
  flags.input.resolve(command);
  flags.input.read.keep_lengths = flags.input.stores_binary_copy;
  if (flags.input.read.direction == ReadOptions::Direction::directed)
    graph::refuse_directed_cpm(flags.options.objective);
  refuse_empty_names(command, {"-o", "--summary", "--plot"});
  for (const double resolution : flags.resolutions) {
    graph::check_resolution(resolution);
    if (std::ranges::count(flags.resolutions, resolution) > 1)
      throw UsageError(fmt::format("--resolution lists {} twice", resolution));
  }
  if (flags.resolutions.empty()) throw UsageError("--resolution needs a number");
}

}  // namespace

void add_objective(CLI::App& command, Objective& objective) {
  add_choice(command, "--objective", objective,
             {{"modularity", Objective::modularity}, {"cpm", Objective::cpm}},
             "Modularity (default), or the constant Potts model");
}

void add_cluster_command(CLI::App& command, graph::Method method, void (*run)(ClusterFlags)) {
  const auto flags = std::make_shared<ClusterFlags>();
  const auto choices = std::make_shared<GunrockChoices>();
  flags->method = method;
  add_own_options(command, *flags);
  add_graph_input(command, flags->input);
  add_output_flags(command, flags->report);
  add_gunrock_louvain_options(command, *flags);
  add_gunrock_options(command, *flags, *choices);
  command.callback([&command, flags, choices, run] {
    settle(command, *flags);
    apply_gunrock_options(command, *choices, *flags);
    flags->options.advance_mode = flags->advance_mode;
    flags->options.statistics = flags->pass_stats || flags->iteration_stats;
    if (flags->input.denies_undirected && command.count("--directed") == 0)
      flags->ignored_flags.emplace_back("--undirected=false");
    run(*flags);
  });
}

}  // namespace kernwell::cli
