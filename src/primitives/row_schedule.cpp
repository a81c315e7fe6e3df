#include "primitives/row_schedule.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"

namespace kernwell::primitives {

namespace {

std::uint32_t classes_of(Schedule schedule, unsigned group_size) {
  constexpr unsigned warp = 32;
  const unsigned hubs = 2 * group_size;
  return schedule == Schedule::thread_warp_block
             ? 1 | std::min(warp, group_size) | group_size | hubs
             : ~0U;
}

}  // namespace

RowSchedule::RowSchedule(Queue queue, const Program& program, Schedule schedule)
    : queue_(std::move(queue)),
      group_size_(program.group_size()),
      classes_(classes_of(schedule, group_size_)),
      count_(program.kernel("count_row_tasks")),
      start_(program.kernel("start_row_bins")),
      place_(program.kernel("place_row_tasks")),
      bin_sizes_(queue_.allocate<std::uint32_t>(std::size_t{MAX_ROUNDS} * MAX_ROW_CLASSES)),
      bin_cursors_(queue_.allocate<std::uint32_t>(bin_sizes_.size())) {
  queue_.zero(bin_sizes_);
}

void RowSchedule::plan(const Buffer<std::uint32_t>& lengths, const Buffer<std::uint8_t>& sub_rounds,
                       std::uint32_t round_count) {
  sort(lengths, sub_rounds, {}, {0, static_cast<std::uint32_t>(lengths.size()), 0, 0}, round_count);
}

const RowRound& RowSchedule::plan(const Buffer<std::uint32_t>& lengths,
                                  const Buffer<std::uint32_t>& ring, RowChoice choice) {
  ensure_size(queue_, tasks_, choice.count);
  sort(lengths, {}, ring, choice, 1);
  return rounds_.front();
}

void RowSchedule::sort(const Buffer<std::uint32_t>& lengths, const Buffer<std::uint8_t>& sub_rounds,
                       const Buffer<std::uint32_t>& ring, RowChoice choice,
                       std::uint32_t round_count) {
  const std::size_t work_items = detail::divide_up(choice.count, ROWS_PER_SORTING_ITEM);
  std::vector<std::uint32_t> starts(std::size_t{round_count} * MAX_ROW_CLASSES + 1);
  // The tasks nearly always fit the last plan's room, so the host need not wait for their count.
  do {
    queue_.launch(count_, work_items, lengths, sub_rounds, ring, choice, round_count, classes_,
                  bin_sizes_);
    queue_.launch(start_, 1, round_count, bin_sizes_, bin_cursors_);
    queue_.launch(place_, work_items, lengths, sub_rounds, ring, choice, round_count, classes_,
                  bin_cursors_, static_cast<std::uint32_t>(tasks_.size()), tasks_);
    queue_.read(bin_cursors_, std::span(starts).subspan(1));  // Each cursor ends at the next start.
  } while (ensure_size(queue_, tasks_, starts.back()));

  const auto hub_class = static_cast<unsigned>(std::bit_width(group_size_));
  rounds_.clear();
  for (std::size_t round = 0; round < round_count; ++round) {
    const std::uint32_t* bin_starts = &starts[round * MAX_ROW_CLASSES];
    rounds_.push_back({.all = launch_of(bin_starts, 0, hub_class + 1),
                       .short_rows = launch_of(bin_starts, 0, hub_class),
                       .hubs = launch_of(bin_starts, hub_class, hub_class + 1)});
  }
}

RowLaunch RowSchedule::launch_of(const std::uint32_t* bin_starts, unsigned first_class,
                                 unsigned end_class) const {
  RowLaunch launch;
  RowBins& bins = launch.bins;
  bins.first_task[0] = bin_starts[first_class];
  for (unsigned c = 0; c < MAX_ROW_CLASSES; ++c) {
    bins.first_task[c + 1] = bin_starts[std::clamp(c + 1, first_class, end_class)];
    const std::size_t teams_per_group = std::max(1U, group_size_ >> c);
    const std::size_t groups =
        detail::divide_up(bins.first_task[c + 1] - bins.first_task[c], teams_per_group);
    bins.first_group[c + 1] = bins.first_group[c] + static_cast<std::uint32_t>(groups);
  }
  launch.work_items = std::size_t{bins.first_group[MAX_ROW_CLASSES]} * group_size_;
  launch.tasks = bins.first_task[MAX_ROW_CLASSES] - bins.first_task[0];
  return launch;
}

}  // namespace kernwell::primitives
