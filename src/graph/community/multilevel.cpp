// Louvain and Leiden community detection, maximising modularity or the constant Potts model (CPM).
// This is the outer loop, which drives any CommunityBackend. One V-cycle runs local moving on a
// level, contracts its communities into the vertices of the next, and repeats; it then projects the
// labels back down, and runs local moving again from the communities' borders. Local moving visits
// the frontier: at first every vertex, later those with a neighbour that moved. Its rules are in
// kernels/louvain_rules.h, and make the labels independent of device, threads and ranks. Leiden
// adds a refinement before each contraction (see coarsen()), ends each V-cycle by splitting
// communities into connected components, and repeats V-cycles until the quality is stable. The
// papers are Blondel, Guillaume, Lambiotte and Lefebvre, "Fast unfolding of communities in large
// networks" (2008), and Traag, Waltman and van Eck, "From Louvain to Leiden: guaranteeing
// well-connected communities" (2019).
#include "graph/community/multilevel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace kernwell::graph {
namespace {

using std::uint32_t;

constexpr double units_per_quality = 0x1p40;
constexpr uint32_t rounds_per_iteration = 8;
// Fewer rounds cost less, and on a sparse graph neighbours still seldom move at the same time.
constexpr uint32_t rounds_of_large_sparse_level = 4;
// Local moving ends when an iteration gains at most min_gain, or this fraction of the gain so far.
constexpr double min_gain = 1e-4;
constexpr double min_fraction_of_level = 0.06;
// On a level with more vertices than this, an iteration costs more and so must gain more.
constexpr uint32_t large_level = 100'000;
constexpr double min_gain_of_large_descent = 1e-3;
constexpr double min_fraction_of_large_level = 0.15;
// The first level costs the most, and its descent makes up for moves that were left out.
constexpr double min_fraction_of_large_first_level = 1.0 / 3;
// Until Leiden is stable, one more iteration on a frontier costs less than one more V-cycle.
constexpr double min_fraction_of_settling = 0.01;
// Leiden is stable once a V-cycle gains no more than this. On a large graph it also is once the
// next one is expected to gain at most this fraction of the quality.
constexpr double min_leiden_gain = 1e-5;
constexpr double min_fraction_of_large_graph = 5e-4;
// A V-cycle with this many levels has stalled, since levels usually shrink much faster.
constexpr unsigned stalled_levels = 16;

enum class Admission { randomized, free };

struct VCycle {
  unsigned levels = 1;
  // For each level but the last, CommunityBackend::parents(); only if a hierarchy is wanted.
  std::vector<std::vector<std::uint32_t>> parents{};
};

// Runs V-cycles on a back end, and keeps the best partition that any of them finds.
class Multilevel {
 public:
  Multilevel(CommunityBackend& backend, const GraphSize& size, Method method,
             const ClusterOptions& options);

  void run_start();
  Communities finish();

 private:
  using Kind = Communities::Step::Kind;

  struct Level {
    std::uint32_t vertices = 0;
    // The quality that this level's stats() omit, because contraction drops the communities that
    // have no neighbours.
    double hidden_quality = 0;
  };

  double improve(bool from_singletons);
  double keep_if_best(VCycle cycle);
  // Whether the simultaneous moves of one round can overfill a community; see is_admitted().
  [[nodiscard]] bool needs_admission() const;
  VCycle run_cycle(bool from_singletons, Admission admission);
  bool coarsen(bool from_singletons, VCycle& cycle);
  bool contract(VCycle& cycle);
  double move_vertices(Kind kind, bool from_singletons);
  double iterate();
  [[nodiscard]] bool is_large() const { return levels_.back().vertices > large_level; }
  [[nodiscard]] bool is_dense() const { return size_.arcs >= std::uint64_t{8} * size_.vertices; }
  [[nodiscard]] bool is_stable(double quality, double gain, double earlier_gain) const;
  [[nodiscard]] unsigned refining_iterations() const;
  [[nodiscard]] bool has_converged(Kind kind, bool from_singletons, double gain,
                                   double level_gain) const;
  void record(Kind kind, unsigned iteration);
  double level_quality() { return quality_function_.quality(backend_.stats()); }

