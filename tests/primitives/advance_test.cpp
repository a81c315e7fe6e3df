#include <map>

#include "primitives/advance.hpp"
#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using primitives::Schedule;
using std::uint32_t;
using std::uint64_t;

constexpr SourceFile summing{"summing", R"(
KW_KERNEL void sum_rows(struct RowBins bins, __global const struct RowTask* tasks,
                        __global const Offset* starts, __global const uint* lengths,
                        __global const uint* targets, __global const Weight* weights, uint factor,
                        __global Weight* sums) {
  const RowTeam team = join_row_team(bins, tasks, starts, lengths);
  global_add_weight(&sums[team.row], factor * arc_weight(load_arcs(team, targets, weights)));
})"};

template <class Offset, class Weight>
struct HostRows {
  // Rows of each length next to a power of two, among short and empty ones.
  HostRows(uint32_t count, uint32_t longest, uint32_t distinct_targets)
      : lengths(random_values<uint32_t>(count, 6)) {
    for (uint32_t power = 2, row = 0; power <= longest; power *= 2) {
      for (const uint32_t length : {power - 1, power, power + 1}) lengths[row++ % count] = length;
    }
    Offset total = 0;
    for (const uint32_t length : lengths) starts.push_back(std::exchange(total, total + length));
    targets = random_values<uint32_t>(total, std::min(count, distinct_targets) - 1);
    weights = random_values<Weight>(total, std::numeric_limits<Weight>::max() >> 20);
    for (Weight& weight : weights) ++weight;
  }

  primitives::Rows<Offset, Weight> upload(Queue& queue) const {
    return {queue.upload(starts), queue.upload(lengths), queue.upload(targets),
            queue.upload(weights)};
  }

  [[nodiscard]] std::map<uint32_t, Weight> merged(std::size_t row) const {
    std::map<uint32_t, Weight> sums;
    for (Offset i = starts[row]; i < starts[row] + lengths[row]; ++i)
      sums[targets[i]] += weights[i];
    return sums;
  }

  std::vector<uint32_t> lengths;
  std::vector<Offset> starts;
  std::vector<uint32_t> targets;
  std::vector<Weight> weights;
};

class Advances : public DeviceTest {
 protected:
  template <class Offset, class Weight>
  void sweep(Schedule schedule, const ProgramOptions& options) {
    const Program program =
        primitives::row_program<Offset, Weight>({summing}, schedule, options).build(device());
    using Advance = primitives::Advance<Offset, Weight>;
    Advance advance(queue(), Advance::program_source(schedule, options).build(device()), schedule);
    const uint32_t longest = program.group_size() * (simulated() ? 8 : 64);
    for (const std::size_t size : awkward_sizes()) {
      if (size == 0 || size > (simulated() ? 300 : 100'000)) continue;
      SCOPED_TRACE(size);
      const auto count = static_cast<uint32_t>(size);
      const HostRows<Offset, Weight> rows(count, longest, count);
      for (const auto& sub_rounds :
           {random_values<std::uint8_t>(count, round_count), std::vector<std::uint8_t>(count, 0),
            std::vector<std::uint8_t>(count, 1)}) {
        check_rounds(advance, program.kernel("sum_rows"), rows, sub_rounds);
      }
      check_merge(advance, rows);
      check_merge(advance, {count, longest, 3});
    }
  }

 private:
  static constexpr uint32_t round_count = 3;

  template <class Offset, class Weight>
  void check_rounds(primitives::Advance<Offset, Weight>& advance, const Kernel& sum_rows,
                    const HostRows<Offset, Weight>& host,
                    const std::vector<std::uint8_t>& sub_rounds) {
    const auto rows = host.upload(queue());
    std::vector<Weight> expected(rows.count());
    const auto sums = queue().upload(expected);
    uint32_t sub_round = 0;
    for (const auto& round : advance.plan(rows, queue().upload(sub_rounds), round_count)) {
      advance.launch(sum_rows, round.all, rows, ++sub_round, sums);
    }
    for (std::size_t row = 0; row < rows.count(); ++row) {
      for (const auto& [target, weight] : host.merged(row))
        expected[row] += sub_rounds[row] * weight;
    }
    EXPECT_TRUE(queue().download(sums) == expected) << "each arc once, in its row's round";
  }

  template <class Offset, class Weight>
  void check_merge(primitives::Advance<Offset, Weight>& advance,
                   const HostRows<Offset, Weight>& before) {
    auto rows = before.upload(queue());
    advance.merge_duplicates(rows);
    HostRows<Offset, Weight> after = before;
    queue().read(rows.lengths, after.lengths);
    queue().read(rows.targets, after.targets);
    queue().read(rows.weights, after.weights);
    for (std::size_t row = 0; row < rows.count(); ++row) {
      ASSERT_EQ(after.lengths[row], before.merged(row).size()) << "row " << row;
      ASSERT_EQ(after.merged(row), before.merged(row)) << "row " << row;
    }
  }
};
KERNWELL_TEST_ON_DEVICES(Advances);

TEST_P(Advances, AgreeWithTheHost) {
  sweep<uint32_t, uint32_t>(Schedule::balanced, {.group_size = simulated() ? 64U : 0U});
}

TEST_P(Advances, AgreeWithTheHostByThreadWarpAndBlock) {
  sweep<uint32_t, uint32_t>(Schedule::thread_warp_block, {.group_size = simulated() ? 64U : 0U});
}

TEST_P(Advances, AgreeWithTheHostAtAnArcAnItem) {
  sweep<uint32_t, uint32_t>(Schedule::arc_per_item, {.group_size = simulated() ? 16U : 0U});
}

TEST_P(Advances, AgreeWithTheHostWhenWideAndAt64Lanes) {
  sweep<uint64_t, uint64_t>(Schedule::balanced,
                            {.defines = {{"KW_EMULATED_LANES", "64"}}, .group_size = 128});
}

}  // namespace
}  // namespace kernwell::test
