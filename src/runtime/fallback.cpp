#include "runtime/fallback.hpp"

#include "base/reporting.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/selection.hpp"
#include "runtime/known_answer.hpp"

namespace kernwell::detail {

DeviceWithFallback::DeviceWithFallback(DeviceRequest request)
    : request_(std::move(request)),
      is_automatic_(effective_selector(request_.selector) == "auto") {}

Device DeviceWithFallback::open(double cpu_seconds, const Monitor& monitor) {
  const std::lock_guard lock(mutex_);
  if (device_) return *device_;
  weighed_seconds_ = cpu_seconds;
  return choose(monitor);
}

Device DeviceWithFallback::choose(const Monitor& monitor) {
  DeviceRequest request = request_;
  if (!request.cpu_seconds) request.cpu_seconds = weighed_seconds_;
  if (!request.monitor.log) request.monitor.log = monitor.log;
  return device_.emplace(DeviceState::open(request, excluded_));
}

std::optional<Device> DeviceWithFallback::current() const {
  const std::lock_guard lock(mutex_);
  return device_;
}

bool DeviceWithFallback::fall_back(const DeviceError& error, const Monitor& monitor) {
  const std::lock_guard lock(mutex_);
  if (!is_automatic_) return false;
  if (dynamic_cast<const CheckFailed*>(&error) != nullptr && device_) {
    excluded_.push_back(device_->info().id);
    const DeviceInfo next = choose(monitor).info();
    log(monitor, LogLevel::warning,
        (next.backend == Backend::cpu ? "the CPU" : label(next)) + " does the work, because " +
            error.what());
    return true;
  }
  // Several threads may each meet the same fault.
  if (std::exchange(has_fallen_back_, true)) return true;
  log(monitor, LogLevel::warning, std::string("the CPU does the work, because ") + error.what());
  request_.selector = "cpu";
  choose(monitor);
  return true;
}

void DeviceWithFallback::forbid_fallback() {
  const std::lock_guard lock(mutex_);
  is_automatic_ = false;
}

void DeviceWithFallback::reconsider_for(double cpu_seconds) {
  const std::lock_guard lock(mutex_);
  const bool chose_cpu =
      is_automatic_ && !has_fallen_back_ && device_ && device_->info().backend == Backend::cpu;
  if (chose_cpu && cpu_seconds > 2 * weighed_seconds_) device_.reset();
}

void DeviceWithFallback::require_fp64() {
  const std::lock_guard lock(mutex_);
  request_.needs.fp64 = true;
}

}  // namespace kernwell::detail