  CommunityBackend& backend_;
  GraphSize size_;
  Method method_;
  const ClusterOptions& options_;
  QualityFunction quality_function_;
  Sweep sweep_{};
  std::vector<Level> levels_;
  unsigned cycles_ = 0;
  double done_ = 0;
  detail::Stopwatch step_clock_;
  std::vector<Communities::Step> record_;
  detail::Stopwatch clock_;
  Communities best_;
};

Multilevel::Multilevel(CommunityBackend& backend, const GraphSize& size, Method method,
                       const ClusterOptions& options)
    : backend_(backend),
      size_(size),
      method_(method),
      options_(options),
      quality_function_(size.scale, options.objective, options.resolution) {
  const auto total = static_cast<double>(std::max<std::uint64_t>(size.scale.total_strength, 1));
  sweep_.is_directed = size.scale.directed_total != 0 ? 1 : 0;
  sweep_.scaled_resolution = quality_function_.scaled_resolution();
  sweep_.gain_units = static_cast<float>(2 * units_per_quality / total);
  sweep_.salt =
      mix_bits(static_cast<uint32_t>(options.seed >> 32)) ^ static_cast<uint32_t>(options.seed);
}

void Multilevel::run_start() {
  backend_.start(options_.objective);
  double quality = -std::numeric_limits<double>::infinity();
  if (!options_.initial.empty()) {
    backend_.resume(options_.initial);
    backend_.split_components();
    quality = keep_if_best({});
    backend_.resume({});
  }
  const unsigned max_cycles = method_ == Method::leiden ? options_.leiden_iterations : 1;
  double earlier_gain = 0;
  for (unsigned cycles = 1;; ++cycles) {
    const bool from_singletons = cycles == 1 && options_.initial.empty();
    const double before = std::exchange(quality, improve(from_singletons));
    const double gain = quality - before;
    if (max_cycles != 0 ? cycles == max_cycles : is_stable(quality, gain, earlier_gain)) break;
    earlier_gain = cycles > 1 ? gain : 0;
    backend_.resume({});
  }
}

// Gains fall about geometrically from the second V-cycle on. `earlier_gain` is 0 if it is unknown.
bool Multilevel::is_stable(double quality, double gain, double earlier_gain) const {
  if (!(gain > min_leiden_gain)) return true;
  const double next_gain = gain < earlier_gain ? gain * gain / earlier_gain : gain;
  return size_.vertices > large_level &&
         next_gain <= min_fraction_of_large_graph * std::abs(quality);
}

Communities Multilevel::finish() {
  best_.resolution = options_.resolution;
  best_.steps = std::move(record_);
  best_.seconds.cluster += clock_.lap();
  return std::move(best_);
}

// Runs a V-cycle, and returns its quality. Random admission ignores the edges among rejected
// movers, so a clique may grow by only a few vertices per level. After such a stall, a second cycle
// admits every mover, and a third moves out the vertices that lower the quality.
double Multilevel::improve(bool from_singletons) {
  VCycle first = run_cycle(from_singletons, Admission::randomized);
  const bool has_stalled = needs_admission() && first.levels >= stalled_levels;
  double quality = keep_if_best(std::move(first));
  if (!has_stalled) return quality;
  for (const Admission admission : {Admission::free, Admission::randomized}) {
    backend_.resume({});
    quality = keep_if_best(run_cycle(false, admission));
  }
  return quality;
}

// Keeps the first level's communities if they are the best so far, and returns their quality.
double Multilevel::keep_if_best(VCycle cycle) {
  const CommunityStats stats = backend_.stats();
  const double quality = quality_function_.quality(stats);
  if (best_.count != 0 && quality <= best_.quality) return quality;
  const auto groups = std::ranges::count_if(stats.sizes, [](uint32_t size) { return size > 1; });
  backend_.renumber(numbers_by_size(stats.sizes), static_cast<uint32_t>(groups));
  backend_.finish();
  best_.seconds.cluster += clock_.lap();
  best_.labels = backend_.labels();
  best_.seconds.transfer += clock_.lap();
  best_.count = static_cast<uint32_t>(stats.sizes.size()) + stats.unlisted;
  best_.quality = quality;
  best_.levels = cycle.levels;
  best_.finer_levels = std::move(cycle.parents);
  return quality;
}

bool Multilevel::needs_admission() const {
  // Under modularity at resolution 1 or less, even all leaves of a star gain by joining its hub.
  return options_.objective == Objective::cpm || options_.resolution > 1;
}

VCycle Multilevel::run_cycle(bool from_singletons, Admission admission) {
  sweep_.limits_inflow = admission == Admission::randomized && needs_admission() ? 1 : 0;
  ++cycles_;
  step_clock_.lap();
  levels_.assign(1, {size_.vertices});
  VCycle cycle;
  while (coarsen(from_singletons, cycle)) from_singletons = method_ == Method::louvain;
  cycle.parents.resize(options_.hierarchy ? cycle.levels - 1 : 0);
  while (levels_.size() > 1) {
    backend_.expand();
    levels_.pop_back();
    move_vertices(Kind::descend, false);
  }
  if (method_ == Method::leiden) {
    backend_.split_components();
    record(Kind::split, 1);
  }
  return cycle;
}

// Runs local moving on the top level and contracts it. Returns whether that added a level.
bool Multilevel::coarsen(bool from_singletons, VCycle& cycle) {
  const double gain = move_vertices(Kind::move, from_singletons);
  if (gain == 0 && from_singletons) return false;
  const unsigned levels_below = std::exchange(cycle.levels, static_cast<unsigned>(levels_.size()));
  const bool gains_enough = gain == 0 || gain > options_.least_pass_gain.value_or(0);
  if (levels_.size() == options_.max_passes || !gains_enough) return false;
  if (method_ == Method::louvain) return contract(cycle);

  // Leiden's refinement splits each community into subcommunities: every vertex starts again as a
  // singleton, and may join only neighbours from its own community. The subcommunities become the
  // next level's vertices, which start out grouped by the unrefined communities, so a part of a
  // community can move there as a whole. The paper merges one singleton at a time, into a randomly
  // chosen subcommunity, and requires both to be well connected to their community. Here singletons
  // move in parallel rounds, greedily to the best subcommunity, without that test (see also
  // refining_iterations()). A subcommunity may therefore be disconnected: connectivity comes from
  // split_components() in run_cycle(), and the paper's stronger guarantees are not claimed.
  backend_.begin_refinement();
  // A refinement that merges nothing shows that singletons are no worse, so the level keeps them.
  if (move_vertices(Kind::refine, true) > 0) return contract(cycle);
  cycle.levels = levels_below;
  return false;
}

bool Multilevel::contract(VCycle& cycle) {
  const double before = options_.statistics ? record_.back().quality : 0;
  const uint32_t vertices = backend_.contract();
  if (vertices == 0) return false;
  levels_.push_back({vertices, options_.statistics ? before - level_quality() : 0});
  if (options_.hierarchy) cycle.parents.push_back(backend_.parents());
  if (method_ == Method::leiden) backend_.end_refinement();
  record(Kind::contract, 1);
  return true;
}

// Runs local moving until it settles. Returns the gain, which is 0 only if no vertex tried to move.
double Multilevel::move_vertices(Kind kind, bool from_singletons) {
  double level_gain = 0;
  const unsigned most = kind == Kind::refine ? refining_iterations() : options_.max_iterations;
  sweep_.rounds = is_large() && !is_dense() ? rounds_of_large_sparse_level : rounds_per_iteration;
  // At first so many vertices move that the frontier would hold nearly all the others.
  const unsigned full_iterations = is_large() && is_dense() ? 2 : 1;
  for (unsigned iteration = 1; iteration <= most; ++iteration) {
    detail::checkpoint(options_.monitor, "clustering", done_);
    done_ += (1 - done_) / 32;  // The number of iterations is not known ahead.
    sweep_.salt = mix_bits(sweep_.salt + 0x9E3779B9U);
    sweep_.activates_all = from_singletons && iteration <= full_iterations ? 1 : 0;
    sweep_.moves_only_singletons = kind == Kind::refine && most == 1 ? 1 : 0;
    const double gain = iterate();
    level_gain += gain;
    detail::log(options_.monitor, LogLevel::debug,
                fmt::format("level {}, {} vertices: {} {} gains {:.7f}", levels_.size(),
                            levels_.back().vertices, to_string(kind), iteration, gain));
    record(kind, iteration);
    if (has_converged(kind, from_singletons, gain, level_gain)) break;
  }
  return level_gain;
}

// One pass over the frontier. Returns the sum of the gains that each move would bring on its own.
double Multilevel::iterate() {
  backend_.plan(sweep_, {0, levels_.back().vertices});
  for (uint32_t round = 0; round < sweep_.rounds; ++round) {
    backend_.choose(sweep_, round);
    backend_.exchange_moves(sweep_, round);
  }
  return static_cast<double>(backend_.take_gain()) / units_per_quality;
}

// Refinement is usually one pass in which only singletons move, as in the paper. That would leave a
// large level of a dense graph in so many pieces that contraction removes hardly an arc. There, any
// vertex may move within its community, for up to three iterations.
unsigned Multilevel::refining_iterations() const {
  return is_dense() && is_large() ? std::min(options_.max_iterations, 3U) : 1;
}

bool Multilevel::has_converged(Kind kind, bool from_singletons, double gain,
                               double level_gain) const {
  const bool is_first = levels_.size() == 1;
  const auto asked = is_first && options_.least_first_pass_gain ? options_.least_first_pass_gain
                                                                : options_.least_iteration_gain;
  if (asked) return gain <= *asked;
  const auto gains_at_most = [&](double amount, double fraction) {
    return gain <= std::max(amount, fraction * level_gain);
  };
  if (!is_large()) return gains_at_most(min_gain, min_fraction_of_level);
  const bool settles = method_ == Method::leiden && options_.leiden_iterations == 0;
  if (settles && (kind == Kind::descend || (is_first && !from_singletons)))
    return gains_at_most(min_gain, min_fraction_of_settling);
  if (kind == Kind::descend)
    return gains_at_most(min_gain_of_large_descent, min_fraction_of_large_level);
  return gains_at_most(min_gain, is_first && kind == Kind::move ? min_fraction_of_large_first_level
                                                                : min_fraction_of_large_level);
}

void Multilevel::record(Kind kind, unsigned iteration) {
  if (!options_.statistics) return;
  backend_.finish();
  const double seconds = step_clock_.lap();
  const Level& level = levels_.back();
  record_.push_back({kind, cycles_, static_cast<unsigned>(levels_.size()), iteration,
                     level.vertices, level.hidden_quality + level_quality(), seconds});
  step_clock_.lap();
}

}  // namespace

