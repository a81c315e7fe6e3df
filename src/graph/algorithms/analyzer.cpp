// Chooses a device for each call, keeps the graph there, and checks the call's arguments.
#include <fmt/format.h>

#include <set>

#include "base/parallel.hpp"
#include "graph/algorithms/check.hpp"
#include "graph/algorithms/ranking.hpp"
#include "runtime/fallback.hpp"

namespace kernwell {

using graph::DeviceGraph;

class Analyzer::State {
 public:
  State(const CsrGraph& graph, DeviceRequest request, AdvanceMode mode)
      : given_(graph),
        mode_(mode),
        least_seconds_(std::exchange(request.cpu_seconds, {}).value_or(0)),
        device_(std::move(request)) {}
  State(const CsrGraph& graph, const Device& device, AdvanceMode mode)
      : given_(graph), mode_(mode), device_(device) {}

  [[nodiscard]] const CsrGraph& given() const { return given_; }

  // `sweeps` is roughly how often the job reads every arc. `program` may depend on the plain graph.
  template <class Result>
  Result run(const graph::RuleProgram& (*program)(const CsrGraph&), double sweeps,
             const Monitor& monitor, const std::function<Result(DeviceGraph&)>& job) {
    Result result;
    result.run =
        report_of(program, sweeps, monitor, [&](DeviceGraph& graph) { result = job(graph); });
    return result;
  }

  void check_vertex(std::uint32_t vertex) const {
    if (vertex >= given_.vertex_count())
      throw UsageError(
          fmt::format("there is no vertex {} among {}", vertex, given_.vertex_count()));
  }

 private:
  RunReport report_of(const graph::RuleProgram& (*program)(const CsrGraph&), double sweeps,
                      const Monitor& monitor, const std::function<void(DeviceGraph&)>& job) {
    const auto size = static_cast<double>(given_.targets.size() + 2 * given_.vertex_count());
    const double seconds = std::max(sweeps * 6e-9 * size, least_seconds_);
    detail::Stopwatch clock;
    device_.reconsider_for(seconds);
    return device_.run(seconds, monitor, [&](const Device& device) {
      return detail::with_threads(device.threads(), [&] {
        if (!plain_) plain_.emplace(given_);
        if (given_.vertex_count() == 0) return RunReport{.device = device.info(), .seconds = {}};
        DeviceGraph& graph = loaded_on(device, program(plain_->out()), monitor);
        const double opening = clock.lap();
        graph.begin_run(monitor);
        job(graph);
        RunReport report = graph.end_run();
        report.seconds.prepare += opening;
        return report;
      });
    });
  }

  DeviceGraph& loaded_on(const Device& device, const graph::RuleProgram& program,
                         const Monitor& monitor) {
    if (!loaded_ || loaded_->device().info().id != device.info().id) {
      checked_.clear();
      loaded_.emplace(*plain_, device, DeviceGraph::Tuning{.mode = mode_});
    }
    if (!loaded_->is_on_cpu() && !checked_.contains(&program))
      graph::check_algorithm(device, program, mode_, monitor);
    checked_.insert(&program);
    return *loaded_;
  }

  CsrGraph given_;
  AdvanceMode mode_;
  double least_seconds_ = 0;  // The caller's estimate for all calls together.
  detail::DeviceWithFallback device_;
  std::optional<graph::PlainGraph> plain_;
  std::optional<DeviceGraph> loaded_;
  std::set<const graph::RuleProgram*> checked_;
};

namespace {

template <const graph::RuleProgram& (*program)()>
const graph::RuleProgram& always(const CsrGraph&) {
  return program();
}

}  // namespace

Analyzer::Analyzer(const CsrGraph& graph, DeviceRequest request, AdvanceMode mode)
    : state_(std::make_shared<State>(graph, std::move(request), mode)) {}

Analyzer::Analyzer(const CsrGraph& graph, const Device& device, AdvanceMode mode)
    : state_(std::make_shared<State>(graph, device, mode)) {}

Paths<std::uint32_t> Analyzer::bfs(std::uint32_t source, const PathOptions& options) {
  state_->check_vertex(source);
  return state_->run<Paths<std::uint32_t>>(
      always<graph::bfs_program>, 1, options.monitor,
      [&](DeviceGraph& graph) { return run_bfs(graph, source, options.parents); });
}

Paths<double> Analyzer::sssp(std::uint32_t source, const PathOptions& options) {
  state_->check_vertex(source);
  const auto program = [](const CsrGraph& graph) -> const graph::RuleProgram& {
    return graph.weights.empty() && graph.lengths.empty() ? graph::bfs_program()
                                                          : graph::sssp_program();
  };
  return state_->run<Paths<double>>(
      program, state_->given().weights.empty() ? 1 : 5, options.monitor,
      [&](DeviceGraph& graph) { return run_sssp(graph, source, options.parents); });
}

PageRank Analyzer::pagerank(const PageRankOptions& options) {
  graph::check_convergence(options.convergence);
  if (!(options.damping >= 0 && options.damping <= 1))
    throw UsageError(fmt::format("the damping is {}; it must lie from 0 to 1", options.damping));
  return state_->run<PageRank>(always<graph::pagerank_program>, 50, options.monitor,
                               [&](DeviceGraph& graph) { return run_pagerank(graph, options); });
}

Hits Analyzer::hits(const HitsOptions& options) {
  graph::check_convergence(options.convergence);
  return state_->run<Hits>(
      always<graph::hits_program>, 80, options.monitor,
      [&](DeviceGraph& graph) { return run_hits(graph, options.convergence); });
}

Components Analyzer::components(const ComponentOptions& options) {
  if (options.strong && state_->given().directed) {
    return state_->run<Components>(always<graph::bfs_program>, 1, options.monitor,
                                   graph::run_strong_components);
  }
  return state_->run<Components>(always<graph::components_program>, 1, options.monitor,
                                 graph::run_weak_components);
}

Cores Analyzer::kcore(const Monitor& monitor) {
  return state_->run<Cores>(always<graph::kcore_program>, 5, monitor, graph::run_kcore);
}

Triangles Analyzer::triangles(const Monitor& monitor) {
  const CsrGraph& given = state_->given();
  const std::size_t degree = given.targets.size() / (given.vertex_count() + 1);
  return state_->run<Triangles>(always<graph::triangles_program>, 2 * static_cast<double>(degree),
                                monitor, graph::run_triangles);
}

Betweenness Analyzer::betweenness(const BetweennessOptions& options) {
  if (options.samples != 0 && !options.sources.empty())
    throw UsageError("betweenness takes samples or sources, not both");
  for (const std::uint32_t source : options.sources) state_->check_vertex(source);
  const CsrGraph& given = state_->given();
  const std::size_t chosen = options.samples + options.sources.size();
  // A device takes one source at a time, and on a small graph that leaves it mostly waiting.
  constexpr std::size_t min_device_arcs = 1 << 20;
  const std::size_t sources = given.targets.size() < min_device_arcs ? 0
                              : chosen != 0                          ? chosen
                                                                     : given.vertex_count();
  return state_->run<Betweenness>(
      always<graph::betweenness_program>, 4 * static_cast<double>(sources), options.monitor,
      [&](DeviceGraph& graph) { return run_betweenness(graph, options); });
}

}  // namespace kernwell
