#include "graph/plain_graph.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <kernwell/error.hpp>

#include "base/parallel.hpp"
#include "graph/arc_hash.hpp"
#include "graph/fixed_point.hpp"

namespace kernwell::graph {
namespace {

using std::uint32_t;
using std::uint64_t;

// A branchless binary search, since a branch on the values would be mispredicted.
bool has_target(std::span<const uint32_t> rising, std::size_t target) {
  const uint32_t* first = rising.data();
  for (std::size_t count = rising.size(); count > 1; count -= count / 2)
    first += first[count / 2] <= target ? count / 2 : 0;
  return *first == target;
}

// A counting sort by target, which needs no memory beyond its result.
BuiltCsr transposed(const CsrGraph& rows) {
  const std::size_t vertices = rows.vertex_count();
  BuiltCsr in{detail::HostArray<uint64_t>(vertices + 1),
              detail::HostArray<uint32_t>(rows.targets.size())};
  // Each row's cursor ends as the next row's offset.
  uint64_t* const cursors = in.offsets.data() + 1;
  const auto take = [cursors](uint32_t target) {
    return std::atomic_ref(cursors[target]).fetch_add(1, std::memory_order_relaxed);
  };
  detail::parallel_each(rows.targets.size(), detail::light_grain,
                        [&](std::size_t arc) { take(rows.targets[arc]); });
  detail::PrefixSum(vertices, [&](std::size_t v) {
    return cursors[v];
  }).each([&](std::size_t v, std::size_t start) { cursors[v] = start; });
  each_row(rows, [&](std::size_t v) {
    for (uint64_t arc = rows.offsets[v]; arc < rows.offsets[v + 1]; ++arc)
      in.targets[take(rows.targets[arc])] = static_cast<uint32_t>(v);
  });
  each_row(rows, [&](std::size_t v) {
    std::sort(in.targets.data() + in.offsets[v], in.targets.data() + in.offsets[v + 1]);
  });
  return in;
}

void check_lengths(const CsrGraph& graph) {
  if (graph.lengths.empty()) return;
  const auto is_valid = [](double length) { return std::isfinite(length) && length >= 0; };
  if (graph.lengths.size() != graph.targets.size() || !std::ranges::all_of(graph.lengths, is_valid))
    throw UsageError("there must be a finite length, not negative, for each target; or none");
}

}  // namespace

void each_row(const CsrGraph& rows, const std::function<void(std::size_t vertex)>& visit) {
  detail::parallel_each(rows.vertex_count(), 1024, visit);
}

// All descents must be between rows.
bool has_plain_rows(const CsrGraph& rows, bool may_have_loops) {
  return detail::holds_throughout(rows.vertex_count(), [&](std::size_t first, std::size_t last) {
    const uint32_t* const targets = rows.targets.data();
    const uint64_t start = rows.offsets[first];
    uint64_t falls = 0;
    for (uint64_t arc = start + 1; arc < rows.offsets[last]; ++arc)
      falls += targets[arc] <= targets[arc - 1] ? 1 : 0;
    for (std::size_t v = first; v < last; ++v) {
      const uint64_t arc = rows.offsets[v];
      const uint64_t length = rows.offsets[v + 1] - arc;
      if (length == 0) continue;
      falls -= arc != start && targets[arc] <= targets[arc - 1] ? 1 : 0;
      if (!may_have_loops && has_target({targets + arc, length}, v)) return false;
    }
    return falls == 0;
  });
}

Symmetry symmetry_of(const CsrGraph& rows) {
  std::atomic<uint64_t> of_arcs = 0;
  std::atomic<uint64_t> of_weights = 0;
  detail::parallel_ranges(rows.vertex_count(), 1024, [&](std::size_t first, std::size_t last) {
    uint64_t arcs = 0;
    uint64_t weights = 0;
    for (std::size_t v = first; v < last; ++v) {
      for (uint64_t arc = rows.offsets[v]; arc < rows.offsets[v + 1]; ++arc) {
        arcs += arc_hash(v, rows.targets[arc], 0);
        if (!rows.weights.empty()) weights += arc_hash(v, rows.targets[arc], rows.weights[arc]);
        if (!rows.lengths.empty()) weights += 3 * arc_hash(v, rows.targets[arc], rows.lengths[arc]);
      }
    }
    of_arcs += arcs;
    of_weights += weights;
  });
  return of_arcs != 0      ? Symmetry::none
         : of_weights != 0 ? Symmetry::arcs
                           : Symmetry::arcs_and_weights;
}

PlainGraph::PlainGraph(const CsrGraph& graph) : out_(graph) {
  check_graph(graph);
  check_lengths(graph);
  if (graph.vertex_count() == 0 || has_plain_rows(graph, true)) return;
  merged_ =
      rebuild_csr(graph, {.weighted = true, .pairing = Pairing::directed, .keeps_lengths = true});
  if (graph.weights.empty() && merged_.targets.size() == graph.targets.size()) merged_.weights = {};
  out_ = merged_.view(graph.directed);
}

bool PlainGraph::has_one_way_arcs() {
  if (!has_one_way_arcs_)
    has_one_way_arcs_ =
        out_.directed && symmetry_of({out_.offsets, out_.targets}) == Symmetry::none;
  return *has_one_way_arcs_;
}

CsrGraph PlainGraph::in() {
  if (!in_) in_ = transposed(out_);
  return in_->view(true);
}

CsrGraph PlainGraph::undirected() {
  if (!undirected_) undirected_ = rebuild_csr(out_, {});
  return undirected_->view(false);
}

}  // namespace kernwell::graph
