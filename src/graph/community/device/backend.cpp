#include "graph/community/device/backend.hpp"

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "base/threads.hpp"
#include "embedded/level_sources.hpp"
#include "embedded/moving_sources.hpp"
#include "graph/advance_mode.hpp"
#include "graph/community/device/kernels.hpp"
#include "primitives/advance.hpp"
#include "primitives/scan.hpp"

namespace kernwell::graph {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr std::size_t vertices_per_counter = 16;
constexpr unsigned sampled_rounds = 4;

struct HubResult {
  uint64_t best;
  uint64_t home;
};

template <class Offset, class Weight>
class DeviceBackend final : public PartitionBackend<Weight> {
 public:
  DeviceBackend(const Queue& queue, AdvanceMode mode, const LouvainPrograms& programs)
      : queue_(queue),
        kernels_{programs.moving.build(queue.device()), programs.levels.build(queue.device())},
        scan_(queue.device(), queue_, programs.scan.options),
        advance_(queue_, programs.advance.build(queue.device()), schedule_for(mode)) {}

  void attach(const FixedGraph<Weight>& graph) { host_graph_ = &graph; }

  void attach(primitives::Rows<Offset, Weight> rows, bool strengths_are_degrees,
              const Buffer<uint32_t>* labels) {
    levels_.emplace_back().rows = std::move(rows);
    strengths_are_degrees_ = strengths_are_degrees;
    resident_labels_ = labels;
  }

  void load() override {
    levels_.emplace_back().rows =
        upload_rows(host_graph_->offsets, host_graph_->targets, host_graph_->weights);
    // The host is idle while the device clusters.
    room_for_labels_ = detail::start_or_defer([count = host_graph_->vertex_count()] {
      return detail::vector_in_huge_pages<uint32_t>(count);
    });
  }

  void start(Objective objective) override {
    levels_.resize(1);
    Level& level = levels_.front();
    const uint32_t count = level.rows.count();
    // The first level's arrays, and those of its contraction and its final statistics.
    queue_.reserve(count * (4 * sizeof(uint32_t) + 2 * sizeof(Weight) + 3));
    level.strengths = zeros<Weight>(count);
    if (objective == Objective::cpm) {
      queue_.launch(kernels_.make_unit_strengths, count, count, level.strengths);
    } else if (host_graph_ && !host_graph_->strengths.empty()) {
      queue_.write(level.strengths, host_graph_->strengths);
    } else if (host_graph_ ? host_graph_->strengths_are_degrees : strengths_are_degrees_) {
      queue_.launch(kernels_.count_strengths, count, count, level.rows.lengths, level.strengths);
    } else {
      advance_.launch(kernels_.sum_strengths, advance_.plan_all(level.rows), level.rows,
                      level.strengths);
    }
    sub_rounds_ = zeros<uint8_t>(count);
    gain_ = zeros<uint64_t>(1);
    gain_taken_ = 0;
    make_singletons(level);
  }

  void resume(std::span<const uint32_t> labels) override {
    Level& level = levels_.front();
    regroup(labels.empty() ? std::exchange(level.labels, {}) : queue_.upload(labels),
            level.rows.count());
  }

  void plan(const Sweep& sweep, VertexRange owned) override {
    const Level& level = levels_.back();
    queue_.launch(kernels_.assign_sub_rounds, owned.end - owned.first, owned.first, owned.end,
                  sweep, level.active, sub_rounds_);
    rounds_ = advance_.plan(level.rows, sub_rounds_, sweep.rounds);
  }

  void choose(const Sweep& sweep, uint32_t round) override {
    const Level& level = levels_.back();
    const auto& [all, short_rows, hubs] = rounds_[round];
    primitives::ensure_size(queue_, moves_, all.tasks);
    primitives::ensure_size(queue_, hub_results_, hubs.tasks);
    const auto& tables = advance_.hub_tables(hubs);
    advance_.launch(kernels_.choose_moves, all, level.rows, level.strengths, level.labels,
                    level.totals, level.active, level.on_border, level.refinement_bounds, sweep,
                    moves_, short_rows.tasks, level.rows.count(), tables);
    advance_.launch(kernels_.search_hub_tables, hubs, level.rows, level.strengths, level.labels,
                    level.totals, sweep, level.rows.count(), tables, hub_results_);
    advance_.launch(kernels_.choose_hub_moves, hubs, level.rows, level.strengths, level.labels,
                    level.totals, level.active, level.on_border, level.refinement_bounds, sweep,
                    hub_results_, moves_, short_rows.tasks);
  }

