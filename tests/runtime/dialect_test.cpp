#include <algorithm>
#include <numeric>

#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr std::string_view dialect_kernels = R"(
typedef struct { ulong narrow_sum, sum, most, before, neighbour; } Results;

KW_KERNEL void use_teams(__global const ulong* values, uint size, __global Results* results) {
  KW_SHARED GroupScratch scratch;
  const ulong value = values[get_global_id(0)];
  Results own;
  own.narrow_sum = team_sum((uint)value, size, &scratch);
  own.sum = team_sum_ulong(value, size, &scratch);
  own.most = team_max_ulong(value, size, &scratch);
  own.before = team_sum_before(value, size, &scratch);
  own.neighbour = lane_read_ulong(value, lane_id() + 1, &scratch);
  results[get_global_id(0)] = own;
}

KW_KERNEL void add_up(__global const ulong* values, uint count, __global ulong* sum) {
  KW_SHARED ulong of_group;
  if (local_id() == 0) of_group = 0;
  group_barrier();
  if (get_global_id(0) < count) local_add_ulong(&of_group, values[get_global_id(0)]);
  group_barrier();
  if (local_id() == 0) global_add_ulong(sum, of_group);
})";

using Results = std::array<uint64_t, 5>;

std::vector<Results> on_host(const std::vector<uint64_t>& values, uint32_t size, uint32_t lanes) {
  std::vector<Results> results;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const uint64_t* team = &values[i / size * size];
    const uint64_t sum = std::reduce(team, team + size);
    results.push_back({static_cast<uint32_t>(sum), sum, *std::max_element(team, team + size),
                       std::reduce(team, &values[i]), values[i / lanes * lanes + (i + 1) % lanes]});
  }
  return results;
}

class Dialect : public DeviceTest {
 protected:
  void check_teams(const ProgramOptions& options, uint32_t lanes) {
    const Program program(device(), dialect_kernels, options);
    const auto values = random_values<uint64_t>(std::size_t{2} * program.group_size(), UINT64_MAX);
    const auto results = queue().allocate<Results>(values.size());
    for (uint32_t size = 1; size <= program.group_size(); size *= 2) {
      queue().launch(program.kernel("use_teams"), values.size(), queue().upload(values), size,
                     results);
      EXPECT_EQ(queue().download(results), on_host(values, size, lanes)) << "teams of " << size;
    }
  }
};
KERNWELL_TEST_ON_DEVICES(Dialect);

TEST_P(Dialect, TeamsOfEverySizeAgreeWithTheHost) { check_teams({}, 32); }

TEST_P(Dialect, TeamsWorkInAGroupNarrowerThanItsLanes) { check_teams({.group_size = 8}, 8); }

TEST_P(Dialect, TeamsWorkThroughTheFallbackAt32And64Lanes) {
  for (const uint32_t lanes : {32U, 64U}) {
    check_teams({.defines = {{"KW_EMULATED_LANES", std::to_string(lanes)}}, .group_size = 128},
                lanes);
  }
}

TEST_P(Dialect, WideAtomicSumsCarry) {
  const Kernel add_up = Program(device(), dialect_kernels).kernel("add_up");
  for (const std::size_t size : awkward_sizes()) {
    const auto values = random_values<uint64_t>(size, uint64_t{1} << 40);
    const auto sum = queue().upload(std::vector<uint64_t>{0});
    queue().launch(add_up, size, queue().upload(values), static_cast<uint32_t>(size), sum);
    EXPECT_EQ(queue().download(sum).front(), std::reduce(values.begin(), values.end())) << size;
  }
}

}  // namespace
}  // namespace kernwell::test
