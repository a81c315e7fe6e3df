// Launches an operator's kernels, which are in kernels/.
#include "base/arithmetic.hpp"
#include "graph/operators/backend.hpp"

namespace kernwell::graph {
namespace {

using primitives::RowChoice;
using primitives::RowRound;
using primitives::RowSchedule;

class DeviceOperators final : public OperatorBackend {
 public:
  DeviceOperators(DeviceGraph& graph, const BoundState& state, const RuleProgram& rules)
      : graph_(graph),
        state_(state),
        rules_(rules),
        program_(graph.program(rules)),
        mark_(graph.frontier_kernels().kernel("mark_frontier")) {}

  Tally compute(const Operator& rule, const Frontier* frontier, uint count) override {
    return tallied(rule, [&] {
      launch("compute", rule, rule.tallies ? items_for(count) : count, nullptr, ring_of(frontier),
             choice_of(frontier, count), tallies_);
    });
  }

  Slice filter(const Operator& rule, const Frontier* from, uint count, Frontier& into) override {
    queue_.zero(slices_);
    launch("filter", rule, items_for(count), &into, into.now.first + into.now.count, slices_,
           ring_of(from), choice_of(from, count));
    return read_slice(0);
  }

  Slice push(const Operator& rule, Frontier& frontier) override {
    const DeviceRows& rows = *frontier.rows;
    queue_.zero(slices_);
    const RowRound& plan = schedule().plan(rows.lengths, frontier.ring.device,
                                           choice_of(&frontier, frontier.now.count));
    launch("push", rule, plan.all.work_items, &frontier, frontier.now, slices_, plan.all.bins,
           schedule().tasks(), rows.offsets, rows.targets);
    return read_slice(0);
  }

  // Queued launches cost too little for this to gain anything.
  std::optional<Slice> gather_and_push(const Operator&, DeviceRows&, const Operator&,
                                       Frontier&) override {
    return std::nullopt;
  }

  Slice pull(const Operator& rule, Frontier& frontier, DeviceRows& in) override {
    queue_.zero(slices_);
    launch("pull", rule, items_for(graph_.vertices()), &frontier, frontier.now, slices_,
           frontier.bitmaps[0].device, frontier.bitmaps[1].device, graph_.vertices(), in.offsets,
           in.targets);
    return read_slice(0);
  }

  void prepare_bitmaps(Frontier& frontier) override {
    queue_.zero(frontier.bitmaps[1].device);
    if (frontier.has_bitmap) return;
    queue_.zero(frontier.bitmaps[0].device);
    queue_.launch(mark_, frontier.now.count, frontier.ring.device,
                  choice_of(&frontier, frontier.now.count), frontier.bitmaps[0].device);
  }

  bool push_while_small(const Operator& rule, Frontier& frontier,
                        std::vector<Level>* levels) override {
    constexpr uint most_queued_steps = 128;
    const Slice before = frontier.now;
    const DeviceRows& rows = *frontier.rows;
    const uint items = graph_.small_step_groups() * group_size_;
    if (!is_small(before, items)) {
      queued_steps_ = 1;
      return false;
    }
    if (levels != nullptr && log_.size() == 0) log_ = queue_.allocate<Level>(graph_.vertices());
    const Buffer<Level> none;
    const Buffer<Level>& log = levels != nullptr ? log_ : none;
    if (is_small(before, group_size_)) {
      launch("push_tiny", rule, 1, &frontier, before, slices_, most_steps_in_group, log,
             rows.offsets, rows.targets);
      frontier.now = read_slice(0);
    } else {
      queue_.zero(slices_);
      for (uint turn = 0; turn < queued_steps_; ++turn) {
        launch("push_small", rule, items, &frontier, before, slices_, turn, log, rows.offsets,
               rows.targets);
      }
      frontier.now = read_slice(queued_steps_ % 3);
      // Steps after the last are wasted, so their number grows with those that were needed.
      queued_steps_ = frontier.empty() ? 1 : std::min(2 * queued_steps_, most_queued_steps);
    }
    if (levels == nullptr) return true;
    if (frontier.now.depth - before.depth == 1) {
      levels->push_back({before.first, before.longest});
    } else {
      levels->resize(frontier.now.depth);
      queue_.read(log_, std::span(*levels).subspan(before.depth), before.depth);
    }
    return true;
  }

