// A load-balanced advance: runs a kernel over the arcs of a frontier's rows, however skewed their
// lengths. It follows Gunrock's operator of that name. plan() bins the rows by length. Each row
// gets a team of work-items, a power of two in size, with at most a few arcs per work-item; a row
// too long for one group is a hub, and is cut into chunks of one group each. A team never spans
// groups, so a kernel can sum a row's arcs by key in local memory; only hubs need hash tables in
// global memory. launch() covers all bins at once, and the kernel finds its arcs with
// join_row_team(). The order of rows in a bin, and of arcs in a merged row, is not deterministic,
// so no result may depend on it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <kernwell/runtime.hpp>

#include "embedded/merge_sources.hpp"
#include "embedded/row_sources.hpp"
#include "embedded/schedule_sources.hpp"
#include "primitives/row_schedule.hpp"
#include "primitives/rows.hpp"
#include "runtime/program/program_source.hpp"

namespace kernwell::primitives {

// The row primitives, followed by a tool's own kernels, which may call them.
template <class Offset, class Weight>
detail::ProgramSource row_program(const std::vector<SourceFile>& own_files, Schedule schedule,
                                  ProgramOptions options) {
  options.defines["ARCS_PER_ITEM"] = std::to_string(arcs_per_item(schedule));
  options.defines["Offset"] = sizeof(Offset) == sizeof(std::uint32_t) ? "uint" : "ulong";
  options.defines["Weight"] = sizeof(Weight) == sizeof(std::uint32_t) ? "uint" : "ulong";
  detail::ProgramSource source{embedded::row_sources(), std::move(options)};
  source.files.insert(source.files.end(), own_files.begin(), own_files.end());
  return source;
}

// The largest useful group whose hash table and scratch fit the device's local memory.
template <class Weight>
unsigned row_group_size(const DeviceInfo& info) {
  constexpr std::uint64_t bytes_per_item = std::uint64_t{SLOTS_PER_ARC} *
                                               arcs_per_item(Schedule::balanced) *
                                               (sizeof(Weight) + sizeof(std::uint32_t)) +
                                           2 * sizeof(std::uint64_t);
  return static_cast<unsigned>(std::bit_floor(std::min<std::uint64_t>(
      {256, info.max_group_size, info.local_memory_bytes / bytes_per_item})));
}

// Runs kernels over scheduled rows, and owns the hash tables of hubs.
template <class Offset, class Weight>
class Advance {
 public:
  struct HubSlot {
    Weight sum;
    std::uint32_t key;
  };

  static detail::ProgramSource program_source(Schedule schedule, ProgramOptions options) {
    return row_program<Offset, Weight>(
        {embedded::schedule_sources().front(), embedded::merge_sources().front()}, schedule,
        std::move(options));
  }

  // `program` comes from program_source(). The kernels to launch come from row_program(), with the
  // same schedule and options.
  Advance(const Queue& queue, const Program& program, Schedule schedule)
      : queue_(queue),
        schedule_(queue, program, schedule),
        chunk_slots_(std::size_t{program.group_size()} * SLOTS_PER_ARC * arcs_per_item(schedule)),
        merge_rows_(program.kernel("merge_rows")),
        hash_hub_rows_(program.kernel("hash_hub_rows")),
        write_hub_rows_(program.kernel("write_hub_rows")) {}

  // See RowSchedule::plan. The result holds until the next plan or merge.
  const std::vector<RowRound>& plan(const Rows<Offset, Weight>& rows,
                                    const Buffer<std::uint8_t>& sub_rounds, std::uint32_t rounds) {
    schedule_.plan(rows.lengths, sub_rounds, rounds);
    return schedule_.rounds();
  }

  RowLaunch plan_all(const Rows<Offset, Weight>& rows) { return plan(rows, {}, 1).front().all; }

  // The kernel's parameters begin: bins, tasks, starts, lengths, targets, weights.
  template <class... Arguments>
  void launch(const Kernel& kernel, const RowLaunch& part, const Rows<Offset, Weight>& rows,
              const Arguments&... arguments) {
    if (part.tasks == 0) return;
    queue_.launch(kernel, part.work_items, part.bins, schedule_.tasks(), rows.starts, rows.lengths,
                  rows.targets, rows.weights, arguments...);
  }

  // Empty hash tables for these hubs; see kernels/hash_map.cl. Whoever fills them must drain them.
  const Buffer<HubSlot>& hub_tables(const RowLaunch& hubs) {
    if (ensure_size(queue_, hub_tables_, hubs.tasks * chunk_slots_)) queue_.zero(hub_tables_);
    return hub_tables_;
  }

  // Merges each row's arcs that have the same target, summing weights. Targets must be row numbers.
  void merge_duplicates(Rows<Offset, Weight>& rows) {
    constexpr std::uint32_t batches = 8;  // Batches reuse the hubs' tables, to keep those small.
    auto merged_lengths = queue_.allocate<std::uint32_t>(rows.count());
    queue_.zero(merged_lengths);
    for (const RowRound& batch : plan(rows, {}, batches)) {
      launch(merge_rows_, batch.short_rows, rows, merged_lengths);
      const Buffer<HubSlot>& tables = hub_tables(batch.hubs);
      launch(hash_hub_rows_, batch.hubs, rows, rows.count(), tables);
      launch(write_hub_rows_, batch.hubs, rows, rows.count(), tables, merged_lengths);
    }
    rows.lengths = std::move(merged_lengths);
  }

  [[nodiscard]] const Buffer<RowTask>& tasks() const { return schedule_.tasks(); }

 private:
  Queue queue_;
  RowSchedule schedule_;
  std::size_t chunk_slots_;
  Kernel merge_rows_;
  Kernel hash_hub_rows_;
  Kernel write_hub_rows_;
  Buffer<HubSlot> hub_tables_;
};

}  // namespace kernwell::primitives
