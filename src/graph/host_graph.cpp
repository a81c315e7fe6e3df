#include "graph/host_graph.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <kernwell/error.hpp>

#include "base/parallel.hpp"
#include "graph/plain_graph.hpp"

namespace kernwell::graph {
namespace {

using detail::holds_throughout;
using detail::HostArray;
using detail::light_grain;
using std::uint32_t;
using std::uint64_t;

// Saturates, so that an index that does not fit stays out of range.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_integral_v<To> && sizeof(To) < sizeof(From)) {
    if (!std::in_range<To>(value)) return std::numeric_limits<To>::max();
  }
  return static_cast<To>(value);
}

// A view of the same memory if the types have one representation, else a copy kept in `storage`.
template <class To, class Any>
std::span<const To> values_as(const Any& any, std::vector<std::shared_ptr<const void>>& storage) {
  const auto view = [&]<class From>(std::span<const From> from) -> std::span<const To> {
    if constexpr (sizeof(From) == sizeof(To) &&
                  std::is_integral_v<From> == std::is_integral_v<To>) {
      return {reinterpret_cast<const To*>(from.data()), from.size()};
    } else {
      const auto copy = std::make_shared<HostArray<To>>(from.size());
      detail::parallel_each(from.size(), light_grain,
                            [&](std::size_t i) { (*copy)[i] = converted<To>(from[i]); });
      storage.push_back(copy);
      return *copy;
    }
  };
  return std::visit(view, any);
}

// Whether the first `count` weights, or all if there are fewer, are 1.
bool are_ones(const Weights& weights, std::size_t count) {
  const auto check = [count](auto values) {
    return holds_throughout(
        std::min(values.size(), count), [&](std::size_t first, std::size_t last) {
          // memcmp compares each value with the next, at the speed of memory.
          return first == last ||
                 (values[first] == 1 && std::memcmp(&values[first], &values[first] + 1,
                                                    (last - first - 1) * sizeof values[0]) == 0);
        });
  };
  return std::visit(check, weights);
}

void check_offsets(const CsrGraph& rows) {
  const std::span offsets = rows.offsets;
  const auto rises = [&](std::size_t first, std::size_t last) {
    return std::is_sorted(offsets.data() + first, offsets.data() + last + 1);
  };
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != rows.targets.size() ||
      !holds_throughout(rows.vertex_count(), rises))
    throw UsageError("the matrix's indptr must rise from 0 to the number of its entries");
}

bool is_plain_with_ones(const CsrGraph& rows, const Weights& weights, const ReadOptions& options) {
  return are_ones(weights, rows.offsets.back()) && has_plain_rows(rows, !options.remove_self_loops);
}

struct Edges {
  uint32_t vertices;
  std::span<const uint32_t> targets;
  std::span<const double> weights;  // Empty for weights of 1.
  bool is_weighted;

  void put(std::size_t edge, uint32_t source, EdgeBlock& block) const {
    if (std::max(source, targets[edge]) >= vertices)
      throw UsageError(
          fmt::format("entry {} has an index outside the {} vertices", edge, vertices));
    const double weight = weights.empty() ? 1 : weights[edge];
    if (!std::isfinite(weight) || weight < 0) {
      throw UsageError(
          fmt::format("entry {} has the weight {}; weights must be finite and not negative, or "
                      "left out with unweighted=True",
                      edge, weight));
    }
    if (is_weighted) block.weights[block.count] = weight;
    block.room_for_ends[2 * block.count] = source;
    block.room_for_ends[2 * block.count++ + 1] = targets[edge];
  }

  // fill(first, last, block) must put() that range of edges into the block.
  template <class Fill>
  [[nodiscard]] LoadedGraph assemble(const ReadOptions& options, const Fill& fill) const {
    constexpr std::size_t most = EdgeBlock::usual_count;
    std::vector<EdgeBlock> blocks((targets.size() + most - 1) / most);
    detail::parallel_each(blocks.size(), 1, [&](std::size_t i) {
      const std::size_t count = std::min(most, targets.size() - i * most);
      blocks[i].room_for_ends = HostArray<uint32_t>(2 * count);
      blocks[i].weights = HostArray<double>(is_weighted ? count : 0);
      fill(i * most, i * most + count, blocks[i]);
    });
    return assemble_graph(std::move(blocks), {vertices, {}, {}}, is_weighted, options, {});
  }
};

}  // namespace

