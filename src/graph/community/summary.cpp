#include "graph/community/summary.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/spin_mutex.h>

#include "base/parallel.hpp"
#include "graph/community/directed.hpp"
#include "graph/community/quality_function.hpp"

namespace kernwell {
namespace graph {
namespace {

using std::uint32_t;
using std::uint64_t;

// Sums over some of a community's vertices. All zero is the empty one.
struct CommunitySums {
  struct Member {
    uint64_t weight;
    uint32_t complemented;  // ~vertex, so that the larger wins a tie, and 0 means none.
    bool operator<(const Member& other) const {
      return std::pair(weight, complemented) < std::pair(other.weight, other.complemented);
    }
  };

  // A vertex may be offered again, by a rank that does not have its row.
  void offer(Member member) {
    Member* held = std::ranges::find(strongest, member.complemented, &Member::complemented);
    if (held == strongest.end()) --held;
    *held = std::max(*held, member);
    for (; held != strongest.begin() && held[-1] < *held; --held) std::swap(held[-1], *held);
  }

  void add(const CommunitySums& other) {
    size += other.size;
    inner += other.inner;
    cut += other.cut;
    for (const Member& member : other.strongest) {
      if (member.complemented != 0) offer(member);
    }
  }

  uint64_t size;
  uint64_t inner;  // Counts each edge from both ends.
  uint64_t cut;
  std::array<Member, 3> strongest;
};

void add_vertex(const ScaledGraph& graph, std::span<const uint32_t> labels, uint32_t vertex,
                CommunitySums& tally) {
  uint64_t all = 0;
  uint64_t home = 0;
  uint64_t loops = 0;
  const uint32_t own = labels[vertex];
  for (uint64_t arc = graph.csr.offsets[vertex]; arc < graph.csr.offsets[vertex + 1]; ++arc) {
    const uint32_t target = graph.csr.targets[arc];
    const uint64_t units = graph.units_of(arc);
    all += units;
    home += units * static_cast<uint64_t>(labels[target] == own);
    loops += units * static_cast<uint64_t>(target == vertex);
  }
  tally.size += graph.ranks.is_root() ? 1 : 0;
  tally.inner += home + loops;
  tally.cut += all - home;
  const CommunitySums::Member member{home - loops, ~vertex};
  if (tally.strongest.back() < member) tally.offer(member);
}

detail::HostArray<CommunitySums> tally_first(const ScaledGraph& graph,
                                             std::span<const uint32_t> labels, uint32_t count) {
  detail::HostArray<CommunitySums> tallies(count);
  constexpr std::size_t slots = 256;
  std::vector<tbb::spin_mutex> locks(64 * slots);
  detail::parallel_ranges(
      labels.size(), detail::light_grain, [&](std::size_t first, std::size_t last) {
        // A small cache, to avoid contention for the largest communities.
        std::vector<std::pair<uint32_t, CommunitySums>> cache(slots);
        const auto flush = [&](std::pair<uint32_t, CommunitySums>& entry) {
          if (entry.second.strongest.front().complemented == 0) return;
          const tbb::spin_mutex::scoped_lock lock(locks[entry.first % locks.size()]);
          tallies[entry.first].add(std::exchange(entry.second, {}));
        };
        for (std::size_t v = first; v < last; ++v) {
          if (labels[v] >= count) continue;
          auto& entry = cache[labels[v] % slots];
          if (entry.first != labels[v]) flush(entry);
          entry.first = labels[v];
          add_vertex(graph, labels, static_cast<uint32_t>(v), entry.second);
        }
        for (auto& entry : cache) flush(entry);
      });
  graph.ranks.allreduce(std::span(tallies), [](CommunitySums sum, const CommunitySums& other) {
    sum.add(other);
    return sum;
  });
  return tallies;
}

}  // namespace

std::vector<CommunitySummary> summarise_first(const ScaledGraph& graph,
                                              std::span<const uint32_t> labels, uint32_t count) {
  const detail::HostArray<CommunitySums> tallies = tally_first(graph, labels, count);
  std::vector<CommunitySummary> summaries(count);
  for (std::size_t c = 0; c < count; ++c) {
    const auto& [size, inner, cut, strongest] = tallies[c];
    const uint64_t volume = std::min(inner + cut, graph.scale.total_strength - inner - cut);
    summaries[c] = {static_cast<uint32_t>(size), graph.weight_of(inner / 2), graph.weight_of(cut),
                    cut != 0 ? static_cast<double>(cut) / static_cast<double>(volume) : 0};
    std::ranges::transform(strongest, summaries[c].strongest.begin(),
                           [](CommunitySums::Member member) { return ~member.complemented; });
  }
  return summaries;
}

std::vector<double> links_among_first(const ScaledGraph& graph, std::span<const uint32_t> labels,
                                      uint32_t count) {
  std::vector<uint64_t> sums(std::size_t{count} * count);
  tbb::enumerable_thread_specific<std::vector<uint64_t>> of_threads(sums);
  detail::parallel_ranges(
      labels.size(), detail::light_grain, [&](std::size_t first, std::size_t last) {
        std::vector<uint64_t>& own = of_threads.local();
        for (std::size_t v = first; v < last; ++v) {
          if (labels[v] >= count) continue;
          for (uint64_t arc = graph.csr.offsets[v]; arc < graph.csr.offsets[v + 1]; ++arc) {
            const uint32_t other = labels[graph.csr.targets[arc]];
            if (other < count && other != labels[v])
              own[std::size_t{labels[v]} * count + other] += graph.units_of(arc);
          }
        }
      });
  for (const auto& own : of_threads) std::ranges::transform(sums, own, sums.begin(), std::plus());
  graph.ranks.allreduce(std::span(sums), std::plus());
  std::vector<double> links(sums.size());
  std::ranges::transform(sums, links.begin(),
                         [&](uint64_t units) { return graph.weight_of(units); });
  return links;
}

}  // namespace graph

std::vector<CommunitySummary> summarise(const CsrGraph& graph,
                                        std::span<const std::uint32_t> labels, unsigned threads) {
  graph::check_labels(labels, graph.vertex_count());
  return detail::with_threads(threads, [&] {
    std::optional<graph::DirectedModularity> directed;
    const CsrGraph edges =
        graph.directed ? directed.emplace(graph, mpi::Communicator()).both_ways.view(false) : graph;
    return graph::summarise_first({edges, graph::check_and_scale(edges)}, labels,
                                  labels.empty() ? 0 : std::ranges::max(labels) + 1);
  });
}

}  // namespace kernwell
