#include <fmt/core.h>

#include <algorithm>
#include <kernwell/device.hpp>

#include "runtime/device_state.hpp"
#include "runtime/host.hpp"
#include "runtime/selection.hpp"
#include "runtime/text.hpp"

namespace kernwell {
namespace detail {
namespace {

std::uint64_t memory_limit(const DeviceInfo& info) {
  const std::string text = environment("KERNWELL_MEMORY_LIMIT");
  if (text.empty() || info.backend == Backend::cpu) return info.memory_bytes;
  const auto limit = parse_unsigned(text);
  if (!limit) throw UsageError("KERNWELL_MEMORY_LIMIT is '" + text + "'; give a number of bytes");
  return std::min(*limit, info.memory_bytes);
}

}  // namespace

Context& DeviceState::context() const {
  if (!opened) throw UsageError("the native CPU runs no kernel source; open an OpenCL device");
  return *opened;
}

std::uint64_t DeviceState::free_bytes() const {
  const std::uint64_t unreserved = memory_limit - std::min(memory_limit, reserved_bytes.load());
  return opened ? std::min(unreserved, opened->free_bytes().value_or(unreserved)) : unreserved;
}

std::string label(const DeviceInfo& info) { return fmt::format("{} ({})", info.id, info.name); }

OutOfMemoryError out_of_memory(const DeviceInfo& info, std::uint64_t needed, std::uint64_t free) {
  return OutOfMemoryError(fmt::format(
      "{} has too little memory: at least {} bytes are needed and {} bytes are free; free some, or "
      "choose another device",
      label(info), needed, free));
}

}  // namespace detail

std::string_view to_string(Backend backend) {
  switch (backend) {
    case Backend::cuda: return "cuda";
    case Backend::opencl: return "opencl";
    case Backend::cpu: break;
  }
  return "cpu";
}

std::string_view to_string(DeviceType type) {
  switch (type) {
    case DeviceType::gpu: return "gpu";
    case DeviceType::accelerator: return "accelerator";
    case DeviceType::simulator: return "simulator";
    case DeviceType::cpu: break;
  }
  return "cpu";
}

Device::Device(const DeviceRequest& request) : state_(std::make_shared<detail::DeviceState>()) {
  state_->threads = detail::resolve_threads(request.threads);
  detail::OpenedDevice device = detail::select_device(request, state_->threads);
  state_->info = std::move(device.info);
  state_->opened = std::move(device.context);
  state_->monitor.log = request.monitor.log;
  state_->memory_limit = detail::memory_limit(state_->info);
}

const DeviceInfo& Device::info() const { return state_->info; }
unsigned Device::threads() const { return state_->threads; }
std::uint64_t Device::free_bytes() const { return state_->free_bytes(); }

}  // namespace kernwell
