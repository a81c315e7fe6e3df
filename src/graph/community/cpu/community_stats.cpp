#include <algorithm>
#include <array>

#include "base/instruction_set.hpp"
#include "base/parallel.hpp"
#include "graph/arc_batches.hpp"
#include "graph/community/cpu/level_operations.hpp"

namespace kernwell::graph::cpu {
namespace {

using detail::light_grain;
using detail::parallel_ranges;
using std::uint32_t;

// For rows without weights that lie in order.
std::uint64_t count_cut_arcs(const std::uint64_t* offsets, const uint32_t* targets,
                             const uint32_t* labels, std::size_t first, std::size_t last) {
  return detail::run_with(detail::best_instruction_set(), [&](auto) {
    std::uint64_t cut = 0;
    each_arc_batch(
        offsets, first, last, [&](std::size_t v) { return labels[v]; },
        [&](std::uint64_t start, std::size_t count, const uint32_t* own) {
          for (std::size_t i = 0; i < count; ++i)
            cut += labels[targets[start + i]] != own[i] ? 1 : 0;
        });
    return cut;
  });
}

template <class Weight>
std::uint64_t cut_of(const Level<Weight>& level) {
  std::uint64_t cut = 0;
  parallel_ranges(level.count, level.grain(), [&](std::size_t first, std::size_t last) {
    if (level.weights == nullptr && level.stride == 1) {
      atomic_add_relaxed(
          cut, count_cut_arcs(level.bounds, level.targets, level.labels.data(), first, last));
      return;
    }
    std::uint64_t sum = 0;
    for (std::size_t v = first; v < last; ++v) {
      const Row<Weight> row = level.row(v);
      const uint32_t own = level.labels[v];
      for (std::size_t i = 0; i < row.length; ++i) {
        sum += row.weight(i) * static_cast<Weight>(level.labels[row.targets[i]] != own);
      }
    }
    atomic_add_relaxed(cut, sum);
  });
  return cut;
}

struct Membership {
  uint32_t size;
  uint32_t complemented_first;  // ~(first vertex), so that a maximum can start from zeroed memory.
};

// Counts in a small local cache first, to avoid contention on the largest communities' atomics.
void count_members(const HostArray<uint32_t>& labels, std::size_t first, std::size_t last,
                   HostArray<Membership>& members) {
  struct Entry {
    uint32_t label = 0;
    Membership found{};
  };
  const auto flush = [&](const Entry& entry) {
    if (entry.found.size == 0) return;
    atomic_add_relaxed(members[entry.label].size, entry.found.size);
    atomic_max(members[entry.label].complemented_first, entry.found.complemented_first);
  };
  std::array<Entry, 2048> cache{};
  for (std::size_t v = first; v < last; ++v) {
    Entry& entry = cache[labels[v] % cache.size()];
    if (entry.found.size == 0 || entry.label != labels[v]) {
      flush(std::exchange(entry, {labels[v], {0, ~static_cast<uint32_t>(v)}}));
    }
    ++entry.found.size;
  }
  std::ranges::for_each(cache, flush);
}

}  // namespace

template <class Weight>
CommunityStats collect_stats(const Level<Weight>& level, LabelListing& listing) {
  HostArray<Membership> members(level.count);
  parallel_ranges(level.count, light_grain, [&](std::size_t first, std::size_t last) {
    count_members(level.labels, first, last, members);
  });
  HostArray<std::uint8_t> kinds(level.count);
  constexpr std::uint8_t listed = 1;
  constexpr std::uint8_t single = 2;
  detail::parallel_each(level.count, light_grain, [&](std::size_t v) {
    const auto [size, complemented_first] = members[level.labels[v]];
    if (~complemented_first != v) return;
    kinds[v] = size > 1 ? listed : level.totals[level.labels[v]] != 0 ? listed | single : single;
  });
  const auto labels_of = [&](std::uint8_t kind) {
    const auto is_wanted = [&](std::size_t v) { return (kinds[v] & kind) != 0; };
    const detail::PrefixSum places(level.count, is_wanted);
    HostArray<uint32_t> labels(places.total());
    places.each([&](std::size_t v, std::size_t place) {
      if (is_wanted(v)) labels[place] = level.labels[v];
    });
    return labels;
  };
  listing = {labels_of(listed), labels_of(single)};
  const std::size_t count = listing.listed.size();
  CommunityStats stats{std::vector<uint32_t>(count), std::vector<std::uint64_t>(count),
                       cut_of(level)};
  detail::parallel_each(count, light_grain, [&](std::size_t i) {
    stats.sizes[i] = members[listing.listed[i]].size;
    stats.totals[i] = level.totals[listing.listed[i]];
  });
  stats.unlisted =
      static_cast<uint32_t>(std::ssize(listing.singles) - std::ranges::count(stats.sizes, 1U));
  return stats;
}

template CommunityStats collect_stats(const Level<std::uint32_t>&, LabelListing&);
template CommunityStats collect_stats(const Level<std::uint64_t>&, LabelListing&);

}  // namespace kernwell::graph::cpu
