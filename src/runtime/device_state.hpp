#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <kernwell/device.hpp>
#include <kernwell/error.hpp>
#include <memory>
#include <string>

#include "runtime/context.hpp"
#include "runtime/discovery/driver_report.hpp"

namespace kernwell::detail {

struct DeviceState {
  DeviceInfo info;
  FoundDevice found;  // The whole device, as a helper process can open it.
  unsigned threads = 1;
  // When a tool runs its known-answer job (known_answer.hpp).
  enum class Checks { unless_recorded, never, always } checks = Checks::unless_recorded;
  Monitor monitor;
  std::shared_ptr<Context> opened;  // Null for the native CPU.
  pid_t opened_by = getpid();
  std::uint64_t memory_limit = 0;
  std::atomic<std::uint64_t> reserved_bytes = 0;  // Held by the memory pools of all its queues.

  static const DeviceState& of(const Device& device) { return *device.state_; }
  static std::shared_ptr<DeviceState> shared(const Device& device) { return device.state_; }
  // As Device's constructor, but passes over the devices whose ids are `excluded`.
  static Device open(const DeviceRequest& request, const std::vector<std::string>& excluded);
  // A Device for a context that is already open, with all of the device's memory.
  static Device around(const FoundDevice& found, std::shared_ptr<Context> context, Checks checks);

  // Throws UsageError for the native CPU, and DeviceError after a fork.
  [[nodiscard]] Context& context() const;
  [[nodiscard]] std::uint64_t free_bytes() const;
};

// A device's name in messages, as in "cuda:0 (NVIDIA H200)".
std::string label(const DeviceInfo& info);

OutOfMemoryError out_of_memory(const DeviceInfo& info, std::uint64_t needed, std::uint64_t free);
OutOfMemoryError buffer_too_large(const DeviceInfo& info, std::uint64_t bytes);

}  // namespace kernwell::detail