HostGraph HostGraph::of_edges(uint64_t vertices, const Indices& sources, const Indices& targets,
                              const std::optional<Weights>& weights, const ReadOptions& options) {
  std::vector<std::shared_ptr<const void>> storage;
  const Edges edges{checked_vertex_count(vertices), values_as<uint32_t>(targets, storage),
                    values_as<double>(weights.value_or(Weights{}), storage), weights.has_value()};
  const auto from = values_as<uint32_t>(sources, storage);
  if (from.size() != edges.targets.size() || (weights && edges.weights.size() != from.size()))
    throw UsageError("the edges need as many sources as targets and weights");
  return HostGraph(
      edges.assemble(options, [&](std::size_t first, std::size_t last, EdgeBlock& block) {
        for (std::size_t edge = first; edge < last; ++edge) edges.put(edge, from[edge], block);
      }));
}

HostGraph HostGraph::of_rows(const Indices& offsets, const Indices& targets,
                             const std::optional<Weights>& weights, const ReadOptions& options) {
  LoadedGraph loaded;
  CsrGraph& rows = loaded.csr;
  rows.offsets = values_as<uint64_t>(offsets, loaded.storage);
  loaded.ids.count = checked_vertex_count(rows.vertex_count());
  rows.targets = values_as<uint32_t>(targets, loaded.storage);
  check_offsets(rows);
  if (weights &&
      std::visit([](auto values) { return values.size(); }, *weights) != rows.targets.size())
    throw UsageError("the matrix needs as many values as indices");

  constexpr std::size_t sampled_rows = 1024;
  const CsrGraph start{
      rows.offsets.first(std::min(rows.offsets.size(), sampled_rows + 1)), rows.targets, {}};
  const bool is_promising = start.vertex_count() < rows.vertex_count() &&
                            is_plain_with_ones(start, weights.value_or(Weights{}), options);
  HostGraph graph(std::move(loaded));
  graph.matrix_rules_ = {weights.has_value(), options};
  graph.assumed_ones_ = weights.value_or(Weights{});
  const bool is_directed = options.direction == ReadOptions::Direction::directed;
  graph.loaded_.csr.directed = is_directed;
  if (!is_promising || is_directed) graph.drop_assumption();
  return graph;
}

bool HostGraph::is_as_assumed() const {
  return !assumed_ones_ || is_plain_with_ones(loaded_.csr, *assumed_ones_, matrix_rules_->options);
}

void HostGraph::drop_assumption() {
  const Weights weights = std::exchange(assumed_ones_, {}).value();
  if (!are_ones(weights, SIZE_MAX))
    loaded_.csr.weights = values_as<double>(weights, loaded_.storage);
  if (!has_plain_rows(loaded_.csr, !matrix_rules_->options.remove_self_loops)) make_symmetric();
}

void HostGraph::settle() {
  if (is_assumed()) drop_assumption();
  if (is_in_place() && !loaded_.csr.directed &&
      symmetry_of(loaded_.csr) != Symmetry::arcs_and_weights)
    make_symmetric();
}

void HostGraph::undirect_if_symmetric() {
  if (symmetry_of(loaded_.csr) == Symmetry::arcs_and_weights) loaded_.csr.directed = false;
}

void HostGraph::make_symmetric() {
  const auto [is_weighted, options] = std::exchange(matrix_rules_, {}).value();
  const std::span offsets = loaded_.csr.offsets;
  const Edges edges{loaded_.ids.count, loaded_.csr.targets, loaded_.csr.weights, is_weighted};
  loaded_ = edges.assemble(options, [&](std::size_t first, std::size_t last, EdgeBlock& block) {
    auto row =
        static_cast<uint32_t>(std::ranges::upper_bound(offsets, first) - offsets.begin() - 1);
    for (std::size_t edge = first; edge < last; ++edge) {
      while (offsets[row + 1] <= edge) ++row;
      edges.put(edge, row, block);
    }
  });
}

}  // namespace kernwell::graph
