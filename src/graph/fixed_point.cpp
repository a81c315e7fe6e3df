#include "graph/fixed_point.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <kernwell/error.hpp>

#include "base/instruction_set.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "graph/arc_batches.hpp"
#include "graph/arc_hash.hpp"

namespace kernwell::graph {
namespace {

// Folds add(result, first, last) over all vertices and ranks. Result::merge() must not depend on
// order.
template <class Result, class Add>
Result fold_rows(const CsrGraph& graph, const mpi::Communicator& ranks, const Add& add) {
  const Result own = tbb::parallel_reduce(
      tbb::blocked_range<std::size_t>(0, graph.vertex_count(), detail::light_grain / 4), Result{},
      [&](const auto& range, Result result) {
        add(result, range.begin(), range.end());
        return result;
      },
      [](Result a, const Result& b) { return a.merge(b); });
  Result all;
  for (const Result& part : ranks.allgather(own)) all = all.merge(part);
  return all;
}

void check_shape(const CsrGraph& graph) {
  if (graph.vertex_count() > max_vertices) {
    throw UsageError(fmt::format("the graph has {} vertices; the limit is {}", graph.vertex_count(),
                                 max_vertices));
  }
  const bool spans_targets =
      graph.offsets.empty()
          ? graph.targets.empty()
          : graph.offsets.front() == 0 && graph.offsets.back() == graph.targets.size();
  if (!spans_targets) throw UsageError("the offsets must run from 0 to the number of targets");
  if (!graph.weights.empty() && graph.weights.size() != graph.targets.size()) {
    throw UsageError("there must be as many weights as targets, or none");
  }
  detail::parallel_each(graph.vertex_count(), detail::light_grain, [&](std::size_t v) {
    if (graph.offsets[v + 1] - graph.offsets[v] > UINT32_MAX) {
      throw UsageError(fmt::format("row {} ends before it starts, or has 2^32 arcs or more", v));
    }
  });
}

struct ArcSummary {
  std::uint64_t imbalance = 0;  // The sum of arc_hash().
  std::uint64_t loops = 0;
  double heaviest = 0;
  bool whole_numbers = true;

