#include "mapper/workers.hpp"

#include <tbb/task_arena.h>

#include "mapper/backend.hpp"
#include "mapper/device/check.hpp"

namespace kernwell::mapper {

Workers::Workers(const DeviceRequest& request, double cpu_seconds, const Index& index,
                 const MapOptions& options)
    : index_(index), options_(options), device_(request) {
  device_.run(cpu_seconds, options.monitor, [&](const Device& device) {
    if (device.info().backend == Backend::cpu) return;
    check_device(device, options.monitor);
    device_index_.emplace(device, index);
    device_memory_.emplace(
        max<std::size_t>(device.free_bytes() / DeviceIndex::bytes_per_worker, 1));
  });
}

void Workers::run(const std::function<void(MapperBackend&)>& job) {
  device_.run(0, options_.monitor, [&](const Device& device) {
    if (device.info().backend == Backend::cpu)
      return job(*make_cpu_backend(index_, options_.scoring));
    const std::lock_guard slot(*device_memory_);
    std::unique_ptr<MapperBackend> backend = borrow();
    // Isolated, or this thread could take up another job, and wait for the slot that it holds.
    tbb::this_task_arena::isolate([&] { job(*backend); });
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(backend));
  });
}

std::unique_ptr<MapperBackend> Workers::borrow() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return device_index_->make_backend(options_.scoring);
  std::unique_ptr<MapperBackend> backend = std::move(idle_.back());
  idle_.pop_back();
  return backend;
}

std::size_t Workers::max_jobs() const {
  constexpr unsigned max_queues = 24;
  const unsigned threads = device_.current()->threads();
  return device().backend == Backend::cpu ? threads : min(threads, max_queues);
}

std::size_t Workers::batch_reads() const {
  if (options_.batch_reads != 0) return options_.batch_reads;
  return device().type == DeviceType::gpu ? 16384 : 2048;
}

DeviceInfo Workers::device() const { return device_.current()->info(); }

}  // namespace kernwell::mapper
