#include <oneapi/tbb/enumerable_thread_specific.h>

#include "base/parallel.hpp"
#include "graph/community/cpu/level_operations.hpp"
#include "graph/community/cpu/local_moving.hpp"
#include "graph/community/cpu/pending_totals.hpp"
#include "graph/community/partition_backend.hpp"

namespace kernwell::graph {
namespace cpu {
namespace {

using detail::light_grain;
using detail::parallel_each;
using detail::parallel_ranges;
using std::uint32_t;
using std::uint8_t;

template <class Weight>
class CpuBackend final : public PartitionBackend<Weight> {
 public:
  explicit CpuBackend(const FixedGraph<Weight>& graph) : graph_(graph) {}

  void load() override { levels_.push_back(level_of(graph_)); }

  void start(Objective objective) override {
    levels_.resize(1);
    Level<Weight>& level = levels_.front();
    level.strengths = HostArray<Weight>(level.count);
    parallel_each(level.count, level.grain(), [&](std::size_t v) {
      const Row<Weight> row = level.row(v);
      auto strength = static_cast<Weight>(graph_.strengths_are_degrees ? row.length : 0);
      for (std::size_t i = 0; !graph_.strengths_are_degrees && i < row.length; ++i) {
        strength += row.weight(i) * (row.targets[i] == v ? 2 : 1);
      }
      if (!graph_.strengths.empty()) strength = graph_.strengths[v];
      level.strengths[v] = objective == Objective::cpm ? 1 : strength;
    });
    sub_rounds_ = HostArray<uint8_t>(level.count);
    visits_ = HostArray<uint32_t>(level.count);
    moves_ = HostArray<Move>(level.count);
    make_singletons(level);
  }

  void resume(std::span<const uint32_t> labels) override {
    Level<Weight>& level = levels_.front();
    regroup(level, labels.empty() ? level.labels.data() : labels.data(), level.count);
  }

  // A counting sort by round that keeps the vertices ascending.
  void plan(const Sweep& sweep, VertexRange owned) override {
    const std::size_t tiles = (owned.end - owned.first + light_grain - 1) / light_grain;
    const auto tile_range = [&](std::size_t tile) {
      const auto first = static_cast<uint32_t>(owned.first + tile * light_grain);
      return VertexRange{first, std::min<uint32_t>(first + light_grain, owned.end)};
    };
    std::vector<std::vector<uint32_t>> places(tiles);
    parallel_each(tiles, 1, [&](std::size_t tile) {
      places[tile] = assign_and_count(sweep, tile_range(tile));
    });
    round_starts_.assign(sweep.rounds + 1, 0);
    uint32_t total = 0;
    for (uint32_t sub_round = 1; sub_round <= sweep.rounds; ++sub_round) {
      for (auto& of_tile : places) total += std::exchange(of_tile[sub_round], total);
      round_starts_[sub_round] = total;
    }
    parallel_each(tiles, 1, [&](std::size_t tile) {
      const auto [first, end] = tile_range(tile);
      for (uint32_t v = first; v < end; ++v) {
        if (sub_rounds_[v] != 0) visits_[places[tile][sub_rounds_[v]]++] = v;
      }
    });
  }

  void choose(const Sweep& sweep, uint32_t round) override {
    Level<Weight>& level = levels_.back();
    const auto vertices = vertices_of(round);
    parallel_ranges(vertices.size(), level.grain(), [&](std::size_t first, std::size_t last) {
      movers_.local().choose(level, sweep, vertices.subspan(first, last - first), &moves_[first]);
    });
  }

  void exchange_moves(const Sweep& sweep, uint32_t round) override {
    apply(sweep, vertices_of(round), moves_.data());
  }

  MoveList chosen_moves(uint32_t round) override {
    const auto vertices = vertices_of(round);
    const detail::PrefixSum places(vertices.size(),
                                   [&](std::size_t i) { return moves_[i].gain > 0; });
    MoveList list{std::vector<uint32_t>(places.total()), std::vector<Move>(places.total())};
    places.each([&](std::size_t i, std::size_t place) {
      if (moves_[i].gain <= 0) return;
      list.vertices[place] = vertices[i];
      list.moves[place] = moves_[i];
    });
    return list;
  }

  void apply_moves(const Sweep& sweep, MoveList list) override {
    apply(sweep, list.vertices, list.moves.data());
  }

  std::uint64_t take_gain() override { return std::exchange(gain_, 0); }

  void begin_refinement() override {
    Level<Weight>& level = levels_.back();
    auto refinement_bounds = std::move(level.labels);
    make_singletons(level);
    level.refinement_bounds = std::move(refinement_bounds);
  }

