// PageRank as NetworkX defines it (Page, Brin, Motwani and Winograd, 1999), by power iteration.
// Ranks are 64-bit fixed point, so sums do not depend on their order. An iteration sends only each
// rank's change, as a float, which halves the bytes that the gather reads at random. What that
// rounding leaves out is sent with the next change, so the ranks still converge to all their bits.
// The changes shrink by at least the damping in every iteration, which bounds the error that is
// left.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "embedded/pagerank_rules.hpp"
#include "graph/algorithms/ranking.hpp"

namespace kernwell::graph {
namespace pagerank {

#include "graph/algorithms/rules/fractions.h"
#include "graph/algorithms/rules/pagerank.h"

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup would miss it there.
static void prefetch(const State& s, uint vertex) { __builtin_prefetch(&s.shares[vertex]); }

constexpr Operator starting = KW_OPERATOR(compute, start);
constexpr Operator flowing = KW_OPERATOR(sum, add_share, pass_on);
constexpr Operator flowing_by_weight = KW_OPERATOR(sum, add_weighted_share, pass_on);
constexpr Operator highest = KW_OPERATOR(compute, find_highest);

namespace {

constexpr std::int64_t whole = std::int64_t{1} << 61;

// Weights as parts of their sum, which may be too large for a double.
class Parts {
 public:
  Parts() = default;
  explicit Parts(std::span<const double> weights)
      : heaviest_(weights.empty() ? 0 : std::ranges::max(weights)) {
    for (const double weight : weights) sum_ += is_empty() ? 0 : weight / heaviest_;
  }
  [[nodiscard]] bool is_empty() const { return heaviest_ == 0; }
  [[nodiscard]] double of(double weight) const {
    return is_empty() ? 0 : weight / heaviest_ / sum_;
  }

 private:
  double heaviest_ = 0;
  double sum_ = 0;
};

Array<ulong> distribution_of(DeviceGraph& graph, std::span<const double> weights,
                             const char* name) {
  if (weights.empty()) return {};
  const auto is_valid = [](double weight) { return std::isfinite(weight) && weight >= 0; };
  const Parts parts(weights);
  if (weights.size() != graph.vertices() || !std::ranges::all_of(weights, is_valid) ||
      parts.is_empty()) {
    throw UsageError(fmt::format(
        "the {} needs a finite weight, not negative, for each vertex; and not all of them 0",
        name));
  }
  detail::HostArray<ulong> fractions(weights.size());
  for (std::size_t v = 0; v < weights.size(); ++v) fractions[v] = to_fraction(parts.of(weights[v]));
  return graph.upload(std::move(fractions));
}

std::span<const double> weights_of_row(const CsrGraph& rows, std::size_t vertex) {
  return rows.weights.subspan(rows.offsets[vertex],
                              rows.offsets[vertex + 1] - rows.offsets[vertex]);
}

DeviceGraph::ArcValues fractions_of(DeviceGraph& graph) {
  const CsrGraph& out = graph.host().out();
  const auto parts =
      for_vertices<Parts>(graph, [&](std::size_t v) { return Parts(weights_of_row(out, v)); });
  return {arc_fractions(graph, graph.in().host, true, [&](uint source, Offset arc) {
    return parts[source].of(out.weights[arc]);
  })};
}

Array<uint> divisors_of(DeviceGraph& graph) {
  const CsrGraph& out = graph.host().out();
  detail::HostArray<uint> divisors(graph.vertices());
  each_row(out, [&](std::size_t v) {
    const auto is_positive = [](double weight) { return weight > 0; };
    divisors[v] = out.weights.empty()
                      ? static_cast<uint>(out.offsets[v + 1] - out.offsets[v])
                      : static_cast<uint>(std::ranges::any_of(weights_of_row(out, v), is_positive));
  });
  return graph.upload(std::move(divisors));
}

}  // namespace
}  // namespace pagerank

const RuleProgram& pagerank_program() {
  using namespace pagerank;
  static const auto program = RuleProgram::of<State>(
      embedded::pagerank_rules(), {&starting, &flowing, &flowing_by_weight, &highest});
  return program;
}

PageRank run_pagerank(DeviceGraph& graph, const PageRankOptions& options) {
  using namespace pagerank;
  const uint vertices = graph.vertices();
  const auto personalization = distribution_of(graph, options.personalization, "personalisation");
  const auto own_dangling = distribution_of(graph, options.dangling, "dangling distribution");
  const bool is_weighted = !graph.host().out().weights.empty();
  const Array<ulong> none;
  const Array<ulong>& fractions =
      is_weighted ? graph.arc_values("parts", [&] { return fractions_of(graph); })[0] : none;
  Array<uint> divisors;
  graph.prepare([&] { divisors = divisors_of(graph); });
  const auto ranks = graph.zeros<std::int64_t>(vertices);
  const auto unsent = graph.zeros<float>(vertices);
  const std::array shares{graph.zeros<float>(vertices), graph.zeros<float>(vertices)};
  OperatorsOn<State> run(graph, pagerank_program());
  const auto bind_for = [&](unsigned iteration) {
    run.bind(fractions, personalization, options.dangling.empty() ? personalization : own_dangling,
             divisors, ranks, unsent, shares.at(iteration % 2), shares.at(1 - iteration % 2));
  };

  // The ranks start as the personalisation. The first iteration takes back the part that flows on.
  const ulong damping = to_fraction(options.damping);
  bind_for(0);
  run.step() = {damping, to_fraction(1.0 / vertices), whole, 0};
  Tally changes = run.compute(starting);
  run.step().restarting = -scaled(whole, damping);

  // Without damping there is no bound, and the changes must merely be tiny.
  const double all_later_changes =
      options.damping < 1 ? options.damping / (1 - options.damping) : 1e4;
  const unsigned most =
      options.convergence.max_iterations != 0 ? options.convergence.max_iterations : 100'000;
  PageRank found{.converged = false};
  double highest_rank = 1;
  while (!found.converged && found.iterations < most) {
    detail::checkpoint(graph.monitor(), "ranking", 1 - 1 / (1 + found.iterations / 20.0));
    bind_for(++found.iterations);
    run.step().dangling = scaled(static_cast<std::int64_t>(changes.sum), damping);
    changes = run.gather(is_weighted ? flowing_by_weight : flowing, graph.in());
    run.step().restarting = 0;
    const double error =
        static_cast<double>(changes.second_sum) / static_cast<double>(whole) * all_later_changes;
    if (error > options.convergence.tolerance * highest_rank) continue;
    highest_rank = std::max(run.compute(highest).most * 0x1p-31, 1.0 / vertices);
    found.converged = error <= options.convergence.tolerance * highest_rank;
  }
  if (!found.converged)
    report_no_convergence("PageRank", options.convergence, found.iterations, graph.monitor());
  graph.end_compute();
  found.scores = as_distribution(graph, ranks);
  return found;
}

}  // namespace kernwell::graph