std::string_view to_string(Communities::Step::Kind kind) {
  constexpr std::array names{"move", "refine", "contract", "descend", "split"};
  return names.at(static_cast<std::size_t>(kind));
}

void check_options(const ClusterOptions& options, std::size_t vertices) {
  check_resolution(options.resolution);
  if (options.max_passes == 0 || options.max_iterations == 0) {
    throw UsageError("the most passes and the most iterations must each be at least 1");
  }
  for (const auto& least :
       {options.least_pass_gain, options.least_iteration_gain, options.least_first_pass_gain}) {
    if (least && !(*least >= 0)) throw UsageError("a least gain must be 0 or more");
  }
  if (!options.initial.empty()) check_labels(options.initial, vertices);
}

unsigned starts_for(const GraphSize& size, Method method) {
  constexpr std::uint64_t max_starts = 8;
  // A dense graph has a few large communities, and so a few deep local optima that further V-cycles
  // do not leave. Leiden spends more on it.
  const std::uint64_t density = method == Method::leiden ? size.arcs / size.vertices / 8 : 1;
  const std::uint64_t affordable_size = std::clamp<std::uint64_t>(density, 1, max_starts) << 19;
  return static_cast<unsigned>(
      std::clamp<std::uint64_t>(affordable_size / (size.arcs + size.vertices), 1, max_starts));
}

Communities optimise(CommunityBackend& backend, const GraphSize& size, Method method,
                     const ClusterOptions& options, unsigned starts) {
  Multilevel runs(backend, size, method, options);
  for (unsigned start = 0; start < starts; ++start) runs.run_start();
  detail::checkpoint(options.monitor, "clustering", 1);
  return runs.finish();
}

}  // namespace kernwell::graph