  uint32_t contract_with(const ColumnEdit& widen) override {
    Level<Weight> coarse = contract_level(levels_.back(), widen);
    if (coarse.count == 0) return 0;
    make_singletons(coarse);
    return levels_.emplace_back(std::move(coarse)).count;
  }

  void replace_rows(const std::function<HostRows<Weight>(const RowOf<Weight>&)>& replace) override {
    Level<Weight>& level = levels_.back();
    HostRows<Weight> rows = replace([&](std::size_t vertex) { return level.row(vertex); });
    level.arcs = rows.targets.size();
    level.stride = 1;
    level.bounds = (level.own_bounds = std::move(rows.offsets)).data();
    level.targets = (level.own_targets = std::move(rows.targets)).data();
    level.weights = (level.own_weights = std::move(rows.weights)).data();
  }

  void edit(Column column, const ColumnEdit& change) override {
    Level<Weight>& level = levels_.back();
    PartitionBackend<Weight>::with_column(
        level, column, [&](auto& array) { change(std::as_writable_bytes(std::span(array))); });
  }

  void end_refinement() override {
    Level<Weight>& coarse = levels_.back();
    const auto refinement_bounds = std::exchange(levels_[levels_.size() - 2].refinement_bounds, {});
    parallel_each(coarse.count, light_grain,
                  [&](std::size_t c) { coarse.labels[c] = refinement_bounds[coarse.origins[c]]; });
    regroup(coarse, coarse.labels.data(), refinement_bounds.size());
  }

  // Must give the same result as inherit_labels and inherit_totals in kernels/levels.cl.
  void expand() override {
    const Level<Weight> coarse = std::move(levels_.back());
    levels_.pop_back();
    Level<Weight>& fine = levels_.back();
    parallel_each(fine.count, light_grain, [&](std::size_t v) {
      const uint32_t parent = coarse.parents[v];
      const bool has_parent = parent != NO_PARENT;
      if (has_parent) fine.labels[v] = coarse.origins[coarse.labels[parent]];
      const bool is_active = has_parent && (coarse.on_border[parent] | coarse.active[parent]) != 0;
      fine.active[v] = is_active ? ALWAYS_ACTIVE : 0;
      fine.on_border[v] = 0;
    });
    parallel_each(coarse.count, light_grain,
                  [&](std::size_t c) { fine.totals[coarse.origins[c]] = coarse.totals[c]; });
  }

  void split_components() override {
    Level<Weight>& level = levels_.back();
    regroup(level, connected_components(level).data(), level.count);
  }

  std::vector<uint32_t> parents() override {
    return {levels_.back().parents.begin(), levels_.back().parents.end()};
  }

  CommunityStats stats() override { return collect_stats(levels_.back(), listing_); }

  void renumber(std::span<const uint32_t> numbers, uint32_t first_single) override {
    const Level<Weight>& level = levels_.front();
    HostArray<uint32_t>& by_label = visits_;  // Reused as scratch; local moving is over.
    parallel_each(numbers.size(), light_grain,
                  [&](std::size_t i) { by_label[listing_.listed[i]] = numbers[i]; });
    parallel_each(listing_.singles.size(), light_grain, [&](std::size_t i) {
      by_label[listing_.singles[i]] = first_single + static_cast<uint32_t>(i);
    });
    numbered_ = detail::vector_in_huge_pages<uint32_t>(level.count);
    parallel_each(level.count, light_grain,
                  [&](std::size_t v) { numbered_[v] = by_label[level.labels[v]]; });
  }

  std::vector<uint32_t> labels() override { return std::move(numbered_); }

  void finish() override {}

  [[nodiscard]] std::uint64_t peak_device_bytes() const override { return 0; }

 private:
  static constexpr float refused = -1;  // As a gain, marks a move that was not admitted.

  static void make_singletons(Level<Weight>& level) {
    level.refinement_bounds = {};
    level.labels = HostArray<uint32_t>(level.count);
    level.totals = HostArray<Weight>(level.count);
    level.active = HostArray<uint8_t>(level.count);
    level.on_border = HostArray<uint8_t>(level.count);
    parallel_each(level.count, light_grain, [&](std::size_t v) {
      level.labels[v] = static_cast<uint32_t>(v);
      level.totals[v] = level.strengths[v];
      level.active[v] = ALWAYS_ACTIVE;
    });
  }

  void apply(const Sweep& sweep, std::span<const uint32_t> vertices, Move* moves) {
    Level<Weight>& level = levels_.back();
    if (sweep.limits_inflow != 0) admit(sweep, vertices, moves);
    parallel_ranges(vertices.size(), light_grain / 8, [&](std::size_t first, std::size_t last) {
      detail::run_with(detail::best_instruction_set(), [&](auto) {
        atomic_add_relaxed(
            gain_, apply_own(level, sweep, vertices.subspan(first, last - first), moves + first));
      });
    });
  }