  void exchange_moves(const Sweep& sweep, uint32_t round) override {
    const primitives::RowLaunch& all = rounds_[round].all;
    apply(sweep, advance_.tasks(), all.bins.first_task[0], all.tasks, moves_);
  }

  MoveList chosen_moves(uint32_t round) override {
    const primitives::RowLaunch& all = rounds_[round].all;
    std::vector<primitives::RowTask> tasks(all.tasks);
    std::vector<Move> moves(all.tasks);
    queue_.read(advance_.tasks(), tasks, all.bins.first_task[0]);
    queue_.read(moves_, moves);
    MoveList list;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (moves[i].gain <= 0 || tasks[i].chunk != 0) continue;
      list.vertices.push_back(tasks[i].row);
      list.moves.push_back(moves[i]);
    }
    return list;
  }

  void apply_moves(const Sweep& sweep, MoveList list) override {
    std::vector<primitives::RowTask> tasks(list.vertices.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i].row = list.vertices[i];
    apply(sweep, queue_.upload(tasks), 0, static_cast<uint32_t>(tasks.size()),
          queue_.upload(list.moves));
  }

  uint64_t take_gain() override {
    const uint64_t before = std::exchange(gain_taken_, queue_.download(gain_).front());
    return gain_taken_ - before;
  }

  void begin_refinement() override {
    Level& level = levels_.back();
    auto refinement_bounds = std::move(level.labels);
    make_singletons(level);
    level.refinement_bounds = std::move(refinement_bounds);
  }

  uint32_t contract_with(const ColumnEdit& widen) override {
    Level& fine = levels_.back();
    const primitives::RowLaunch all = advance_.plan_all(fine.rows);
    auto leaving = zeros<uint32_t>(fine.rows.count());
    advance_.launch(kernels_.count_leaving_arcs, all, fine.rows, fine.labels, leaving);

    Level coarse;
    coarse.origins = widen ? scan_.indices_of_nonzero(widened(leaving, widen))
                           : scan_.indices_of_nonzero(leaving);
    const auto count = static_cast<uint32_t>(coarse.origins.size());
    if (count == 0) return 0;
    coarse.rows.lengths = queue_.allocate<uint32_t>(count);
    coarse.strengths = queue_.allocate<Weight>(count);
    queue_.launch(kernels_.make_coarse_vertices, count, count, coarse.origins, leaving, fine.totals,
                  coarse.rows.lengths, coarse.strengths);
    coarse.parents = queue_.allocate<uint32_t>(fine.rows.count());
    queue_.launch(kernels_.find_parents, fine.rows.count(), fine.rows.count(), fine.labels, leaving,
                  coarse.parents);
    leaving = {};

    auto [starts, arcs] = scan_.exclusive<Offset>(coarse.rows.lengths);
    coarse.rows.starts = std::move(starts);
    coarse.rows.targets = queue_.allocate<uint32_t>(arcs);
    coarse.rows.weights = queue_.allocate<Weight>(arcs);
    advance_.launch(kernels_.gather_leaving_arcs, all, fine.rows, coarse.parents,
                    coarse.rows.starts, zeros<uint32_t>(count), coarse.rows.targets,
                    coarse.rows.weights);
    advance_.merge_duplicates(coarse.rows);
    make_singletons(levels_.emplace_back(std::move(coarse)));
    return count;
  }

  void replace_rows(const std::function<HostRows<Weight>(const RowOf<Weight>&)>& replace) override {
    Rows& rows = levels_.back().rows;
    const auto starts = queue_.download(std::exchange(rows.starts, {}));
    const auto lengths = queue_.download(std::exchange(rows.lengths, {}));
    const auto targets = queue_.download(std::exchange(rows.targets, {}));
    const auto weights = queue_.download(std::exchange(rows.weights, {}));
    const HostRows<Weight> own = replace([&](std::size_t v) {
      return cpu::Row<Weight>{targets.data() + starts[v], weights.data() + starts[v], lengths[v]};
    });
    rows = upload_rows(own.offsets, own.targets, own.weights);
  }

  void edit(Column column, const ColumnEdit& change) override {
    PartitionBackend<Weight>::with_column(levels_.back(), column, [&](auto& buffer) {
      auto values = queue_.download(buffer);
      change(std::as_writable_bytes(std::span(values)));
      queue_.write(buffer, values);
    });
  }

