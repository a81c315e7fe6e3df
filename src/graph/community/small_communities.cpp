// Merges small communities, smallest first, each into the neighbour with which the objective gains
// most or loses least. One that is still too small then takes its turn again. A community only ever
// joins one that is at least as large, so each arc is handled a logarithmic number of times.
#include <fmt/format.h>

#include <numeric>
#include <queue>

#include "base/reporting.hpp"
#include "base/text.hpp"
#include "graph/community/quality_function.hpp"
#include "graph/community/sizing.hpp"

namespace kernwell::graph {
namespace {

using std::uint32_t;
using std::uint64_t;

struct CommunityArc {
  uint32_t from;
  uint32_t to;
  uint64_t units;
};

class SmallCommunityMerger {
 public:
  SmallCommunityMerger(const ScaledGraph& graph, const ClusterOptions& options,
                       const Communities& found)
      : graph_(graph), min_size_(options.min_size), parents_(found.count), arcs_(found.count) {
    const bool is_cpm = options.objective == Objective::cpm;
    cost_of_pair_ = found.resolution;
    // The totals are fractions of the whole, since their product could overflow.
    const double whole = graph.weight_of(std::max<uint64_t>(graph.scale.total_strength, 1));
    if (!is_cpm) cost_of_pair_ *= whole;
    for (const CommunitySummary& community : summarise_first(graph, found.labels, found.count)) {
      sizes_.push_back(community.size);
      totals_.push_back(is_cpm ? community.size
                               : (2 * community.inner_weight + community.cut_weight) / whole);
    }
    imbalances_.resize(found.count);
    for (std::size_t v = 0; v < graph.directed_strengths.size(); ++v) {
      const uint64_t sums = graph.directed_strengths[v];
      imbalances_[found.labels[v]] +=
          (static_cast<double>(sums >> 32) - static_cast<double>(sums & UINT32_MAX)) /
          static_cast<double>(2 * graph.scale.directed_total);
    }
    std::iota(parents_.begin(), parents_.end(), 0U);
    for (const CommunityArc& arc : graph.ranks.concatenate(arcs_of_small(found.labels)))
      arcs_[arc.from].push_back(arc);
  }

  void merge_all() {
    for (uint32_t c = 0; c < sizes_.size(); ++c) {
      if (!arcs_[c].empty()) waiting_.emplace(sizes_[c], c);
    }
    while (!waiting_.empty()) {
      const auto [size, community] = waiting_.top();
      waiting_.pop();
      if (parents_[community] == community && sizes_[community] == size) merge(community);
    }
  }

  void relabel(Communities& found) {
    std::vector<uint32_t> places(sizes_.size(), ~0U);
    std::vector<uint32_t> sizes;
    for (uint32_t& label : found.labels) {
      const uint32_t root = root_of(label);
      if (places[root] == ~0U) {
        places[root] = static_cast<uint32_t>(sizes.size());
        sizes.push_back(sizes_[root]);
      }
      label = places[root];
    }
    const std::vector<uint32_t> numbers = numbers_by_size(sizes);
    for (uint32_t& label : found.labels) label = numbers[label];
    found.count = static_cast<uint32_t>(sizes.size());
  }

 private:
  [[nodiscard]] std::vector<CommunityArc> arcs_of_small(const std::vector<uint32_t>& labels) const {
    std::vector<CommunityArc> arcs;
    for (std::size_t v = 0; v < labels.size(); ++v) {
      if (sizes_[labels[v]] >= min_size_) continue;
      for (uint64_t arc = graph_.csr.offsets[v]; arc < graph_.csr.offsets[v + 1]; ++arc) {
        const CommunityArc leaving{labels[v], labels[graph_.csr.targets[arc]],
                                   graph_.units_of(arc)};
        if (leaving.from != leaving.to && leaving.units != 0) arcs.push_back(leaving);
      }
    }
    return arcs;
  }

  uint32_t root_of(uint32_t community) {
    while (parents_[community] != community) {
      parents_[community] = parents_[parents_[community]];
      community = parents_[community];
    }
    return community;
  }

  // Takes a community's arcs, summed for each of its present neighbours, in their order.
  std::vector<CommunityArc> take_links(uint32_t community) {
    std::vector<CommunityArc> arcs = std::exchange(arcs_[community], {});
    for (CommunityArc& arc : arcs) arc.to = root_of(arc.to);
    std::ranges::sort(arcs, {}, &CommunityArc::to);
    std::vector<CommunityArc> links;
    for (const CommunityArc& arc : arcs) {
      if (arc.to == community) continue;
      if (links.empty() || links.back().to != arc.to) links.push_back({community, arc.to, 0});
      links.back().units += arc.units;
    }
    return links;
  }

  void merge(uint32_t community) {
    const std::vector<CommunityArc> links = take_links(community);
    if (links.empty()) return;
    const auto gain = [&](const CommunityArc& link) {
      return graph_.weight_of(link.units) - cost_of_pair_ * totals_[community] * totals_[link.to] +
             cost_of_pair_ * imbalances_[community] * imbalances_[link.to];
    };
    const uint32_t best = parents_[community] = std::ranges::max(links, {}, gain).to;
    totals_[best] += totals_[community];
    imbalances_[best] += imbalances_[community];
    sizes_[best] += sizes_[community];
    if (sizes_[best] >= min_size_) return;
    arcs_[best].insert(arcs_[best].end(), links.begin(), links.end());
    waiting_.emplace(sizes_[best], best);
  }

  using Turn = std::pair<uint32_t, uint32_t>;  // A size, and the community that had it.

  const ScaledGraph& graph_;
  uint32_t min_size_;
  double cost_of_pair_;
  std::vector<uint32_t> sizes_;
  std::vector<double> totals_;
  std::vector<double> imbalances_;  // Under directed modularity, what leaves less what enters.
  std::vector<uint32_t> parents_;
  std::vector<std::vector<CommunityArc>> arcs_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> waiting_;
};

}  // namespace

void merge_small_communities(const ScaledGraph& graph, const ClusterOptions& options,
                             Communities& found) {
  SmallCommunityMerger merger(graph, options, found);
  merger.merge_all();
  merger.relabel(found);
}

void warn_of_small_communities(const Communities& found, const ClusterOptions& options) {
  std::vector<uint32_t> sizes(found.count);
  for (const uint32_t label : found.labels) ++sizes[label];
  const auto small =
      std::ranges::count_if(sizes, [&](uint32_t size) { return size < options.min_size; });
  if (small == 0) return;
  detail::log(
      options.monitor, LogLevel::warning,
      fmt::format("kept {} of under {} vertices, which no edge joins to another community",
                  detail::counted(static_cast<uint64_t>(small), "component"), options.min_size));
}

}  // namespace kernwell::graph
