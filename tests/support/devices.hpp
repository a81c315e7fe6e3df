#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <kernwell/runtime.hpp>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace kernwell::test {

// Runs a test on each kind of device that takes kernels, and skips the kinds that are absent.
// On the simulator, any diagnostic fails the test.
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] const Device& device() const { return *device_; }
  Queue& queue() { return *queue_; }
  [[nodiscard]] static bool simulated() { return GetParam() == "simulator"; }
  // What the simulator has reported since the last call.
  static std::string take_diagnostics();

  // Around the sizes of lanes, groups and tiles; only the small ones on the simulator.
  static std::vector<std::size_t> awkward_sizes();

 private:
  std::optional<Device> device_;
  std::optional<Queue> queue_;
};

#define KERNWELL_TEST_ON_DEVICES(Suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(On, Suite,                                                        \
                           testing::Values("cuda", "opencl_gpu", "opencl_cpu", "simulator"), \
                           [](const auto& kind) { return kind.param; })

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t most) {
  std::mt19937_64 random(count);
  std::uniform_int_distribution<std::uint64_t> pick(0, most);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(pick(random));
  return values;
}

}  // namespace kernwell::test
