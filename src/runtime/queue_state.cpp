#include "runtime/queue_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/reporting.hpp"
#include "base/text.hpp"

namespace kernwell::detail {

QueueState::QueueState(std::shared_ptr<DeviceState> opened,
                       std::optional<Handle<NativeQueue>> borrowed)
    : device(std::move(opened)),
      pool(std::make_shared<MemoryPool>(device)),
      is_borrowed_(borrowed.has_value()),
      native_(borrowed ? *borrowed : device->context().create_queue()),
      staging_(*device, native_.get()),
      profiling_(environment("KERNWELL_PROFILE") == "1") {}

QueueState::~QueueState() {
  try {
    // Do not wait for a borrowed stream that holds only its owner's work.
    if (!is_borrowed_ || !in_flight_.empty() || pool->peak_bytes() != 0) finish();
    log_profile();
  } catch (...) {
    // The caller has either seen this fault already, or never asked for the result.
  }
}

void QueueState::launch(const std::shared_ptr<const KernelState>& kernel, const LaunchShape& shape,
                        std::span<const LaunchArgument> arguments) {
  submit([&](Context& context, NativeQueue* queue) {
    if (std::ranges::find(in_flight_, kernel) == in_flight_.end()) in_flight_.push_back(kernel);
    const auto start = profiling_ ? context.record(queue) : nullptr;
    context.launch(queue, kernel->loaded.handle.get(), shape, arguments);
    if (!profiling_) return;
    const auto end = context.record(queue);
    context.finish(queue);
    in_flight_.clear();
    KernelTime& time = profile_[kernel->name];
    time = {time.launches + 1, time.seconds + context.seconds_between(start.get(), end.get())};
  });
}

void QueueState::write(NativeMemory* to, std::size_t offset, std::span<const std::byte> from) {
  submit([&](Context&, NativeQueue*) {
    staging_.write(to, offset, from);
    in_flight_.clear();
  });
}

void QueueState::read(NativeMemory* from, std::size_t offset, std::span<std::byte> to) {
  submit([&](Context&, NativeQueue*) {
    staging_.read(from, offset, to);
    in_flight_.clear();
  });
}

void QueueState::finish() {
  submit([&](Context& context, NativeQueue* queue) {
    context.finish(queue);
    in_flight_.clear();
  });
}

void QueueState::wait_on_host(NativeEvent* event) {
  try {
    device->context().wait_on_host(event);
  } catch (const DeviceError& error) {
    submit([&](Context&, NativeQueue*) { throw error; });
  }
}

void QueueState::throw_fault(const DeviceError& error) {
  std::vector<std::string_view> names;
  names.reserve(in_flight_.size());
  for (const auto& kernel : in_flight_) names.emplace_back(kernel->name);
  std::string message = error.what();
  if (names.size() == 1) {
    message = fmt::format("kernel '{}' failed: {}", names.front(), message);
  } else if (!names.empty()) {
    message = fmt::format("one of the kernels '{}' failed: {}; KERNWELL_PROFILE=1 tells which",
                          fmt::join(names, "', '"), message);
  }
  fault_.emplace(message, error.code());
  throw DeviceError(*fault_);
}

// OpenCL drivers may allocate a buffer only at its first use, and never tell what is free.
void QueueState::throw_out_of_memory(const OutOfMemoryError& error) const {
  throw OutOfMemoryError(
      fmt::format("at least {} bytes are needed, and fewer of the device's {} bytes are free: {}",
                  device->reserved_bytes.load(), device->info.memory_bytes, error.what()),
      error.code());
}

void QueueState::log_profile() const {
  for (const auto& [name, time] : profile_) {
    log(device->monitor, LogLevel::info,
        fmt::format("{:<24}{:>7} launches {:>10.3f} ms", name, time.launches, time.seconds * 1e3));
  }
}

}  // namespace kernwell::detail
