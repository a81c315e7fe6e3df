#include <fmt/format.h>

#include <algorithm>
#include <kernwell/device.hpp>

#include "base/host.hpp"
#include "base/reporting.hpp"
#include "base/text.hpp"
#include "runtime/backends.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/selection.hpp"

namespace kernwell {
namespace detail {
namespace {

std::uint64_t memory_limit_of(const DeviceInfo& info) {
  const std::string text = environment("KERNWELL_MEMORY_LIMIT");
  if (text.empty() || info.backend == Backend::cpu) return info.memory_bytes;
  const auto limit = parse_unsigned(text);
  if (!limit) throw UsageError("KERNWELL_MEMORY_LIMIT is '" + text + "'; give a number of bytes");
  return std::min(*limit, info.memory_bytes);
}

// Limits an OpenCL CPU device to the threads that were asked for.
Device within_threads(const Device& device, const DeviceRequest& request) {
  const DeviceInfo& whole = device.info();
  const bool is_opencl_cpu = whole.backend == Backend::opencl && whole.type == DeviceType::cpu;
  const bool is_limited = request.threads != 0 || local_rank().cores != 0;
  if (!is_opencl_cpu || !is_limited || device.threads() >= whole.compute_units) return device;
  try {
    Device part = device.partition({Partition::Kind::counts, {device.threads()}}).front();
    log(request.monitor, LogLevel::info,
        fmt::format("using a sub-device of {} compute units", part.info().compute_units));
    return part;
  } catch (const DeviceError& error) {
    log(request.monitor, LogLevel::warning,
        fmt::format("using the whole device, all {} compute units, because {}", whole.compute_units,
                    error.what()));
    return device;
  }
}

}  // namespace

Device DeviceState::open(const DeviceRequest& request, const std::vector<std::string>& excluded) {
  const unsigned threads = resolve_threads(request.threads);
  const bool is_trusted = request.allow_unsupported || environment("KERNWELL_TRUST_DRIVER") == "1";
  auto [found, context] = select_device(request, threads, excluded);
  const Device device =
      around(found, std::move(context), is_trusted ? Checks::never : Checks::unless_recorded);
  device.state_->threads = threads;
  device.state_->monitor.log = request.monitor.log;
  device.state_->memory_limit = memory_limit_of(found.info);
  return within_threads(device, request);
}

Device DeviceState::around(const FoundDevice& found, std::shared_ptr<Context> context,
                           Checks checks) {
  const auto state = std::make_shared<DeviceState>();
  state->info = found.info;
  state->found = found;
  state->checks = checks;
  state->opened = std::move(context);
  state->memory_limit = found.info.memory_bytes;
  return Device(state);
}

Context& DeviceState::context() const {
  if (!opened) throw UsageError("the native CPU runs no kernel source; open an OpenCL device");
  if (getpid() != opened_by) throw forked_error(label(info));
  return *opened;
}

std::uint64_t DeviceState::free_bytes() const {
  const std::uint64_t unreserved = memory_limit - std::min(memory_limit, reserved_bytes.load());
  return opened ? std::min(unreserved, context().free_bytes().value_or(unreserved)) : unreserved;
}

std::string label(const DeviceInfo& info) { return fmt::format("{} ({})", info.id, info.name); }

OutOfMemoryError buffer_too_large(const DeviceInfo& info, std::uint64_t bytes) {
  return OutOfMemoryError(fmt::format(
      "{} bytes are needed in one buffer, and {} allows {} bytes; choose another device", bytes,
      label(info), info.max_buffer_bytes));
}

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

Device::Device(const DeviceRequest& request) : Device(detail::DeviceState::open(request, {})) {}

std::vector<Device> Device::partition(const Partition& how) const {
  if (!state_->opened)
    throw DeviceError("the native CPU has no sub-devices; choose its threads instead");
  std::vector<Device> parts;
  for (auto& [compute_units, context] : state_->context().partition(how)) {
    auto part = std::make_shared<detail::DeviceState>();
    part->info = state_->info;
    part->found = state_->found;
    part->checks = state_->checks;
    part->info.compute_units = compute_units;
    part->threads = std::min(state_->threads, std::max(compute_units, 1U));
    part->monitor = state_->monitor;
    part->opened = std::move(context);
    part->memory_limit = state_->memory_limit;
    parts.push_back(Device(std::move(part)));
  }
  return parts;
}

const DeviceInfo& Device::info() const { return state_->info; }
unsigned Device::threads() const { return state_->threads; }
std::uint64_t Device::free_bytes() const { return state_->free_bytes(); }

}  // namespace kernwell