  void end_refinement() override {
    const Level& coarse = levels_.back();
    const auto refinement_bounds = std::exchange(levels_[levels_.size() - 2].refinement_bounds, {});
    const uint32_t count = coarse.rows.count();
    const auto groups = queue_.allocate<uint32_t>(count);
    queue_.launch(kernels_.look_up, count, count, coarse.origins, refinement_bounds, groups);
    regroup(groups, refinement_bounds.size());
  }

  void expand() override {
    const Level coarse = std::move(levels_.back());
    levels_.pop_back();
    const Level& fine = levels_.back();
    queue_.launch(kernels_.inherit_labels, fine.rows.count(), fine.rows.count(), coarse.parents,
                  coarse.origins, coarse.labels, coarse.active, coarse.on_border, fine.labels,
                  fine.active, fine.on_border);
    queue_.launch(kernels_.inherit_totals, coarse.rows.count(), coarse.rows.count(), coarse.origins,
                  coarse.totals, fine.totals);
  }

  void split_components() override {
    Level& level = levels_.back();
    Rows& rows = level.rows;
    const uint32_t count = rows.count();
    const auto parts = queue_.allocate<uint32_t>(count);
    const auto hooks = zeros<uint32_t>(count);
    auto touches_others = queue_.allocate<uint8_t>(count);
    const auto join_parts = [&](const primitives::RowLaunch& open) {
      queue_.zero(touches_others);
      advance_.launch(kernels_.hook_parts, open, rows, level.labels, parts, hooks, touches_others);
      queue_.launch(kernels_.follow_hooks, count, count, hooks, parts);
    };
    auto whole_lengths = std::exchange(rows.lengths, queue_.allocate<uint32_t>(count));
    queue_.launch(kernels_.make_parts, count, count, whole_lengths, rows.lengths, parts);
    const primitives::RowLaunch sampled = advance_.plan_all(rows);
    for (unsigned round = 0; round < sampled_rounds; ++round) join_parts(sampled);
    rows.lengths = std::move(whole_lengths);
    uint32_t rounds = 0;
    for (auto open = advance_.plan_all(rows); open.tasks != 0;
         open = advance_.plan(rows, touches_others, 1).front().all) {
      // Each round joins two parts at least, so only a miscompiled kernel gets this far.
      if (rounds++ > count) throw DeviceError("the search for connected parts does not end");
      join_parts(open);
    }
    queue_.launch(kernels_.name_parts_by_root, count, count, parts);
    regroup(parts, count);
  }

  std::vector<uint32_t> parents() override { return queue_.download(levels_.back().parents); }

  CommunityStats stats() override {
    const Level& level = levels_.back();
    const uint32_t count = level.rows.count();
    const auto cut = zeros<uint64_t>(1);
    advance_.launch(kernels_.sum_cut, advance_.plan_all(level.rows), level.rows, level.labels, cut);

    const auto members = sum_members(level.labels, {}, count);
    const auto flags = queue_.allocate<uint32_t>(count);
    const auto find_first_members = [&](uint32_t wants_singles) {
      queue_.launch(kernels_.flag_first_members, count, count, level.labels, members.second,
                    members.first, level.totals, wants_singles, flags);
      return scan_.indices_of_nonzero(flags);
    };
    first_members_ = find_first_members(0);
    singles_ = find_first_members(1);

    const auto communities = static_cast<uint32_t>(first_members_.size());
    const auto listed_sizes = queue_.allocate<uint32_t>(communities);
    const auto listed_totals = queue_.allocate<uint64_t>(communities);
    queue_.launch(kernels_.list_communities, communities, communities, first_members_, level.labels,
                  members.first, level.totals, listed_sizes, listed_totals);
    CommunityStats stats{queue_.download(listed_sizes), queue_.download(listed_totals),
                         queue_.download(cut).front()};
    stats.unlisted =
        static_cast<uint32_t>(std::ssize(singles_) - std::ranges::count(stats.sizes, 1U));
    return stats;
  }

  void renumber(std::span<const uint32_t> numbers, uint32_t first_single) override {
    const Level& level = levels_.front();
    const uint32_t count = level.rows.count();
    const auto by_label = queue_.allocate<uint32_t>(count);
    queue_.launch(kernels_.index_numbers, numbers.size(), static_cast<uint32_t>(numbers.size()),
                  first_members_, level.labels, queue_.upload(numbers), by_label);
    queue_.launch(kernels_.index_singles, singles_.size(), static_cast<uint32_t>(singles_.size()),
                  singles_, level.labels, first_single, by_label);
    if (host_graph_) numbered_ = queue_.allocate<uint32_t>(count);
    queue_.launch(kernels_.look_up, count, count, level.labels, by_label,
                  host_graph_ ? numbered_ : *resident_labels_);
  }

