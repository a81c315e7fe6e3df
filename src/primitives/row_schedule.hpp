#pragma once

#include <cstdint>
#include <kernwell/runtime.hpp>
#include <vector>

#include "base/kernel_language.hpp"

namespace kernwell::primitives {

#include "primitives/kernels/row_layout.h"

enum class Schedule {
  balanced,           // Teams of every size, so that each work-item has a few arcs.
  thread_warp_block,  // Teams of three sizes.
  arc_per_item,
};

constexpr unsigned arcs_per_item(Schedule schedule) {
  return schedule == Schedule::arc_per_item ? 1 : 4;
}

// One launch of a kernel that calls join_row_team().
struct RowLaunch {
  RowBins bins{};
  std::size_t work_items = 0;
  std::uint32_t tasks = 0;
};

// The same rows in one launch, or in two for kernels that treat hubs apart.
struct RowRound {
  RowLaunch all;
  RowLaunch short_rows;
  RowLaunch hubs;
};

// Assigns rows of any lengths to teams of work-items; see advance.hpp.
class RowSchedule {
 public:
  // `program` holds kernels/row_schedule.cl.
  RowSchedule(Queue queue, const Program& program, Schedule schedule);

  // Sorts the non-empty rows into `round_count` rounds, at most MAX_ROUNDS. A row's sub-round is
  // its round + 1, or 0 to leave it out. With empty `sub_rounds`, only hubs are spread over the
  // rounds.
  void plan(const Buffer<std::uint32_t>& lengths, const Buffer<std::uint8_t>& sub_rounds,
            std::uint32_t round_count);
  // Plans one round for some of the rows, such as a frontier. The result holds until the next plan.
  const RowRound& plan(const Buffer<std::uint32_t>& lengths, const Buffer<std::uint32_t>& ring,
                       RowChoice choice);

  [[nodiscard]] const std::vector<RowRound>& rounds() const { return rounds_; }
  [[nodiscard]] const Buffer<RowTask>& tasks() const { return tasks_; }

 private:
  void sort(const Buffer<std::uint32_t>& lengths, const Buffer<std::uint8_t>& sub_rounds,
            const Buffer<std::uint32_t>& ring, RowChoice choice, std::uint32_t round_count);
  [[nodiscard]] RowLaunch launch_of(const std::uint32_t* bin_starts, unsigned first_class,
                                    unsigned end_class) const;

  Queue queue_;
  unsigned group_size_;
  std::uint32_t classes_;  // A bit for each row class that the schedule uses.
  Kernel count_;
  Kernel start_;
  Kernel place_;
  Buffer<std::uint32_t> bin_sizes_;
  Buffer<std::uint32_t> bin_cursors_;
  Buffer<RowTask> tasks_;
  std::vector<RowRound> rounds_;
};

// Makes room for `count` elements in a scratch buffer. Returns whether it was replaced.
template <class T>
bool ensure_size(Queue& queue, Buffer<T>& buffer, std::size_t count) {
  if (count <= buffer.size()) return false;
  buffer = {};
  buffer = queue.allocate<T>(count + count / 8);  // The next need is often a little larger.
  return true;
}

}  // namespace kernwell::primitives
