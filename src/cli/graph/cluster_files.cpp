#include "cli/graph/cluster_files.hpp"

#include <fmt/format.h>

#include <map>

#include "cli/job/job.hpp"
#include "graph/io/summary_table.hpp"
#include "graph/io/xml/xml_graph.hpp"
#include "graph/plot/community_plot.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

using Results = std::vector<ClusterReport::Result>;

std::string suffix_of(const std::string& path) {
  return detail::lower_case(std::filesystem::path(path).extension().string());
}

bool names_xml(const std::string& path) {
  return detail::is_one_of(suffix_of(path), {".graphml", ".gexf"});
}

char separator_for(const std::string& path) { return suffix_of(path) == ".csv" ? ',' : '\t'; }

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
  std::string_view on_standard_output = flags.report.json ? "--json" : "";
  std::map<std::filesystem::path, const char*> named;
  for (const auto& [flag, path] : {std::pair("-o", flags.output),
                                   {"--summary", flags.summary_file},
                                   {"--plot", flags.plot_file},
                                   {"--jsonfile", flags.json_file}}) {
    if (path.empty()) continue;
    io::protect_input(flags.input.file, path);
    if (path != flags.output) io::protect_input(flags.initial, path);  // Labels may replace labels.
    if (check_output(path)) {
      if (!on_standard_output.empty())
        throw UsageError(fmt::format("{} and {} - both need standard output; write to a file",
                                     on_standard_output, flag));
      on_standard_output = flag;
    }
    if (const auto [other, is_new] = named.emplace(io::resolved(path), flag); !is_new)
      throw UsageError(fmt::format("{} and {} name one file", other->second, flag));
  }
  if (flags.initial == "-" && flags.input.file == "-")
    throw UsageError("the graph and --initial both need standard input");
  return !on_standard_output.empty() && !flags.report.json;
}

void check_ids(const ClusterFlags& flags, const graph::VertexIds& ids) {
  if (names_xml(flags.output)) graph::require_xml_names(ids);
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
  if (graph::has_compression_suffix(flags.output))
    detail::log(
        flags.options.monitor, LogLevel::warning,
        "the labels are plain TSV despite that name; to compress them, pipe -o - through gzip");
  std::vector<graph::LabelColumn> columns;
  for (const ClusterReport::Result& result : results) {
    const std::string suffix =
        results.size() > 1 ? fmt::format("_{}", result.found.resolution) : "";
    unsigned level = 0;
    for (const auto& labels : result.found.finer_levels)
      columns.push_back({fmt::format("level_{}{}", ++level, suffix), labels});
    columns.push_back({"community" + suffix, result.found.labels});
  }
  write_file(flags.output, [&](std::ostream& out) {
    if (suffix_of(flags.output) == ".graphml") return graph::write_graphml(out, loaded, columns);
    if (suffix_of(flags.output) == ".gexf") return graph::write_gexf(out, loaded, columns);
    graph::write_labels(out, loaded.ids, columns, separator_for(flags.output));
  });
}

}  // namespace kernwell::cli