  std::vector<uint32_t> labels() override {
    std::vector labels = room_for_labels_.valid()
                             ? room_for_labels_.get()
                             : detail::vector_in_huge_pages<uint32_t>(numbered_.size());
    queue_.read(std::exchange(numbered_, {}), labels);
    return labels;
  }

  void finish() override { queue_.finish(); }

  [[nodiscard]] uint64_t peak_device_bytes() const override { return queue_.peak_bytes(); }

 private:
  using Rows = primitives::Rows<Offset, Weight>;

  struct Level {
    Rows rows;
    Buffer<Weight> strengths;
    Buffer<uint32_t> labels;
    Buffer<Weight> totals;
    Buffer<uint8_t> active;
    Buffer<uint8_t> on_border;
    Buffer<uint32_t> refinement_bounds;  // Empty unless the level is being refined.
    Buffer<uint32_t> origins;  // For each vertex, the finer level's community that it stands for.
    Buffer<uint32_t> parents;  // For each vertex of the finer level, its parent here.
  };

  template <class T>
  Buffer<T> zeros(std::size_t count) {
    auto buffer = queue_.allocate<T>(count);
    queue_.zero(buffer);
    return buffer;
  }

  Rows upload_rows(std::span<const uint64_t> offsets, std::span<const uint32_t> targets,
                   std::span<const Weight> weights) {
    detail::HostArray<Offset> starts(offsets.size());
    detail::parallel_each(starts.size(), detail::light_grain,
                          [&](std::size_t v) { starts[v] = static_cast<Offset>(offsets[v]); });
    const auto count = static_cast<uint32_t>(offsets.size() - 1);
    Rows rows{queue_.upload(starts), queue_.allocate<uint32_t>(count), queue_.upload(targets),
              queue_.upload(weights)};
    queue_.launch(kernels_.measure_rows, count, rows.starts, count, rows.lengths);
    return rows;
  }

  void apply(const Sweep& sweep, const Buffer<primitives::RowTask>& tasks, uint32_t first,
             uint32_t count, const Buffer<Move>& moves) {
    const Level& level = levels_.back();
    Buffer<Weight> inflows;
    if (sweep.limits_inflow != 0 && count != 0) {
      inflows = zeros<Weight>(level.rows.count());
      queue_.launch(kernels_.sum_inflows, count, tasks, first, count, moves, level.strengths,
                    inflows);
    }
    queue_.launch(kernels_.apply_moves, count, tasks, first, count, moves, level.strengths, inflows,
                  level.labels, level.totals, level.active, sweep, gain_);
  }

  Buffer<uint32_t> widened(const Buffer<uint32_t>& counts, const ColumnEdit& widen) {
    std::vector<uint32_t> values = queue_.download(counts);
    std::vector<uint8_t> marks(values.size());
    std::ranges::transform(values, marks.begin(), [](uint32_t count) { return count != 0; });
    widen(std::as_writable_bytes(std::span(marks)));
    std::ranges::copy(marks, values.begin());
    return queue_.upload(values);
  }

  void make_singletons(Level& level) {
    const uint32_t count = level.rows.count();
    level.refinement_bounds = {};
    level.labels = queue_.allocate<uint32_t>(count);
    level.totals = queue_.allocate<Weight>(count);
    level.active = queue_.allocate<uint8_t>(count);
    level.on_border = queue_.allocate<uint8_t>(count);
    queue_.launch(kernels_.make_singletons, count, count, level.strengths, level.labels,
                  level.totals, level.active, level.on_border);
  }

  // See sum_members in kernels/community_stats.cl.
  std::pair<Buffer<Weight>, Buffer<uint32_t>> sum_members(const Buffer<uint32_t>& labels,
                                                          const Buffer<Weight>& strengths,
                                                          std::size_t label_limit) {
    const auto count = static_cast<uint32_t>(labels.size());
    std::pair found(zeros<Weight>(label_limit), zeros<uint32_t>(label_limit));
    queue_.launch(kernels_.sum_members, detail::divide_up(count, vertices_per_counter), count,
                  labels, strengths, found.first, found.second);
    return found;
  }

