#include "cli/graph/cluster_report.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "graph/community/multilevel.hpp"
#include "runtime/device_state.hpp"

namespace kernwell::cli {
namespace {

using Json = nlohmann::ordered_json;
using Result = ClusterReport::Result;
using Steps = std::vector<Communities::Step>;

// Joins the iterations of each visit to a level; `iteration` becomes their number.
Steps passes_of(const Steps& iterations) {
  Steps passes;
  for (Communities::Step step : iterations) {
    if (step.iteration > 1) {
      step.seconds += passes.back().seconds;
      passes.pop_back();
    }
    passes.push_back(step);
  }
  return passes;
}

Communities::Seconds seconds_of(const ClusterReport& report) {
  Communities::Seconds sum{.prepare = report.warm_up_seconds};
  for (const Result& result : report.results) sum += result.found.seconds;
  return sum;
}

Json as_json(const Steps& steps, const char* count_key) {
  Json rows = Json::array();
  for (const auto& [kind, climb, level, iteration, vertices, quality, seconds] : steps) {
    rows.push_back({{"climb", climb},
                    {"level", level},
                    {"step", graph::to_string(kind)},
                    {count_key, iteration},
                    {"vertices", vertices},
                    {"quality", quality},
                    {"seconds", seconds}});
  }
  return rows;
}

Json as_json(const Result& result, const ClusterReport& report) {
  const Communities& found = result.found;
  Json keys{{"resolution", found.resolution},
            {"communities", found.count},
            {"modularity", found.modularity},
            {"quality", found.quality},
            {"levels", found.levels}};
  if (result.run_seconds.size() > 1) keys["run_seconds"] = result.run_seconds;
  if (result.fault) keys["valid"] = result.fault->empty();
  if (report.with_passes) keys["passes"] = as_json(passes_of(found.steps), "iterations");
  if (report.with_iterations) keys["iterations"] = as_json(found.steps, "iteration");
  return keys;
}

std::string as_text(const Steps& steps, const char* count_name, Objective objective) {
  std::string text =
      fmt::format("climb  level  step      {:>10}    vertices  {:>10}          ms\n", count_name,
                  objective == Objective::cpm ? "quality" : "modularity");
  for (const auto& [kind, climb, level, iteration, vertices, quality, seconds] : steps) {
    text += fmt::format("{:>5}  {:>5}  {:<8}  {:>10}  {:>10}  {:>10.6f}  {:>10.3f}\n", climb, level,
                        graph::to_string(kind), iteration, vertices, quality, seconds * 1e3);
  }
  return text;
}

std::string gunrocks_lines(const Result& result) {
  std::string text;
  for (std::size_t run = 0; run < result.run_seconds.size(); ++run)
    text += fmt::format("Run {} elapsed: {:.6f} ms\n", run, result.run_seconds[run] * 1e3);
  if (result.fault) {
    text +=
        "Community Validity: " + (result.fault->empty() ? "PASS" : "FAIL: " + *result.fault) + "\n";
  }
  return text + fmt::format("Computed: #communities = {}, modularity = {:.6f}\n",
                            result.found.count, result.found.modularity);
}

std::string as_text(const Result& result, const ClusterReport& report) {
  const Communities& found = result.found;
  std::string text;
  if (report.results.size() > 1 || report.has_searched)
    text += fmt::format("resolution   {}\n", found.resolution);
  if (report.with_iterations) text += as_text(found.steps, "iteration", report.objective);
  if (report.with_passes) text += as_text(passes_of(found.steps), "iterations", report.objective);
  if (report.with_gunrocks_lines) text += gunrocks_lines(result);
  text += fmt::format("communities  {}\nmodularity   {:.6f}\n", found.count, found.modularity);
  if (report.objective == Objective::cpm)
    text += fmt::format("CPM quality  {:.6f}\n", found.quality);
  return text;
}

}  // namespace

std::string largest_as_text(std::span<const CommunitySummary> largest,
                            const graph::VertexIds& ids) {
  std::string text =
      largest.empty() ? "" : "largest      label      size  conductance  strongest members\n";
  for (std::size_t label = 0; const CommunitySummary& community : largest) {
    text += fmt::format("{:>18}  {:>8}  {:>11.3f}", label++, community.size, community.conductance);
    for (std::size_t i = 0; i < std::min<std::size_t>(community.size, community.strongest.size());
         ++i) {
      const std::string quoted = detail::in_quotes(ids.caption(community.strongest[i]));
      text.append(i == 0 ? "  " : ", ").append(quoted, 1, quoted.size() - 2);
    }
    text += '\n';
  }
  return text;
}

Json graph_as_json(std::size_t vertices, const ReadSummary& summary) {
  return {{"vertices", vertices},
          {"edges", summary.edges},
          {"weighted", summary.weighted},
          {"directed", summary.directed},
          {"merged_rows", summary.merged_rows},
          {"dropped_self_loops", summary.dropped_self_loops},
          {"notes", summary.notes}};
}

std::string graph_as_text(std::size_t vertices, const ReadSummary& summary) {
  std::string text = fmt::format("graph        {} vertices, {} {} {}\n", vertices, summary.edges,
                                 summary.weighted ? "weighted" : "unweighted",
                                 summary.directed ? "arcs" : "edges");
  for (const std::string& note : summary.notes) text += fmt::format("             {}\n", note);
  return text;
}

Json as_json(const ClusterReport& report) {
  const Communities& last = report.results.back().found;
  Json document = graph_as_json(last.labels.size(), report.graph);
  document.update(Json{{"lost_edges", last.lost_edges},
                       {"algorithm", report.algorithm},
                       {"objective", report.objective == Objective::cpm ? "cpm" : "modularity"},
                       {"seed", report.seed}});
  document.update(as_json(report.results.front(), report));
  if (report.results.size() > 1) {
    for (const Result& result : report.results)
      document["sweep"].push_back(as_json(result, report));
  }
  const auto [prepare, transfer, cluster] = seconds_of(report);
  document.update(Json{{"peak_device_bytes", last.peak_device_bytes},
                       {"peak_host_bytes", report.peak_host_bytes}});
  if (report.ranks > 1) document["exchanged_bytes"] = report.exchanged_bytes;
  return with_run_keys(std::move(document), last.device, report.threads,
                       {{"read", report.read_seconds},
                        {"prepare", prepare},
                        {"transfer", transfer},
                        {"cluster", cluster},
                        {"write", report.write_seconds},
                        {"total", report.total_seconds}});
}

std::string as_text(const ClusterReport& report) {
  const Communities& last = report.results.back().found;
  std::string text = graph_as_text(last.labels.size(), report.graph);
  for (const Result& result : report.results) text += as_text(result, report);
  if (report.ranks > 1) text += fmt::format("ranks        {}\n", report.ranks);
  const Communities::Seconds seconds = seconds_of(report);
  return text +
         fmt::format(
             "device       {}\nseconds      {:.3f} in all: read {:.3f}, transfer {:.3f}, "
             "cluster {:.3f}\n",
             detail::label(last.device), report.total_seconds, report.read_seconds,
             seconds.transfer, seconds.cluster) +
         report.largest;
}

std::vector<std::string> degree_histogram(const CsrGraph& graph, const mpi::Communicator& ranks) {
  std::array<std::uint64_t, 65> counts{};
  for (std::size_t v = 0; v < graph.vertex_count(); ++v)
    ++counts.at(std::bit_width(graph.offsets[v + 1] - graph.offsets[v]));
  ranks.allreduce(std::span<std::uint64_t>(counts), std::plus());
  counts[0] -= (ranks.size() - 1) * graph.vertex_count();  // A row is empty on all other ranks.
  std::vector<std::string> lines{"degree histogram:"};
  for (std::uint64_t least = 0, width = 0; width < counts.size();
       least = std::max<std::uint64_t>(2 * least, 1), ++width) {
    if (counts.at(width) == 0) continue;
    const std::string degrees =
        least < 2 ? std::to_string(least) : fmt::format("{}-{}", least, 2 * least - 1);
    lines.push_back(fmt::format(
        "{:>21}  {:>10} vertices  {:>6.2f}%", degrees, counts.at(width),
        100 * static_cast<double>(counts.at(width)) / static_cast<double>(graph.vertex_count())));
  }
  return lines;
}

}  // namespace kernwell::cli
