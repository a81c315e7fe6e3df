#include <numeric>

#include "primitives/scan.hpp"
#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using std::uint32_t;
using std::uint64_t;

class Scans : public DeviceTest {
 protected:
  template <class Sum>
  void check_sums(uint32_t most) {
    primitives::Scan scan(device(), queue(), {});
    for (const std::size_t size : awkward_sizes()) {
      const auto values = random_values<uint32_t>(size, most);
      std::vector<Sum> expected(size);
      std::exclusive_scan(values.begin(), values.end(), expected.begin(), Sum{0});
      const auto [starts, total] = scan.exclusive<Sum>(queue().upload(values));
      EXPECT_TRUE(queue().download(starts) == expected) << size;
      EXPECT_EQ(total, std::accumulate(values.begin(), values.end(), uint64_t{0})) << size;
    }
  }
};
KERNWELL_TEST_ON_DEVICES(Scans);

TEST_P(Scans, SumAsTheHostDoesInBothWidths) {
  check_sums<uint32_t>(1000);
  check_sums<uint64_t>(UINT32_MAX);
}

TEST_P(Scans, ListTheIndicesOfNonzeroValues) {
  primitives::Scan scan(device(), queue(), {});
  for (const std::size_t size : awkward_sizes()) {
    for (const uint32_t most : {0U, 2U, UINT32_MAX}) {
      const auto values = random_values<uint32_t>(size, most);
      std::vector<uint32_t> expected;
      for (uint32_t i = 0; i < size; ++i) {
        if (values[i] != 0) expected.push_back(i);
      }
      EXPECT_TRUE(queue().download(scan.indices_of_nonzero(queue().upload(values))) == expected)
          << size << " values up to " << most;
    }
  }
}

}  // namespace
}  // namespace kernwell::test