  // Returns the gain. The labels come first, because an atomic would wait for each store before it.
  static std::uint64_t apply_own(Level<Weight>& level, const Sweep sweep,
                                 std::span<const uint32_t> vertices, const Move* moves) {
    constexpr std::size_t batch = 512;
    std::uint64_t units = 0;
    PendingTotals<Weight> totals(level);
    std::array<uint32_t, batch> movers;
    std::array<std::pair<uint32_t, Weight>, batch> left;
    for (std::size_t first = 0; first < vertices.size(); first += batch) {
      std::size_t count = 0;
      for (std::size_t i = first; i < std::min(first + batch, vertices.size()); ++i) {
        movers[count] = static_cast<uint32_t>(i);
        count += moves[i].gain > 0 ? 1 : 0;
        if (moves[i].gain != refused) continue;
        level.active[vertices[i]] = ALWAYS_ACTIVE;
        units += units_of(0, sweep);
      }
      for (std::size_t i = 0; i < count; ++i) {
        const uint32_t vertex = vertices[movers[i]];
        __builtin_prefetch(&level.labels[vertices[movers[std::min(i + 16, count - 1)]]], 1);
        left[i] = {std::exchange(level.labels[vertex], moves[movers[i]].community),
                   level.strengths[vertex]};
        units += units_of(moves[movers[i]].gain, sweep);
      }
      for (std::size_t i = 0; i < count; ++i) {
        totals.add(left[i].first, -left[i].second);
        totals.add(moves[movers[i]].community, left[i].second);
      }
    }
    return units;
  }

  // Marks the moves that is_admitted() refuses, which must be the same as in kernels/moves.cl.
  void admit(const Sweep& sweep, std::span<const uint32_t> vertices, Move* moves) {
    Level<Weight>& level = levels_.back();
    if (inflows_.empty()) inflows_ = HostArray<Weight>(levels_.front().count);
    const auto each_move = [&](const auto& body) {
      parallel_each(vertices.size(), light_grain / 8, [&](std::size_t i) {
        if (moves[i].gain != 0) body(moves[i], vertices[i], level.strengths[vertices[i]]);
      });
    };
    each_move([&](Move& move, uint32_t, Weight strength) {
      atomic_add_relaxed(inflows_[move.community], strength);
    });
    each_move([&](Move& move, uint32_t vertex, Weight strength) {
      const auto size_of = [&](Weight sums) {
        return sweep.is_directed != 0 ? directed_size_of(sums) : static_cast<float>(sums);
      };
      const float others = size_of(inflows_[move.community] - strength);
      if (!is_admitted(vertex, move.gain, size_of(strength), others, sweep)) move.gain = refused;
    });
    each_move([&](Move& move, uint32_t, Weight) {
      atomic_store_relaxed<Weight>(inflows_[move.community], 0);
    });
  }

  // Assigns the range's vertices to sub-rounds, and returns how many each sub-round got.
  std::vector<uint32_t> assign_and_count(const Sweep& sweep, VertexRange range) {
    uint8_t* const sub_rounds = sub_rounds_.data();
    assign_sub_rounds(sweep, range, levels_.back().active.data(), sub_rounds);
    std::vector<uint32_t> counts(sweep.rounds + 1);
    for (uint32_t v = range.first; v < range.end; ++v) {
      if (sub_rounds[v] != 0) ++counts[sub_rounds[v]];
    }
    return counts;
  }

  [[nodiscard]] std::span<const uint32_t> vertices_of(uint32_t round) const {
    return {visits_.data() + round_starts_[round], visits_.data() + round_starts_[round + 1]};
  }

  const FixedGraph<Weight>& graph_;
  std::vector<Level<Weight>> levels_;
  HostArray<uint8_t> sub_rounds_;
  HostArray<uint32_t> visits_;
  std::vector<uint32_t> round_starts_;
  HostArray<Move> moves_;
  HostArray<Weight> inflows_;
  std::uint64_t gain_ = 0;
  tbb::enumerable_thread_specific<LocalMover<Weight>> movers_;
  LabelListing listing_;
  std::vector<uint32_t> numbered_;
};

}  // namespace
}  // namespace cpu

template <class Weight>
std::unique_ptr<PartitionBackend<Weight>> make_cpu_backend(const FixedGraph<Weight>& graph) {
  return std::make_unique<cpu::CpuBackend<Weight>>(graph);
}

template std::unique_ptr<PartitionBackend<std::uint32_t>> make_cpu_backend(
    const FixedGraph<std::uint32_t>&);
template std::unique_ptr<PartitionBackend<std::uint64_t>> make_cpu_backend(
    const FixedGraph<std::uint64_t>&);

}  // namespace kernwell::graph
