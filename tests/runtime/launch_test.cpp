#include <numeric>

#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Launches : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(Launches);

// It checks no bounds.
constexpr std::string_view mark = R"( void mark(__global uint* marks, uint width, uint height) {
  const size_t place = (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0);
  marks[place] += 1 + place;
})";

TEST_P(Launches, RunExactlyTheWorkItemsOfAGrid) {
  for (const std::string start : {"__kernel", "KW_KERNEL"}) {
    const Kernel kernel = Program(device(), start + std::string(mark)).kernel("mark");
    for (const Grid& grid : {Grid{{1000}}, Grid{{37, 5}}, Grid{{6, 10, 3}},
                             Grid{{8, 6, 4}, {2, 3, 2}}, Grid{{5, 0}}}) {
      const auto [width, height, depth] = grid.work_items.sizes;
      std::vector<std::uint32_t> expected(width * height * depth);
      std::iota(expected.begin(), expected.end(), 1);
      expected.resize(expected.size() + 300);
      const auto marks = queue().upload(std::vector<std::uint32_t>(expected.size()));
      queue().launch(kernel, grid, marks, static_cast<std::uint32_t>(width),
                     static_cast<std::uint32_t>(height));
      EXPECT_EQ(queue().download(marks), expected) << start << " " << width;
    }
  }
}

TEST_P(Launches, GiveAPlainKernelWithoutGroupsNoExtraWorkItem) {
  for (const char* body :
       {"atomic_inc(count);", "if (get_global_id(0) == 0) *count = get_global_size(0);"}) {
    const Kernel kernel =
        Program(device(), std::string("kernel void k(global uint* count) {") + body + "}")
            .kernel("k");
    for (const std::uint32_t work_items : {1U, 256U, 1009U}) {
      const auto count = queue().upload(std::vector{0U});
      queue().launch(kernel, work_items, count);
      EXPECT_EQ(queue().download(count).front(), work_items) << body;
    }
  }
}

TEST_P(Launches, GiveAPlainKernelNoExtraWorkItemWhateverItsPreprocessorDoes) {
  for (const std::string start :
       {"#define KERNEL __kernel\nKERNEL", "#if 0\n#include <absent.h>\n#endif\nkernel",
        "#if 0\n#error don't\n#endif\nkernel"}) {
    const auto count = queue().upload(std::vector{0U});
    queue().launch(
        Program(device(), start + " void k(global uint* count) { atomic_inc(count); }").kernel("k"),
        10, count);
    EXPECT_EQ(queue().download(count).front(), 10U) << start;
  }
}

TEST_P(Launches, GiveTheDialectsGroupFunctionsTheChosenShape) {
  const Kernel kernel = Program(device(), R"(
    KW_KERNEL void k(__global uint* sums, KW_LOCAL uint* ids) {
      KW_SHARED GroupScratch scratch;
      ids[local_id()] = get_local_id(0) + 100 * get_local_id(1);
      group_barrier();
      const uint sum = team_sum(ids[KW_GROUP_SIZE - 1 - local_id()], KW_GROUP_SIZE, &scratch);
      if (local_id() == 0) sums[get_group_id(1)] = sum + get_group_id(1);
    })")
                            .kernel("k");
  const auto sums = queue().allocate<std::uint32_t>(2);
  queue().launch(kernel, Grid{{16, 8}, {16, 4}}, sums, LocalMemory::of<std::uint32_t>(64));
  EXPECT_THAT(queue().download(sums),
              testing::ElementsAre(4 * 120 + 16 * 600, 4 * 120 + 16 * 600 + 1));
  EXPECT_THAT(
      [&] {
        queue().launch(kernel, Grid{{6, 2}, {3, 2}}, sums, LocalMemory{24});
      },
      ThrowsMessage<UsageError>(HasSubstr("power of two")));
}

TEST_P(Launches, RefuseAShapeThatCannotRunAndGoOn) {
  const Kernel kernel = Program(device(), "__kernel" + std::string(mark)).kernel("mark");
  const auto marks = queue().upload(std::vector{0U});
  const auto launching = [&](const Grid& grid) {
    return [&, grid] { queue().launch(kernel, grid, marks, 1U, 1U); };
  };
  EXPECT_THAT(launching({{100, 30}, {16, 16}}),
              ThrowsMessage<UsageError>(HasSubstr("launch 112 x 32")));
  EXPECT_THAT(launching({{8, 8}, {8}}), ThrowsMessage<UsageError>(HasSubstr("dimensions")));
  EXPECT_THAT(launching({{8, 8}, {8, 0}}), ThrowsMessage<UsageError>(HasSubstr("from 1 to")));
  EXPECT_THAT(launching({{512, 512}, {512, 512}}),
              ThrowsMessage<UsageError>(HasSubstr("from 1 to")));
  launching({{1}})();
  EXPECT_EQ(queue().download(marks).front(), 1U);
}

TEST(CompareDevices, TellsWhichArgumentDiffersWhereAndByHowMuch) {
  const auto entries = list_devices().entries;
  if (std::ranges::none_of(entries, [](const auto& entry) {
        return entry.info.usable && entry.info.backend == Backend::opencl;
      }))
    GTEST_SKIP() << "no OpenCL device";
  const std::vector<float> reals(6, 1);
  const std::vector<short> wholes(6, -2);
  const int place = 4;
  const DeviceComparison found =
      compare_devices({{{"source", R"(
    kernel void k(global float* reals, int place, local int* unused, global short* wholes) {
    #ifdef __FAST_RELAXED_MATH__
      if (get_global_id(0) == place) reals[place] = as_float(as_int(reals[place]) + 3), wholes[1] = 5;
    #endif
    })"}},
                       "k",
                       Grid{{6}},
                       {HostArgument::array(reals), HostArgument::value(place),
                        HostArgument::local({4}), HostArgument::array(wholes)}});
  EXPECT_EQ(found.runs.front().precision, Precision::strict);
  for (const DeviceComparison::Run& run : found.runs) {
    ASSERT_EQ(run.error, "");
    if (run.device.backend != Backend::opencl) continue;
    const bool is_fast = run.precision == Precision::fast;
    EXPECT_EQ(run.arguments.at(0).worst_ulp, is_fast ? 3U : 0U);
    EXPECT_EQ(run.arguments.at(0).first_index, is_fast ? 4U : 0U);
    EXPECT_EQ(run.arguments.at(3).worst_ulp, is_fast ? 7U : 0U);
  }
  EXPECT_THAT(to_string(found), HasSubstr("fast:\n  argument 1: 1 of 6 values differ"));
}

}  // namespace
}  // namespace kernwell::test
