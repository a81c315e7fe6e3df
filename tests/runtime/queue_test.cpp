#include <future>

#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view add_kernel = R"(
KW_KERNEL void add(__global uint* values, uint count, uint amount) {
  if (get_global_id(0) < count) values[get_global_id(0)] += amount;
})";

class Queues : public DeviceTest {
 protected:
  Kernel add() { return Program(device(), add_kernel).kernel("add"); }
};
KERNWELL_TEST_ON_DEVICES(Queues);

TEST_P(Queues, RunEveryWorkItemOnce) {
  const Kernel kernel = add();
  for (const std::size_t size : awkward_sizes()) {
    const auto values = queue().upload(std::vector(size, 1U));
    queue().launch(kernel, size, values, static_cast<std::uint32_t>(size), 2U);
    EXPECT_THAT(queue().download(values), Each(3U)) << size;
  }
}

TEST_P(Queues, KeepBuffersApartWithinAndBeyondWhatWasReserved) {
  Queue own(device());
  own.reserve(20'000);
  std::vector<Buffer<unsigned>> buffers;
  for (unsigned i = 1; i < 12; ++i)
    buffers.push_back(own.upload(std::vector(101 * std::size_t{i}, i)));
  for (unsigned i = 1; i < 12; ++i)
    EXPECT_EQ(own.download(buffers[i - 1]), std::vector(101 * std::size_t{i}, i));
}

TEST_P(Queues, RefuseArgumentsThatDoNotFitTheKernel) {
  const Kernel kernel = add();
  const auto values = queue().upload(std::vector{1U});
  EXPECT_THAT([&] { queue().launch(kernel, 1, values, 1U); },
              ThrowsMessage<UsageError>(HasSubstr("'add' takes 3 arguments")));
  EXPECT_THAT([&] { queue().launch(kernel, 1, values, std::uint64_t{1}, 1U); },
              ThrowsMessage<UsageError>(HasSubstr("argument 2 of kernel 'add'")));
  if (simulated()) take_diagnostics();
  EXPECT_THAT(queue().download(values), Each(1U)) << "the queue still works";
}

TEST_P(Queues, WaitForEachOthersEventsAndTimeThem) {
  const std::uint32_t count = simulated() ? 64 : 1 << 22;
  const Kernel kernel = add();
  const auto values = queue().upload(std::vector(count, 0U));
  const Event start = queue().record();
  for (int i = 0; i < 20; ++i) queue().launch(kernel, count, values, count, 1U);
  const Event end = queue().record();

  Queue other(device());
  other.wait_for(end);
  EXPECT_THAT(other.download(values), Each(20U));
  EXPECT_GT(end.seconds_since(start), 0);
}

TEST_P(Queues, ServeSeveralThreadsAtOnce) {
  if (simulated()) GTEST_SKIP() << "Oclgrind is not thread-safe";
  const Kernel shared_kernel = add();
  const auto count_up = [&](std::uint32_t step) {
    Queue chosen = step % 2 == 0 ? queue() : Queue(device());
    const Kernel kernel = step % 3 == 0 ? add() : shared_kernel;
    const auto values = chosen.upload(std::vector(1000, 0U));
    for (int i = 0; i < 50; ++i) chosen.launch(kernel, 1000, values, 1000U, step);
    return chosen.download(values);
  };
  std::vector<std::future<std::vector<std::uint32_t>>> results;
  results.reserve(8);
  for (std::uint32_t step = 0; step < 8; ++step) {
    results.push_back(std::async(std::launch::async, count_up, step));
  }
  for (std::uint32_t step = 0; step < 8; ++step) EXPECT_THAT(results[step].get(), Each(50 * step));
}

// Proves that the other tests on the simulator would notice.
TEST_P(Queues, OnTheSimulatorReportAPlantedRaceAndOverrun) {
  if (!simulated()) GTEST_SKIP() << "only the simulator looks for races";
  const Program program(device(), R"(
    KW_KERNEL void race(__global uint* word) { *word = local_id(); }
    KW_KERNEL void overrun(__global uint* word) { if (local_id() == 1) word[1] = 1; })");
  const auto word = queue().allocate<std::uint32_t>(1);
  queue().launch(program.kernel("race"), 2, word);
  queue().finish();
  EXPECT_THAT(take_diagnostics(), HasSubstr("data race"));
  queue().launch(program.kernel("overrun"), 2, word);
  queue().finish();
  EXPECT_THAT(take_diagnostics(), HasSubstr("Invalid write"));
}

// A fault spoils its process's CUDA context, so it happens in another.
TEST_P(Queues, OnCudaNameTheKernelThatTrapped) {
  if (GetParam() != "cuda") GTEST_SKIP() << "only CUDA has a portable trap";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto trap = [&] {
    try {
      queue().launch(Program(device(), "KW_KERNEL void doomed() { __trap(); }").kernel("doomed"),
                     1);
      queue().finish();
    } catch (const DeviceError& error) {
      std::fputs(error.what(), stderr);
      std::_Exit(3);
    }
  };
  EXPECT_EXIT(trap(), testing::ExitedWithCode(3), "^kernel 'doomed' failed: .*CUDA_ERROR_");
}

}  // namespace
}  // namespace kernwell::test
