#include <gmock/gmock.h>

#include <cmath>
#include <kernwell/runtime.hpp>

namespace kernwell::test {
namespace {

TEST(Compare, CountsAndLocatesDifferences) {
  const std::vector<float> expected{1, 0, NAN, 1, 0x1p-149F, 2};
  const std::vector<float> actual{1, -0.0F, -NAN, 0x1.fffffep-1F, -0x2p-149F, 2};
  const Comparison found = compare(actual, expected);
  EXPECT_EQ(found.differing, 2U);
  EXPECT_EQ(found.first_index, 3U);
  EXPECT_EQ(found.worst_ulp, 3U);
  EXPECT_THAT(to_string(found), testing::HasSubstr("3 ULP off at index 4"));
  EXPECT_EQ(to_string(compare(actual, actual)), "all 6 values are equal");
}

TEST(Compare, MeasuresTheWholeRangeOfDoubles) {
  const auto ulps = [](double a, double b) {
    return compare(std::vector{a}, std::vector{b}).worst_ulp;
  };
  EXPECT_EQ(ulps(1, 2), std::uint64_t{1} << 52);
  EXPECT_EQ(ulps(-HUGE_VAL, HUGE_VAL), 0xFFE0'0000'0000'0000U);
  EXPECT_EQ(ulps(std::nan(""), 1), UINT64_MAX);
  EXPECT_THROW(std::ignore = compare(std::vector{1.0}, std::vector{1.0, 2.0}), UsageError);
}

}  // namespace
}  // namespace kernwell::test