  Tally gather(const Operator& rule, DeviceRows& rows) override {
    const uint vertices = graph_.vertices();
    return tallied(rule, [&] {
      if (rows.longest <= MOST_ARCS_OF_ITEM) {
        return launch("gather_short_rows", rule, items_for(vertices), nullptr, vertices,
                      uint{VERTICES_PER_ITEM}, rows.offsets, rows.targets, tallies_);
      }
      if (!rows.schedule) {
        RowSchedule all = graph_.new_schedule();
        all.plan(rows.lengths, no_ring_, {0, vertices, 0, 0});
        rows.schedule = std::move(all);
      }
      if (totals_of_ != std::pair(&rule, &rows)) {
        primitives::ensure_size(queue_, row_totals_, vertices * rule.total_bytes);
        queue_.zero(row_totals_);  // Empty rows are not scheduled.
        totals_of_ = {&rule, &rows};
      }
      gather_planned(rule, rows, *rows.schedule, 0, row_totals_);
      launch("finish_rows", rule, items_for(vertices), nullptr, vertices, row_totals_, tallies_);
    });
  }

  void gather_levels(const Operator& rule, DeviceRows& rows, const Frontier& frontier,
                     std::span<const Level> levels, uint depth, int direction,
                     uint steps) override {
    const Buffer<Level> uploaded = queue_.upload(levels);
    const auto count_at = [&](uint level) { return levels[level + 1].first - levels[level].first; };
    const auto is_short = [&](uint level) { return levels[level].longest <= MOST_ARCS_OF_ITEM; };
    const auto after = [&](uint done) { return depth + static_cast<uint>(direction) * done; };
    for (uint run = 0; steps != 0; depth = after(run), steps -= run) {
      run = 0;
      while (run < std::min(steps, most_steps_in_group) && is_short(after(run)) &&
             count_at(after(run)) <= group_size_)
        ++run;
      run = std::max(run, 1U);
      if (is_short(depth)) {
        launch("gather_short_levels", rule, count_at(depth), nullptr, frontier.ring.device,
               Slice{levels[depth].first, count_at(depth), depth, 0, 0}, uploaded, direction, run,
               rows.offsets, rows.targets);
        continue;
      }
      schedule().plan(rows.lengths, frontier.ring.device,
                      {levels[depth].first, count_at(depth), frontier.mask(), 1});
      gather_planned(rule, rows, schedule(), depth, {});
    }
  }

 private:
  // Few enough that a display's watchdog, and a request to stop, need not wait.
  static constexpr uint most_steps_in_group = 8192;

  static std::size_t items_for(uint count) { return detail::divide_up(count, VERTICES_PER_ITEM); }

  static RowChoice choice_of(const Frontier* frontier, uint count) {
    if (frontier == nullptr) return {0, count, 0, 0};
    return {frontier->now.first, count, frontier->mask(), 0};
  }

  [[nodiscard]] const Buffer<uint>& ring_of(const Frontier* frontier) const {
    return frontier != nullptr ? frontier->ring.device : no_ring_;
  }

  RowSchedule& schedule() {
    if (!schedule_) schedule_ = graph_.new_schedule();
    return *schedule_;
  }

