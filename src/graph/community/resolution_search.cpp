// Finds a resolution for a wanted number of communities. That number rises with the resolution,
// though not strictly, so the search steps outwards until it has passed the target, and then
// bisects on a logarithmic scale.
#include <fmt/format.h>

#include "base/reporting.hpp"
#include "base/text.hpp"
#include "graph/community/quality_function.hpp"
#include "graph/community/sizing.hpp"
#include "graph/io/table/fields.hpp"

namespace kernwell::graph {
namespace {

struct Census {
  std::uint32_t counted = 0;
  bool can_merge = false;
};

// No resolution merges a connected component with another, and real graphs have thousands of tiny
// ones. So those under a tenth of the wanted mean size are not counted.
Census census_of(const ScaledGraph& graph, const Communities& found, std::uint32_t target) {
  Census census;
  for (const CommunitySummary& community : summarise_first(graph, found.labels, found.count)) {
    const bool is_tiny = 10 * std::uint64_t{community.size} < found.labels.size() / target;
    census.counted += community.cut_weight != 0 || !is_tiny ? 1 : 0;
    census.can_merge = census.can_merge || community.cut_weight != 0;
  }
  return census;
}

// To three digits, so that the user can give it again.
double typable(double resolution) {
  return parse_number(fmt::format("{:.3g}", std::min(resolution, max_resolution))).value_or(0);
}

// Under CPM the resolution is a density, so the search starts from the graph's.
double first_resolution(const ScaledGraph& graph, Objective objective) {
  if (objective != Objective::cpm || graph.scale.total_strength == 0) return 1;
  const auto vertices = static_cast<double>(graph.csr.vertex_count());
  return typable(graph.weight_of(graph.scale.total_strength) / vertices / vertices);
}

}  // namespace

Communities search_resolution(const ScaledGraph& graph, const ClusterOptions& options,
                              const std::function<Communities(double resolution)>& cluster) {
  constexpr unsigned max_runs = 24;
  const std::uint32_t target = options.target_count;
  const auto miss = [&](std::uint32_t count) {
    return std::max(count, target) - std::min(count, target);
  };
  Communities best;
  Communities::Seconds seconds;
  std::uint32_t best_count = 0;
  double low = 0;  // A resolution that gave too few, and one that gave too many; or 0.
  double high = 0;
  double resolution = first_resolution(graph, options.objective);
  for (unsigned run = 0; run < max_runs; ++run) {
    Communities found = cluster(resolution);
    seconds += found.seconds;
    const auto [count, can_merge] = census_of(graph, found, target);
    detail::log(options.monitor, LogLevel::info,
                fmt::format("resolution {} gives {} communities", resolution, count));
    const bool is_at_limit = count > target ? !can_merge : found.count == found.labels.size();
    if (run == 0 || miss(count) < miss(best_count)) {
      best = std::move(found);
      best_count = count;
    }
    if (miss(count) <= target / 50 || is_at_limit) break;
    (count < target ? low : high) = resolution;
    resolution = typable(high == 0  ? 4 * low
                         : low == 0 ? high / 4
                                    : std::sqrt(low) * std::sqrt(high));
    if (resolution == low || resolution == high) break;
  }
  if (miss(best_count) > std::max(target / 10, 1U)) {
    detail::log(options.monitor, LogLevel::warning,
                fmt::format("no resolution gave about {} communities; the nearest was {}", target,
                            best_count));
  }
  if (best.count != best_count) {
    detail::log(
        options.monitor, LogLevel::warning,
        fmt::format("there are {} communities, and also {} that no edge joins to them", best_count,
                    detail::counted(best.count - best_count, "small component")));
  }
  best.seconds = seconds;
  return best;
}

}  // namespace kernwell::graph
