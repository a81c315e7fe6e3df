#include "support/devices.hpp"

#include <regex>

namespace kernwell::test {
namespace {

std::string kind_of(const DeviceInfo& info) {
  if (info.type == DeviceType::simulator) return "simulator";
  if (info.backend == Backend::opencl) return "opencl_" + std::string(to_string(info.type));
  return std::string(to_string(info.backend));
}

}  // namespace

void DeviceTest::SetUp() {
  for (const auto& [number, info] : list_devices().entries) {
    if (!device_ && info.usable && kind_of(info) == GetParam()) {
      device_.emplace(DeviceRequest{.selector = info.id});
    }
  }
  if (!device_) GTEST_SKIP() << "this machine has no " << GetParam() << " device";
  queue_.emplace(*device_);
  if (simulated()) testing::internal::CaptureStderr();
}

void DeviceTest::TearDown() {
  if (!device_ || !simulated()) return;
  queue_.reset();
  // Oclgrind reports on standard error, and lets the program succeed. A failed build throws,
  // unless it is the trial by which strict precision looks for divisions.
  const std::regex failed_build(
      R"(\d+ errors? generated.\s+Oclgrind.*\s+Function: clBuildProgram\s+Error:.*\s+)");
  EXPECT_EQ(std::regex_replace(testing::internal::GetCapturedStderr(), failed_build, ""), "");
}

std::string DeviceTest::take_diagnostics() {
  std::string diagnostics = testing::internal::GetCapturedStderr();
  testing::internal::CaptureStderr();
  return diagnostics;
}

std::vector<std::size_t> DeviceTest::awkward_sizes() {
  if (simulated()) return {0, 1, 33, 257, 2049};
  return {0, 1, 2, 7, 31, 32, 33, 63, 64, 65, 255, 256, 257, 2047, 2048, 2049, 65537, 1'000'003};
}

}  // namespace kernwell::test
