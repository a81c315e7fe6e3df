#pragma once

#include <kernwell/device.hpp>
#include <kernwell/error.hpp>
#include <mutex>
#include <optional>

namespace kernwell::detail {

// The device of a tool, with the fallback to the CPU that all tools share. If the user asked for
// "auto" and the device throws DeviceError, the tool warns once and does the work on the CPU from
// then on. After a failed known-answer check, it tries the next device first. A device that the
// user named never falls back. Several threads may use one of these.
class DeviceWithFallback {
 public:
  explicit DeviceWithFallback(DeviceRequest request);
  explicit DeviceWithFallback(const Device& device) : device_(device) {}

  // Chooses the device on the first call. `cpu_seconds` is what the job would take on one core;
  // "auto" weighs that against the time to start a GPU.
  Device open(double cpu_seconds, const Monitor& monitor);
  // Unset before open().
  [[nodiscard]] std::optional<Device> current() const;

  // Returns job(device). After a fallback, the job is called again with the next device.
  template <class Job>
  auto run(double cpu_seconds, const Monitor& monitor, const Job& job) {
    while (true) {
      const Device device = open(cpu_seconds, monitor);
      try {
        return job(device);
      } catch (const DeviceError& error) {
        if (device.info().backend == Backend::cpu || !fall_back(error, monitor)) throw;
      }
    }
  }

  // Switches to the next device or the CPU, if that is allowed, and returns whether it was.
  bool fall_back(const DeviceError& error, const Monitor& monitor);
  void forbid_fallback();

  // If "auto" took the CPU for a small job and this one is much larger, the next open() chooses
  // again.
  void reconsider_for(double cpu_seconds);
  void require_fp64();

 private:
  Device choose(const Monitor& monitor);

  mutable std::mutex mutex_;
  DeviceRequest request_;
  std::optional<Device> device_;
  std::vector<std::string> excluded_;  // The ids of devices that have failed a check.
  double weighed_seconds_ = 0;
  bool is_automatic_ = false;
  bool has_fallen_back_ = false;
};

}  // namespace kernwell::detail
