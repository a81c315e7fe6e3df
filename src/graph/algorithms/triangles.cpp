// Counts each vertex's triangles by the forward algorithm (Schank and Wagner, 2005). Each edge
// points to its end of higher degree, which leaves no vertex more than about the square root of the
// arcs as upper neighbours. A triangle is then found once, as a common upper neighbour of an arc's
// two ends. A device merges the two lists, with a work-item for each arc. On the CPU an atomic for
// each triangle would cost more than finding it, so there each vertex counts in a hash table of its
// own first.
#include "base/parallel.hpp"
#include "embedded/triangles_rules.hpp"
#include "graph/algorithms/algorithms.hpp"

namespace kernwell::graph {
namespace triangles {

#include "graph/algorithms/rules/triangles.h"

constexpr Operator orienting = KW_OPERATOR(filter, orient);
constexpr Operator closing = KW_OPERATOR(push, close_wedges);
constexpr Operator closing_short = KW_OPERATOR(compute, close_short_wedges);

namespace {

class WedgeTable {
 public:
  void close_wedges_of(const State& s, uint low) {
    const std::span uppers = uppers_of(s, low);
    // Most lookups miss, and a nearly empty table tells that from the first slot.
    const std::size_t size = std::bit_ceil(16 * uppers.size());
    if (keys_.size() < size) keys_.resize(size, NO_VERTEX);
    if (counts_.size() < size) counts_.resize(size);
    shift_ = 32 - std::countr_zero(size);
    mask_ = static_cast<uint>(size - 1);
    slots_.clear();
    for (const uint upper : uppers) {
      __builtin_prefetch(&s.offsets[upper]);
      __builtin_prefetch(&s.upper_counts[upper]);
      keys_[slots_.emplace_back(slot_of(upper))] = upper;
    }
    for (const uint upper : uppers) __builtin_prefetch(s.uppers + s.offsets[upper]);
    ulong total = 0;
    for (std::size_t i = 0; i < uppers.size(); ++i) {
      const uint found = count_present(uppers_of(s, uppers[i]));
      counts_[slots_[i]] += found;
      total += found;
    }
    for (const uint slot : slots_) {
      if (counts_[slot] != 0) add_to_count(&s.counts[keys_[slot]], std::exchange(counts_[slot], 0));
      keys_[slot] = NO_VERTEX;
    }
    if (total != 0) add_to_count(&s.counts[low], total);
  }

 private:
  static std::span<const uint> uppers_of(const State& s, uint vertex) {
    return {s.uppers + s.offsets[vertex], s.upper_counts[vertex]};
  }

  [[nodiscard]] uint slot_of(uint vertex) const {
    uint slot = vertex * 0x9E3779B1U >> shift_;
    while (keys_[slot] != vertex && keys_[slot] != NO_VERTEX) slot = (slot + 1) & mask_;
    return slot;
  }

  // First lists the vertices whose slot is taken, without a branch that would be mispredicted.
  uint count_present(std::span<const uint> vertices) {
    if (candidates_.size() < vertices.size()) candidates_.resize(2 * vertices.size());
    uint* const candidates = candidates_.data();
    const uint* const keys = keys_.data();
    const int shift = shift_;
    std::size_t count = 0;
    for (const uint vertex : vertices) {
      candidates[count] = vertex;
      count += keys[vertex * 0x9E3779B1U >> shift] != NO_VERTEX ? 1 : 0;
    }
    uint found = 0;
    for (const uint vertex : std::span(candidates, count)) {
      const uint slot = slot_of(vertex);
      const uint is_present = keys[slot] == vertex ? 1 : 0;
      counts_[slot] += is_present;
      found += is_present;
    }
    return found;
  }

  std::vector<uint> keys_, counts_, slots_, candidates_;
  int shift_ = 0;
  uint mask_ = 0;
};

void close_wedges_on_cpu(const State& state, std::span<const uint> lows, const Monitor& monitor) {
  detail::parallel_ranges(lows.size(), 64, [&](std::size_t first, std::size_t last) {
    if (monitor.stop.stop_requested()) throw Stopped();
    WedgeTable table;
    for (const uint low : lows.subspan(first, last - first)) table.close_wedges_of(state, low);
  });
}

}  // namespace
}  // namespace triangles

const RuleProgram& triangles_program() {
  using namespace triangles;
  static const auto program =
      RuleProgram::of<State>(embedded::triangles_rules(), {&orienting, &closing, &closing_short});
  return program;
}

Triangles run_triangles(DeviceGraph& graph) {
  using namespace triangles;
  DeviceRows& rows = graph.undirected();
  const bool are_short = rows.longest <= 8;
  const auto uppers = graph.allocate<uint>(are_short ? 0 : rows.host.targets.size());
  const auto upper_counts = graph.allocate<uint>(are_short ? 0 : graph.vertices());
  const auto counts = graph.zeros<ulong>(graph.vertices());
  OperatorsOn<State> run(graph, triangles_program());
  run.bind(rows.offset_view(), rows.target_view(), uppers, upper_counts, counts);
  if (are_short) {
    run.compute(closing_short);
  } else {
    Frontier lows(graph, rows, Frontier::Visits::once);
    run.filter(orienting, lows);
    graph.is_on_cpu()
        ? close_wedges_on_cpu(run.state(), lows.ring.host.first(lows.now.count), graph.monitor())
        : run.advance(closing, lows);
  }
  graph.end_compute();

  Triangles found{graph.download(counts)};
  found.total = std::reduce(found.counts.begin(), found.counts.end()) / 3;
  found.clustering = for_vertices<double>(graph, [&](std::size_t v) {
    if (found.counts[v] == 0) return 0.0;
    const double degree = rows.length(v) - (has_arc(rows.host, v, static_cast<uint>(v)) ? 1 : 0);
    return 2 * static_cast<double>(found.counts[v]) / (degree * (degree - 1));
  });
  return found;
}

}  // namespace kernwell::graph
