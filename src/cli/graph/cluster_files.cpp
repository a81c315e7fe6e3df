#include "cli/graph/cluster_files.hpp"

#include <fmt/format.h>

#include "cli/graph/output_files.hpp"
#include "cli/job/job.hpp"
#include "graph/io/summary_table.hpp"
#include "graph/plot/community_plot.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

using Results = std::vector<ClusterReport::Result>;

void check_formats(const ClusterFlags& flags) {
  if (names_xml(flags.output) && !comm_world().is_alone())
    throw UsageError(
        "no rank has the whole graph to write as XML; write the labels as .tsv or .csv");
  if (!detail::is_one_of(suffix_of(flags.plot_file), {"", ".svg"}))
    throw UsageError("--plot draws only SVG; end the name in .svg");
  if (names_xml(flags.summary_file) ||
      detail::is_one_of(suffix_of(flags.summary_file),
                        {".json", ".xlsx", ".xls", ".parquet", ".svg", ".html"}) ||
      graph::has_compression_suffix(flags.summary_file))
    throw UsageError("--summary writes a table of plain text; end the name in .tsv or .csv");
}

template <class Write>
void write_file(const std::string& path, const Write& write) {
  if (!comm_world().is_root()) return;
  io::OutputFile output(path);
  write(output.stream());
  output.commit();
}

std::string plot_of(const ClusterFlags& flags, const graph::ScaledGraph& graph,
                    const graph::VertexIds& ids, const Results& results) {
  if (results.size() == 1)
    return graph::plot_communities(graph, ids, results.front().found, flags.options.objective);
  std::vector<graph::SweepPoint> sweep;
  for (const ClusterReport::Result& result : results)
    sweep.push_back({result.found.resolution, result.found.count, result.found.quality});
  return graph::plot_sweep(std::move(sweep), flags.options.objective);
}

}  // namespace

bool check_outputs(const ClusterFlags& flags) {
  check_formats(flags);
  if (flags.initial == "-" && flags.input.file == "-")
    throw UsageError("the graph and --initial both need standard input");
  // Labels may replace labels.
  for (const std::string& path : {flags.summary_file, flags.plot_file, flags.json_file}) {
    if (!path.empty()) io::protect_input(flags.initial, path);
  }
  return check_output_files(flags,
                            {{"--summary", flags.summary_file}, {"--plot", flags.plot_file}});
}

void write_summary_and_plot(const ClusterFlags& flags, const graph::ScaledGraph& graph,
                            const graph::VertexIds& ids, const Results& results) {
  if (!flags.summary_file.empty()) {
    std::vector<graph::SummaryAtResolution> summaries;
    for (const ClusterReport::Result& result : results)
      summaries.push_back({result.found.resolution,
                           graph::summarise_first(graph, result.found.labels, result.found.count)});
    write_file(flags.summary_file, [&](std::ostream& out) {
      graph::write_summaries(out, ids, summaries, separator_for(flags.summary_file));
    });
  }
  if (flags.plot_file.empty()) return;
  const std::string picture = plot_of(flags, graph, ids, results);
  write_file(flags.plot_file, [&](std::ostream& out) { out << picture; });
}

void write_labels(const ClusterFlags& flags, const graph::LoadedGraph& loaded,
                  const Results& results) {
  if (flags.output.empty()) return;
  std::vector<graph::VertexColumn> columns;
  for (const ClusterReport::Result& result : results) {
    const std::string suffix =
        results.size() > 1 ? fmt::format("_{}", result.found.resolution) : "";
    unsigned level = 0;
    for (const auto& labels : result.found.finer_levels)
      columns.emplace_back(fmt::format("level_{}{}", ++level, suffix), labels);
    columns.emplace_back("community" + suffix, result.found.labels);
  }
  write_columns(flags, loaded, columns, flags.options.monitor);
}

}  // namespace kernwell::cli
