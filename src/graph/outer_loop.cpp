#include "graph/outer_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/reporting.hpp"

namespace kernwell::graph {
namespace {

using detail::Stopwatch;
using std::uint32_t;

constexpr double units_per_modularity = 0x1p40;
constexpr uint32_t rounds_per_iteration = 8;
// An iteration that gains less than either of these ends a visit to a level.
constexpr double least_gain = 1e-4;
constexpr double least_share_of_level = 0.06;

enum class Direction { up, down };

// Numbers by falling size, then by place. Most communities of a sparse graph can be single
// vertices, which need no sorting.
std::vector<uint32_t> numbers_by_size(const std::vector<uint32_t>& sizes) {
  std::vector<uint32_t> larger;
  for (uint32_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > 1) larger.push_back(i);
  }
  std::ranges::stable_sort(larger, std::greater{}, [&](uint32_t i) { return sizes[i]; });
  std::vector<uint32_t> numbers(sizes.size());
  uint32_t next = 0;
  for (const uint32_t i : larger) numbers[i] = next++;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 1) numbers[i] = next++;
  }
  return numbers;
}

double modularity_of(const Census& census, std::uint64_t total_strength, double resolution) {
  if (total_strength == 0) return 0;
  const auto total = static_cast<double>(total_strength);
  double squares = 0;
  for (const std::uint64_t strength : census.totals) {
    squares += static_cast<double>(strength) * static_cast<double>(strength);
  }
  return static_cast<double>(total_strength - census.cut) / total -
         resolution * (squares / (total * total));
}

class Optimiser {
 public:
  Optimiser(LouvainSteps& steps, const GraphSize& size, const LouvainOptions& options)
      : steps_(steps), size_(size), options_(options) {
    const auto total = static_cast<double>(std::max<std::uint64_t>(size.total_strength, 1));
    // Devices disagree about denormals, and a pull this small changes no score.
    const double pull = options.resolution / total;
    sweep_.pull = pull < 0x1p-100 ? 0 : static_cast<float>(pull);
    sweep_.rounds = rounds_per_iteration;
    sweep_.gain_units = static_cast<float>(2 * units_per_modularity / total);
    sweep_.salt =
        mix_bits(static_cast<uint32_t>(options.seed >> 32)) ^ static_cast<uint32_t>(options.seed);
  }

  // Goes up through the levels and down again. Returns how many there were.
  unsigned optimise() {
    steps_.start();
    std::vector<uint32_t> sizes{size_.vertices};
    while (move_vertices(sizes, Direction::up) && sizes.size() < options_.max_passes) {
      const uint32_t coarse = steps_.contract();
      if (coarse == 0) break;
      sizes.push_back(coarse);
    }
    const auto levels = static_cast<unsigned>(sizes.size());
    while (sizes.size() > 1) {
      steps_.expand();
      sizes.pop_back();
      move_vertices(sizes, Direction::down);
    }
    return levels;
  }

 private:
  // Returns whether any vertex of the top level moved.
  bool move_vertices(const std::vector<uint32_t>& sizes, Direction direction) {
    const bool up = direction == Direction::up;
    double level_gain = 0;
    for (unsigned iteration = 0; iteration < options_.max_iterations; ++iteration) {
      detail::checkpoint(options_.monitor, "clustering", done_);
      done_ += (1 - done_) / 32;  // The number of iterations is not known ahead.
      sweep_.salt = mix_bits(sweep_.salt + 0x9E3779B9U);
      sweep_.wakes_all = up && iteration == 0 ? 1 : 0;
      const double gain = iterate({0, sizes.back()});
      level_gain += gain;
      detail::log(options_.monitor, LogLevel::debug,
                  fmt::format("level {} {}, {} vertices, iteration {}: gain {:.7f} in {:.3f} ms",
                              sizes.size(), up ? "up" : "down", sizes.back(), iteration + 1, gain,
                              clock_.lap() * 1e3));
      if (gain <= std::max(least_gain, least_share_of_level * level_gain)) break;
    }
    return level_gain > 0;
  }

  // Returns the modularity that the moves would gain if each were made alone.
  double iterate(VertexRange owned) {
    steps_.plan(sweep_, owned);
    for (uint32_t round = 0; round < sweep_.rounds; ++round) {
      steps_.choose(sweep_, round);
      steps_.exchange_moves(sweep_, round);
    }
    return static_cast<double>(steps_.take_gain()) / units_per_modularity;
  }

  LouvainSteps& steps_;
  GraphSize size_;
  const LouvainOptions& options_;
  Sweep sweep_{};
  double done_ = 0;
  Stopwatch clock_;
};

}  // namespace

unsigned starts_for(const GraphSize& size) {
  constexpr std::uint64_t affordable_size = std::uint64_t{1} << 19;
  constexpr std::uint64_t most_starts = 8;
  return static_cast<unsigned>(
      std::clamp<std::uint64_t>(affordable_size / (size.arcs + size.vertices), 1, most_starts));
}

Communities run_louvain(LouvainSteps& steps, const GraphSize& size, const LouvainOptions& options,
                        unsigned starts) {
  Communities best;
  Stopwatch clock;
  steps.load();
  best.seconds.transfer += clock.lap();
  Optimiser optimiser(steps, size, options);
  for (unsigned attempt = 0; attempt < starts; ++attempt) {
    const unsigned levels = optimiser.optimise();
    const Census census = steps.census();
    const double modularity = modularity_of(census, size.total_strength, options.resolution);
    if (attempt > 0 && modularity <= best.modularity) continue;
    steps.renumber(numbers_by_size(census.sizes));
    best.seconds.cluster += clock.lap();
    best.labels = steps.labels();
    best.seconds.transfer += clock.lap();
    best.count = static_cast<uint32_t>(census.sizes.size());
    best.modularity = modularity;
    best.levels = levels;
  }
  best.seconds.cluster += clock.lap();
  best.peak_device_bytes = steps.peak_device_bytes();
  detail::checkpoint(options.monitor, "clustering", 1);
  return best;
}

}  // namespace kernwell::graph