  // Makes a community of each group of the top level's vertices.
  void regroup(const Buffer<uint32_t>& groups, std::size_t group_limit) {
    Level& level = levels_.back();
    const uint32_t count = level.rows.count();
    const auto [sums, complemented_firsts] = sum_members(groups, level.strengths, group_limit);
    level.refinement_bounds = {};
    level.labels = queue_.allocate<uint32_t>(count);
    queue_.launch(kernels_.join_first_members, count, count, groups, sums, complemented_firsts,
                  level.labels, level.totals, level.active);
  }

  const FixedGraph<Weight>* host_graph_ = nullptr;
  bool strengths_are_degrees_ = false;
  const Buffer<uint32_t>* resident_labels_ = nullptr;
  Queue queue_;
  LouvainKernels kernels_;
  primitives::Scan scan_;
  primitives::Advance<Offset, Weight> advance_;

  std::vector<Level> levels_;
  Buffer<uint8_t> sub_rounds_;
  std::vector<primitives::RowRound> rounds_;
  Buffer<Move> moves_;
  Buffer<HubResult> hub_results_;
  Buffer<uint64_t> gain_;  // A running sum, so that it never needs clearing.
  uint64_t gain_taken_ = 0;
  Buffer<uint32_t> first_members_;
  Buffer<uint32_t> singles_;
  Buffer<uint32_t> numbered_;
  std::future<std::vector<uint32_t>> room_for_labels_;
};

}  // namespace

template <class Offset, class Weight>
LouvainPrograms louvain_programs(AdvanceMode mode, const ProgramOptions& options) {
  const primitives::Schedule schedule = schedule_for(mode);
  ProgramOptions counting = options;
  counting.defines["VERTICES_PER_COUNTER"] = std::to_string(vertices_per_counter);
  return {primitives::row_program<Offset, Weight>(embedded::moving_sources(), schedule, options),
          primitives::row_program<Offset, Weight>(embedded::level_sources(), schedule, counting),
          primitives::Advance<Offset, Weight>::program_source(schedule, options),
          primitives::Scan::program_source(options)};
}

template <class Offset, class Weight>
std::unique_ptr<PartitionBackend<Weight>> make_device_backend(const FixedGraph<Weight>& graph,
                                                              const Device& device,
                                                              AdvanceMode mode,
                                                              ProgramOptions options) {
  if (options.group_size == 0)
    options.group_size = primitives::row_group_size<Weight>(device.info());
  auto backend = std::make_unique<DeviceBackend<Offset, Weight>>(
      Queue(device), mode, louvain_programs<Offset, Weight>(mode, options));
  backend->attach(graph);
  return backend;
}

template <class Weight>
std::unique_ptr<CommunityBackend> make_resident_backend(const Queue& queue,
                                                        ResidentGraph<Weight> graph,
                                                        AdvanceMode mode) {
  const ProgramOptions options{.group_size =
                                   primitives::row_group_size<Weight>(queue.device().info())};
  auto backend = std::make_unique<DeviceBackend<uint32_t, Weight>>(
      queue, mode, louvain_programs<uint32_t, Weight>(mode, options));
  backend->attach(std::move(graph.rows), graph.strengths_are_degrees, graph.labels);
  return backend;
}

template std::unique_ptr<CommunityBackend> make_resident_backend(const Queue&,
                                                                 ResidentGraph<uint32_t>,
                                                                 AdvanceMode);
template std::unique_ptr<CommunityBackend> make_resident_backend(const Queue&,
                                                                 ResidentGraph<uint64_t>,
                                                                 AdvanceMode);

template <class Weight>
using BackendPtr = std::unique_ptr<PartitionBackend<Weight>>;
template BackendPtr<uint32_t> make_device_backend<uint32_t>(const FixedGraph<uint32_t>&,
                                                            const Device&, AdvanceMode,
                                                            ProgramOptions);
template BackendPtr<uint64_t> make_device_backend<uint32_t>(const FixedGraph<uint64_t>&,
                                                            const Device&, AdvanceMode,
                                                            ProgramOptions);
template BackendPtr<uint64_t> make_device_backend<uint64_t>(const FixedGraph<uint64_t>&,
                                                            const Device&, AdvanceMode,
                                                            ProgramOptions);
template LouvainPrograms louvain_programs<uint32_t, uint32_t>(AdvanceMode, const ProgramOptions&);
template LouvainPrograms louvain_programs<uint32_t, uint64_t>(AdvanceMode, const ProgramOptions&);
template LouvainPrograms louvain_programs<uint64_t, uint64_t>(AdvanceMode, const ProgramOptions&);

}  // namespace kernwell::graph
