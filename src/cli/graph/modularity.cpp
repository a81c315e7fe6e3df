#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/graph/cluster_flags.hpp"
#include "cli/graph/cluster_report.hpp"
#include "graph/community/quality_function.hpp"

namespace kernwell::cli {
namespace {

struct ModularityFlags {
  std::string graph;
  std::string labels;
  std::string column;
  ReadOptions read;
  ScoreOptions score;
  OutputFlags report;
};

void run(ModularityFlags flags) {
  graph::check_resolution(flags.score.resolution);
  if (flags.graph == "-" && flags.labels == "-")
    throw UsageError("the graph and the labels both need standard input");
  Console console(flags.report.quiet, flags.report.verbosity);
  flags.read.monitor = console.monitor();
  flags.score.threads = flags.read.threads;
  flags.read.keep_lengths = false;
  const GraphFile file(flags.graph, flags.read);
  const std::vector<std::uint32_t> labels = file.read_labels(flags.labels, flags.column);
  const std::uint32_t count = labels.empty() ? 0 : std::ranges::max(labels) + 1;
  const bool is_cpm = flags.score.objective == Objective::cpm;
  const double score = quality(file.csr(), labels, flags.score);
  const double modularity =
      is_cpm ? quality(file.csr(), labels, {.threads = flags.read.threads}) : score;
  console.erase_bar();

  if (flags.report.json) {
    nlohmann::ordered_json document = graph_as_json(labels.size(), file.summary());
    document.update({{"objective", is_cpm ? "cpm" : "modularity"},
                     {"resolution", flags.score.resolution},
                     {"communities", count},
                     {"modularity", modularity},
                     {"quality", score}});
    return print_json(document);
  }
  if (flags.report.quiet) return print(fmt::format("{:.6f}\n", score));
  print(graph_as_text(labels.size(), file.summary()) +
        fmt::format("communities  {}\nmodularity   {:.6f}\n", count, modularity));
  if (is_cpm) print(fmt::format("CPM quality  {:.6f}\n", score));
}

}  // namespace

void add_modularity(CLI::App& app) {
  const auto flags = std::make_shared<ModularityFlags>();
  CLI::App& command = *app.add_subcommand("modularity", "Score any partition of a graph");
  command.add_option("GRAPH", flags->graph, "As for louvain")->required();
  command.add_option("LABELS", flags->labels, "A table of vertices and their communities")
      ->required();
  command.add_option("--column", flags->column, "That of the communities, by name or number")
      ->type_name("COLUMN");
  add_objective(command, flags->score.objective);
  command.add_option("--resolution", flags->score.resolution)
      ->type_name("R")
      ->capture_default_str();
  add_reading_flags(command, flags->read);
  add_output_flags(command, flags->report);
  command.callback([flags] { run(*flags); });
}

}  // namespace kernwell::cli