  void gather_planned(const Operator& rule, const DeviceRows& rows, const RowSchedule& planned,
                      uint depth, const Buffer<std::byte>& row_totals) {
    const RowRound& plan = planned.rounds().front();
    const uint first_hub_task = plan.short_rows.tasks;
    primitives::ensure_size(queue_, chunk_totals_, plan.hubs.tasks * rule.total_bytes);
    launch("gather", rule, plan.all.work_items, nullptr, plan.all.bins, planned.tasks(),
           rows.offsets, rows.lengths, rows.targets, depth, first_hub_task, chunk_totals_,
           row_totals);
    launch("gather_hubs", rule, plan.hubs.tasks, nullptr, planned.tasks(), first_hub_task,
           plan.hubs.tasks, rows.lengths, chunk_totals_, row_totals);
  }

  Tally tallied(const Operator& rule, const std::function<void()>& launches) {
    if (rule.tallies) queue_.zero(tallies_);
    launches();
    Tally tally{};
    if (!rule.tallies) return tally;
    for (const Tally& slot : queue_.download(tallies_)) tally = joined(tally, slot);
    return tally;
  }

  Slice read_slice(std::size_t index) {
    Slice slice{};
    queue_.read(slices_, {&slice, 1}, index);
    if (slice.count > graph_.vertices() || slice.longest > graph_.vertices())
      throw DeviceError("a frontier has more vertices than its graph, so the driver is at fault");
    return slice;
  }

  template <class T>
  static KernelArgument argument(const Buffer<T>& buffer) {
    return KernelArgument(buffer);
  }
  template <class T>
  static KernelArgument argument(const T& value) {
    return KernelArgument(std::as_bytes(std::span(&value, 1)));
  }

  // The arguments stand between the frontier's, if the kernel appends to one, and the State's.
  template <class... Arguments>
  void launch(std::string_view name, const Operator& rule, std::size_t work_items,
              const Frontier* appended, const Arguments&... arguments) {
    launch_with(name, rule, work_items, appended, {argument(arguments)...});
  }

  void launch_with(std::string_view name, const Operator& rule, std::size_t work_items,
                   const Frontier* appended, std::initializer_list<KernelArgument> own) {
    if (work_items == 0) return;
    auto kernel = kernels_.find({&rule, name});
    if (kernel == kernels_.end())
      kernel =
          kernels_.emplace(std::pair(&rule, name), program_.kernel(rules_.kernel_name(name, rule)))
              .first;
    const uint mask = appended != nullptr ? appended->mask() : 0;
    std::vector<KernelArgument> all;
    if (appended != nullptr) {
      const DeviceRows* reverse = appended->reverse_rows;
      all = {argument(appended->ring.device), argument(mask), argument(appended->rows->lengths),
             argument(reverse != nullptr ? reverse->lengths : no_ring_)};
    }
    all.insert(all.end(), own);
    all.insert(all.end(), state_.device.begin(), state_.device.end());
    queue_.launch_with(kernel->second, work_items, all);
  }

  DeviceGraph& graph_;
  const BoundState& state_;
  const RuleProgram& rules_;
  Program program_;
  Kernel mark_;
  Queue queue_ = graph_.queue();
  uint group_size_ = program_.group_size();
  std::map<std::pair<const Operator*, std::string_view>, Kernel> kernels_;
  std::optional<RowSchedule> schedule_;
  Buffer<Slice> slices_ = queue_.allocate<Slice>(3);
  Buffer<Tally> tallies_ = queue_.allocate<Tally>(std::size_t{TALLY_SLOTS} * TALLY_STRIDE);
  Buffer<Level> log_;  // Of the steps that the host did not see.
  Buffer<std::byte> chunk_totals_;
  Buffer<std::byte> row_totals_;
  std::pair<const Operator*, DeviceRows*> totals_of_;
  Buffer<uint> no_ring_;
  uint queued_steps_ = 1;
};

}  // namespace

std::unique_ptr<OperatorBackend> make_device_operators(DeviceGraph& graph, const BoundState& state,
                                                       const RuleProgram& rules) {
  return std::make_unique<DeviceOperators>(graph, state, rules);
}

}  // namespace kernwell::graph
