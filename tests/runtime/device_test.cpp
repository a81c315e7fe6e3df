#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <kernwell/communities.hpp>

#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/probe/remote_context.hpp"
#include "support/devices.hpp"
#include "support/graphs.hpp"

namespace kernwell::test {
namespace {

class Devices : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(Devices);

TEST(Partitions, AreParsedOrRefused) {
  EXPECT_THAT(Partition::parse("Counts:1, 20").units, testing::ElementsAre(1, 20));
  EXPECT_EQ(Partition::parse("equally:4").kind, Partition::Kind::equally);
  EXPECT_EQ(Partition::parse("numa").kind, Partition::Kind::numa);
  for (const char* text : {"", "equally", "equally:0", "equally:1,2", "counts:-1",
                           "counts:4294967297", "numa:1", "4"}) {
    EXPECT_THROW((void)Partition::parse(text), UsageError) << text;
  }
}

TEST_P(Devices, RunKernelsOnTheirPartsAtOnce) {
  const Partition singles{Partition::Kind::equally, {1}};
  if (GetParam() != "opencl_cpu") {
    EXPECT_THROW((void)device().partition(singles), DeviceError);
    if (simulated()) take_diagnostics();
    return;
  }
  if (device().info().compute_units < 2) GTEST_SKIP() << "needs two compute units";
  const std::vector<Device> parts = device().partition(singles);
  ASSERT_EQ(parts.size(), device().info().compute_units);
  const auto count_on = [&](std::size_t index) {
    Queue own(parts[index]);
    const Program program(parts[index],
                          "KW_KERNEL void count(__global uint* n) { atomic_add(n, 1U); }");
    const auto count = own.upload(std::vector{0U});
    own.launch(program.kernel("count"), 1 << 20, count);
    return own.download(count).front() * parts[index].info().compute_units;
  };
  std::vector<std::future<unsigned>> counts;
  for (std::size_t i = 0; i < parts.size(); i += parts.size() / 32 + 1) {
    counts.push_back(std::async(std::launch::async, count_on, parts.size() - 1 - i));
  }
  for (auto& count : counts) EXPECT_EQ(count.get(), 1U << 20);
}

TEST_P(Devices, GiveUpTheirContextWithTheirLastQueue) {
  std::weak_ptr<detail::Context> context;
  {
    // With a limit on threads, it is a sub-device on PoCL, whose context no other Device shares.
    const Queue own{Device({.selector = device().info().id, .threads = 1})};
    context = detail::DeviceState::of(own.device()).opened;
  }
  if (context.lock() == detail::DeviceState::of(device()).opened) GTEST_SKIP() << "needs two cores";
  EXPECT_TRUE(context.expired());
}

TEST(FirstUse, OfADriverMayComeFromSeveralThreads) {
  const auto open = [] { return Device().info().id; };
  if (std::ranges::none_of(list_devices().entries, [](const auto& entry) {
        return entry.info.backend != Backend::cpu && entry.info.usable;
      })) {
    GTEST_SKIP() << "no device takes kernels";
  }
  std::array<std::future<std::string>, 4> others;
  for (auto& other : others) other = std::async(std::launch::async, open);
  const std::string own = open();
  for (auto& other : others) EXPECT_EQ(other.get(), own);
}

TEST_P(Devices, ArePassedOverIfTheyLackWhatIsNeeded) {
  const DeviceInfo& info = device().info();
  EXPECT_EQ(Device({.selector = info.id, .needs = info.features}).info().id, info.id);
  if (info.features.sub_groups) return;
  DeviceRequest request{.selector = info.id, .needs = {.sub_groups = true}};
  EXPECT_THAT([&] { return Device(request); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("lacks sub-groups")));
  request.allow_unsupported = true;
  EXPECT_EQ(Device(request).info().id, info.id);
}

template <class Call>
bool blames_the_fork(const Call& call) {
  try {
    call();
  } catch (const DeviceError& error) {
    return detail::contains(error.what(), "before this process was forked");
  }
  return false;
}

TEST_P(Devices, AreRefusedInAForkedChildWhileTheCpuStillWorks) {
  // A child can start a helper of its own.
  const bool is_in_helper =
      dynamic_cast<detail::RemoteContext*>(&detail::DeviceState::of(device()).context()) != nullptr;
  const pid_t child = fork();
  if (child == 0) {
    const bool as_promised =
        blames_the_fork([&] { queue().finish(); }) &&
        is_in_helper != blames_the_fork([&] { return Device({.selector = device().info().id}); }) &&
        louvain(Csr(path(2)).view(), {}, {.selector = "cpu", .threads = 1}).count == 1;
    _exit(as_promised ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_NO_THROW(queue().finish());
}

TEST_P(Devices, MayBeDroppedByAForkedChild) {
  pid_t child = -1;
  {
    Queue own{Device({.selector = device().info().id})};
    const Kernel idle = Program(own.device(), "KW_KERNEL void idle() {}").kernel("idle");
    const auto staged = own.upload(std::vector<char>(simulated() ? 1 : std::size_t{9} << 20));
    own.launch(idle, 1);
    own.finish();
    child = fork();
  }
  if (child == 0) _exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace kernwell::test