  [[nodiscard]] ArcSummary merge(const ArcSummary& other) const {
    return {imbalance + other.imbalance, loops + other.loops, std::max(heaviest, other.heaviest),
            whole_numbers && other.whole_numbers};
  }
};

double checked_weight(ArcSummary& survey, double weight, std::size_t vertex) {
  if (!std::isfinite(weight) || weight < 0) {
    throw UsageError(
        fmt::format("vertex {} has an edge of weight {}; weights must be finite and not negative",
                    vertex, weight));
  }
  survey.heaviest = std::max(survey.heaviest, weight);
  survey.whole_numbers = survey.whole_numbers && weight == std::floor(weight);
  return weight;
}

void check_row(const CsrGraph& graph, ArcSummary& survey, std::uint64_t v) {
  for (std::uint64_t arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
    const std::uint64_t u = graph.targets[arc];
    if (u >= graph.vertex_count()) {
      throw UsageError(fmt::format("vertex {} has the neighbour {}, in a graph of {} vertices", v,
                                   u, graph.vertex_count()));
    }
    if (graph.weights.empty()) continue;
    survey.imbalance += arc_hash(v, u, checked_weight(survey, graph.weights[arc], v));
    survey.loops += u == v ? 1 : 0;
  }
}

// The same, vectorised. Returns false if a target is out of range, for check_row() to name.
bool survey_unweighted_rows(const CsrGraph& graph, ArcSummary& survey, std::size_t first,
                            std::size_t last) {
  // Not AVX-512, whose 64-bit product is slower on Intel's servers than three narrow ones.
  return detail::run_with(detail::best_instruction_set(), [&](auto) {
    std::uint64_t imbalance = 0;
    std::uint64_t loops = 0;
    std::uint32_t highest = 0;
    each_arc_batch(
        graph.offsets.data(), first, last,
        [](std::size_t v) { return static_cast<std::uint32_t>(v); },
        [&](std::uint64_t start, std::size_t count, const std::uint32_t* sources) {
          const std::uint32_t* targets = graph.targets.data() + start;
          for (std::size_t i = 0; i < count; ++i) {
            imbalance += arc_hash(sources[i], targets[i], 0);
            loops += sources[i] == targets[i] ? 1 : 0;
            highest = std::max(highest, targets[i]);
          }
        });
    survey = survey.merge({imbalance, loops});
    return highest < graph.vertex_count();
  });
}

ArcSummary checked_arcs(const CsrGraph& graph, const mpi::Communicator& ranks) {
  check_shape(graph);
  const auto survey = fold_rows<ArcSummary>(
      graph, ranks, [&](ArcSummary& result, std::size_t first, std::size_t last) {
        if (graph.weights.empty() && survey_unweighted_rows(graph, result, first, last)) return;
        for (std::size_t v = first; v < last; ++v) check_row(graph, result, v);
      });
  if (survey.imbalance != 0 && !graph.directed) throw NotSymmetric();
  return survey;
}

struct Total {
  std::uint64_t sum = 0;
  std::uint64_t lost = 0;
  [[nodiscard]] Total merge(const Total& other) const {
    return {sum + other.sum, lost + other.lost};
  }
};

}  // namespace

// The largest scale at which no sum can reach 2^62. Whole numbers are not scaled up, so that their
// sums may fit in 32 bits.
int scale_exponent(int heaviest_exponent, std::uint64_t terms, bool are_whole_numbers) {
  const int finest = 61 - heaviest_exponent - static_cast<int>(std::bit_width(terms));
  return are_whole_numbers ? std::min(finest, 0) : finest;
}

void check_graph(const CsrGraph& graph, const mpi::Communicator& ranks) {
  checked_arcs(graph, ranks);
}

WeightScale check_and_scale(const CsrGraph& graph, const mpi::Communicator& ranks) {
  const ArcSummary survey = checked_arcs(graph, ranks);
  const std::uint64_t terms = ranks.sum(graph.targets.size()) + survey.loops;
  if (!ranks.any(!graph.weights.empty())) return {0, terms, 0, survey.loops == 0};
  if (survey.heaviest == 0) return {};

  const int exponent = scale_exponent(std::ilogb(survey.heaviest), terms, survey.whole_numbers);
  const auto total =
      fold_rows<Total>(graph, ranks, [&](Total& result, std::size_t first, std::size_t last) {
        for (std::size_t v = first; v < last; ++v) {
          for (std::uint64_t arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
            const std::uint64_t units = to_units(graph.weights[arc], exponent);
            result.sum += units * (graph.targets[arc] == v ? 2 : 1);
            result.lost +=
                units == 0 && graph.weights[arc] != 0 && graph.targets[arc] <= v ? 1U : 0U;
          }
        }
      });
  return {exponent, total.sum, total.lost};
}

std::string describe_lost_edges(std::uint64_t count) {
  return fmt::format(
      "the fixed-point sums lose {} too light beside the heaviest, as if absent; "
      "narrow the range of the weights, as with a logarithm",
      detail::counted(count, "edge"));
}

template <class Weight>
FixedGraph<Weight> to_fixed_point(const CsrGraph& graph, const WeightScale& scale) {
  FixedGraph<Weight> fixed{graph.offsets, graph.targets,
                           detail::HostArray<Weight>(graph.weights.size()),
                           scale.strengths_are_degrees};
  detail::parallel_each(graph.weights.size(), detail::light_grain, [&](std::size_t arc) {
    fixed.weights[arc] = static_cast<Weight>(to_units(graph.weights[arc], scale.exponent));
  });
  return fixed;
}

template FixedGraph<std::uint32_t> to_fixed_point(const CsrGraph&, const WeightScale&);
template FixedGraph<std::uint64_t> to_fixed_point(const CsrGraph&, const WeightScale&);

}  // namespace kernwell::graph
