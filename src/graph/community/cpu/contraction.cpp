#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <vector>

#include "base/parallel.hpp"
#include "graph/community/cpu/level_operations.hpp"
#include "graph/community/cpu/row_builder.hpp"

namespace kernwell::graph::cpu {
namespace {

using detail::light_grain;
using detail::parallel_each;
using detail::PrefixSum;
using std::uint32_t;

template <class Weight>
bool has_leaving_arc(const Level<Weight>& level, std::size_t vertex) {
  const Row<Weight> row = level.row(vertex);
  const uint32_t own = level.labels[vertex];
  for (std::size_t i = 0; i < row.length; ++i) {
    if (level.labels[row.targets[i]] != own && row.weight(i) != 0) return true;
  }
  return false;
}

// Fills the coarse level's count, origins, strengths and parents.
template <class Weight>
Members make_coarse_vertices(const Level<Weight>& fine, Level<Weight>& coarse,
                             const ColumnEdit& widen) {
  // A member's place among its community's members + 1, or 0 for an inner vertex.
  HostArray<uint32_t> places(fine.count);
  HostArray<uint32_t> by_label(fine.count);  // First the number of members, then the parent.
  detail::parallel_ranges(fine.count, fine.grain(), [&](std::size_t first, std::size_t last) {
    // Two loops, because an atomic would wait for all the reads before it.
    for (std::size_t v = first; v < last; ++v) places[v] = has_leaving_arc(fine, v) ? 1 : 0;
    for (std::size_t v = first; v < last; ++v) {
      __builtin_prefetch(&by_label[fine.labels[std::min(v + 16, last - 1)]]);
      if (places[v] != 0) places[v] += atomic_add_relaxed(by_label[fine.labels[v]], 1U);
    }
  });

  HostArray<std::uint8_t> marks(fine.count);
  parallel_each(fine.count, light_grain,
                [&](std::size_t c) { marks[c] = by_label[c] != 0 ? 1 : 0; });
  if (widen) widen(std::as_writable_bytes(std::span(marks)));
  const PrefixSum numbers(fine.count, [&](std::size_t c) { return marks[c]; });
  coarse.count = static_cast<uint32_t>(numbers.total());
  coarse.origins = HostArray<uint32_t>(coarse.count);
  coarse.strengths = HostArray<Weight>(coarse.count);
  Members members{HostArray<uint32_t>(coarse.count + 1), {}};
  numbers.each([&](std::size_t community, std::size_t parent) {
    const uint32_t size = by_label[community];
    by_label[community] =
        marks[community] != 0 ? static_cast<uint32_t>(parent) : uint32_t{NO_PARENT};
    if (marks[community] == 0) return;
    coarse.origins[parent] = static_cast<uint32_t>(community);
    coarse.strengths[parent] = fine.totals[community];
    members.starts[parent] = size;
  });

  const PrefixSum starts(members.starts.size(), [&](std::size_t c) { return members.starts[c]; });
  starts.each(
      [&](std::size_t c, std::size_t start) { members.starts[c] = static_cast<uint32_t>(start); });
  members.vertices = HostArray<uint32_t>(starts.total());
  coarse.parents = HostArray<uint32_t>(fine.count);
  parallel_each(fine.count, light_grain, [&](std::size_t v) {
    const uint32_t parent = coarse.parents[v] = by_label[fine.labels[v]];
    if (places[v] != 0)
      members.vertices[members.starts[parent] + places[v] - 1] = static_cast<uint32_t>(v);
  });
  return members;
}

}  // namespace

template <class Weight>
Level<Weight> contract_level(const Level<Weight>& fine, const ColumnEdit& widen) {
  Level<Weight> coarse;
  const Members members = make_coarse_vertices(fine, coarse, widen);
  if (coarse.count == 0) return coarse;

  // Room for the worst case; pages that stay untouched cost nothing.
  const std::size_t max_arcs = std::min(fine.arcs, std::uint64_t{coarse.count} * coarse.count);
  coarse.own_bounds = HostArray<std::uint64_t>(std::size_t{2} * coarse.count);
  coarse.own_targets = HostArray<uint32_t>(max_arcs);
  coarse.own_weights = HostArray<Weight>(max_arcs);
  tbb::enumerable_thread_specific<RowBuilder<Weight>> builders(
      [&] { return RowBuilder<Weight>(fine, members, coarse); });
  const std::size_t grain = 1 + fine.grain() * coarse.count / fine.count;
  detail::parallel_ranges(coarse.count, grain, [&](std::size_t first, std::size_t last) {
    builders.local().build(first, last);
  });
  coarse.bounds = coarse.own_bounds.data();
  coarse.stride = 2;
  coarse.targets = coarse.own_targets.data();
  coarse.weights = coarse.own_weights.data();
  return coarse;
}

template Level<std::uint32_t> contract_level(const Level<std::uint32_t>&, const ColumnEdit&);
template Level<std::uint64_t> contract_level(const Level<std::uint64_t>&, const ColumnEdit&);

}  // namespace kernwell::graph::cpu
