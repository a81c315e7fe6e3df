#include "runtime/staging_ring.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Buffers : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(Buffers);

TEST_P(Buffers, GiveBackWhatWasUploadedOrZeroed) {
  for (const std::size_t size : awkward_sizes()) {
    const auto bytes = random_values<std::uint8_t>(size, 255);
    auto buffer = queue().upload(bytes);
    EXPECT_EQ(queue().download(buffer), bytes) << size;
    queue().zero(buffer);
    EXPECT_THAT(queue().download(buffer), Each(0)) << size;
  }
}

TEST_P(Buffers, SurviveTransfersThatGoRoundTheStagingRing) {
  if (simulated()) GTEST_SKIP() << "too large to simulate";
  using detail::StagingRing;
  constexpr std::size_t slot = StagingRing::slot_bytes / sizeof(std::uint64_t);
  for (const std::size_t size : {slot * (StagingRing::slot_count + 2) + 3, slot, slot / 2 + 1}) {
    const auto values = random_values<std::uint64_t>(size, UINT64_MAX);
    auto buffer = queue().allocate<std::uint64_t>(size + 5);
    queue().write(buffer, values, 5);
    std::vector<std::uint64_t> back(size);
    queue().read(buffer, back, 5);
    EXPECT_TRUE(back == values) << size;
  }
}

TEST_P(Buffers, TakePartialWritesWithinTheirBounds) {
  auto buffer = queue().upload(std::vector{1, 2, 3, 4});
  std::vector part{8, 9};
  queue().write(buffer, part, 1);
  EXPECT_THROW(queue().write(buffer, part, 3), UsageError);
  EXPECT_THROW(queue().read(buffer, part, SIZE_MAX), UsageError);
  EXPECT_THAT(queue().download(buffer), ElementsAre(1, 8, 9, 4));
}

TEST_P(Buffers, ReuseReleasedMemory) {
  const auto allocate_and_release = [&] { return queue().allocate<int>(100'000).size(); };
  allocate_and_release();
  const std::uint64_t first_peak = queue().peak_bytes();
  for (int i = 0; i < 20; ++i) allocate_and_release();
  EXPECT_GE(first_peak, 400'000U);
  EXPECT_EQ(queue().peak_bytes(), first_peak);
}

TEST_P(Buffers, OutliveTheirQueueAndDevice) {
  std::optional<Device> own(DeviceRequest{.selector = device().info().id});
  const auto buffer = Queue(*own).upload(std::vector{7});
  EXPECT_THAT(Queue(*own).download(buffer), ElementsAre(7));
  EXPECT_THROW((void)queue().download(buffer), UsageError) << "it belongs to another Device";
  own.reset();
}

TEST_P(Buffers, PastTheMemoryLimitAreRefusedWithTheBytes) {
  const ScopedVariable limit("KERNWELL_MEMORY_LIMIT", "1000");
  Queue small(Device({.selector = device().info().id}));
  EXPECT_THAT([&] { return small.allocate<char>(1001); },
              ThrowsMessage<OutOfMemoryError>(HasSubstr("1001 bytes are needed and 1000 bytes")));
  EXPECT_EQ(small.allocate<char>(400).size(), 400U);
  EXPECT_EQ(small.allocate<char>(1000).size(), 1000U) << "idle blocks make room";
  EXPECT_THROW((void)queue().allocate<double>(SIZE_MAX / 4), OutOfMemoryError);
}

TEST_P(Buffers, BorrowOnlyAlignedCudaMemory) {
  alignas(16) std::array<float, 8> unused{};
  EXPECT_THROW((void)queue().borrow(unused.data() + 1, 1), UsageError);
  if (device().info().backend == Backend::cuda) {
    Queue on_default_stream(device(), CudaStream{});
    EXPECT_THAT(on_default_stream.download(on_default_stream.upload(std::vector{1, 2})),
                testing::ElementsAre(1, 2));
  } else {
    EXPECT_THROW((void)queue().borrow(unused.data(), 1), UsageError);
    EXPECT_THROW(Queue(device(), CudaStream{}), UsageError);
  }
}

}  // namespace
}  // namespace kernwell::test
