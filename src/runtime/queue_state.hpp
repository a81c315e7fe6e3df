#pragma once

#include <kernwell/queue.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device_state.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/program/program_state.hpp"
#include "runtime/staging_ring.hpp"

namespace kernwell::detail {

// A driver's queue, and what is needed to say which kernel a failure belongs to.
class QueueState {
 public:
  explicit QueueState(std::shared_ptr<DeviceState> opened,
                      std::optional<Handle<NativeQueue>> borrowed = {});
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState();

  // Runs driver calls on this queue. The first fault is blamed on the kernels in flight, and is
  // what every later call throws too.
  template <class Calls>
  auto submit(const Calls& calls) {
    const std::lock_guard lock(mutex_);
    if (fault_) throw DeviceError(*fault_);
    try {
      return calls(device->context(), native_.get());
    } catch (const OutOfMemoryError& error) {
      throw_out_of_memory(error);
    } catch (const DeviceError& error) {
      throw_fault(error);
    }
  }

  void launch(const std::shared_ptr<const KernelState>& kernel, const LaunchShape& shape,
              std::span<const LaunchArgument> arguments);
  void write(NativeMemory* to, std::size_t offset, std::span<const std::byte> from);
  void read(NativeMemory* from, std::size_t offset, std::span<std::byte> to);
  void finish();
  // Blocks without holding up other threads' work on this queue.
  void wait_on_host(NativeEvent* event);

  const std::shared_ptr<DeviceState> device;
  const std::shared_ptr<MemoryPool> pool;

 private:
  struct KernelTime {
    std::size_t launches = 0;
    double seconds = 0;
  };

  [[noreturn]] void throw_fault(const DeviceError& error);
  [[noreturn]] void throw_out_of_memory(const OutOfMemoryError& error) const;
  void log_profile() const;

  std::mutex mutex_;
  bool is_borrowed_;
  Handle<NativeQueue> native_;
  StagingRing staging_;
  // The distinct kernels launched since the queue was last known to be idle.
  std::vector<std::shared_ptr<const KernelState>> in_flight_;
  std::optional<DeviceError> fault_;
  bool profiling_;
  std::map<std::string, KernelTime> profile_;
};

}  // namespace kernwell::detail
