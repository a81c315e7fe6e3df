#include <fmt/format.h>

#include <kernwell/queue.hpp>
#include <limits>

#include "runtime/launch_shape.hpp"
#include "runtime/queue_state.hpp"

namespace kernwell {
namespace detail {

struct EventState {
  std::shared_ptr<QueueState> queue;
  Handle<NativeEvent> native;
};

namespace {

void require_same_device(const DeviceState* owner, const QueueState& queue, std::string_view what) {
  if (owner != queue.device.get()) {
    throw UsageError(fmt::format("{} belongs to another Device than its queue", what));
  }
}

NativeMemory* memory_of(const Block* block, const QueueState& queue) {
  if (block == nullptr) return nullptr;
  require_same_device(block->device, queue, "a buffer");
  return block->memory.get();
}

// Only CUDA can share: its handles are plain pointers, while OpenCL's belong to their own context.
void require_cuda(const DeviceState& device) {
  if (device.info.backend == Backend::cuda) return;
  throw UsageError(fmt::format(
      "{} cannot share memory or streams with another library; only CUDA can", label(device.info)));
}

template <class Native>
Handle<Native> borrowed(const DeviceState& device, void* handle) {
  require_cuda(device);
  return {Handle<Native>(), static_cast<Native*>(handle)};
}

// CUDA would read past a short argument, and OpenCL would reuse the last launch's.
void check_arguments(const KernelState& kernel, std::span<const LaunchArgument> arguments) {
  if (!kernel.loaded.parameter_bytes) return;
  const std::vector<std::size_t>& expected = *kernel.loaded.parameter_bytes;
  if (arguments.size() != expected.size()) {
    throw UsageError(fmt::format("kernel '{}' takes {} arguments, not {}", kernel.name,
                                 expected.size(), arguments.size()));
  }
  const auto size_text = [](std::size_t bytes) {
    return bytes == local_parameter_bytes ? "local memory" : fmt::format("{} bytes", bytes);
  };
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const LaunchArgument& argument = arguments[i];
    std::size_t given = argument.local_bytes != 0 ? local_parameter_bytes : sizeof(void*);
    if (!argument.value.empty()) given = argument.value.size();
    if (expected[i] != 0 && expected[i] != given) {
      throw UsageError(fmt::format("argument {} of kernel '{}' takes {}, not {}", i + 1,
                                   kernel.name, size_text(expected[i]), size_text(given)));
    }
  }
}

// Some drivers abort instead of refusing too much.
void check_local_memory(const KernelState& kernel, std::span<const LaunchArgument> arguments) {
  const DeviceInfo& info = kernel.program->device->info;
  std::uint64_t left = info.local_memory_bytes;
  for (const LaunchArgument& argument : arguments) {
    if (argument.local_bytes > left) {
      throw UsageError(fmt::format("kernel '{}' is given more local memory than the {} bytes of {}",
                                   kernel.name, info.local_memory_bytes, label(info)));
    }
    left -= argument.local_bytes;
  }
}

}  // namespace
}  // namespace detail

using detail::Context;
using detail::NativeQueue;

void Event::wait() const { state_->queue->wait_on_host(state_->native.get()); }

double Event::seconds_since(const Event& earlier) const {
  detail::require_same_device(earlier.state_->queue->device.get(), *state_->queue, "an event");
  earlier.wait();
  wait();
  return state_->queue->device->context().seconds_between(earlier.state_->native.get(),
                                                          state_->native.get());
}

Queue::Queue(const Device& device) : state_(std::make_shared<detail::QueueState>(device.state_)) {}

Queue::Queue(const Device& device, CudaStream stream)
    : state_(std::make_shared<detail::QueueState>(
          device.state_, detail::borrowed<NativeQueue>(*device.state_, stream.handle))) {}

Event Queue::record() {
  auto native =
      state_->submit([](Context& context, NativeQueue* queue) { return context.record(queue); });
  return Event(std::make_shared<detail::EventState>(detail::EventState{state_, std::move(native)}));
}

void Queue::wait_for(const Event& event) {
  detail::require_same_device(event.state_->queue->device.get(), *state_, "an event");
  state_->submit([&](Context& context, NativeQueue* queue) {
    context.wait_on_queue(queue, event.state_->native.get());
  });
}

void Queue::reserve(std::size_t bytes) { state_->pool->reserve(bytes); }

void Queue::finish() { state_->finish(); }

Device Queue::device() const { return Device(state_->device); }

std::uint64_t Queue::available_bytes() const {
  return state_->device->free_bytes() + state_->pool->idle_bytes();
}

std::uint64_t Queue::peak_bytes() const { return state_->pool->peak_bytes(); }

void Queue::check_range(std::size_t first, std::size_t count, std::size_t size) {
  if (first > size || count > size - first) {
    throw UsageError(
        fmt::format("{} elements from {} on do not fit a buffer of {}", count, first, size));
  }
}

std::shared_ptr<detail::Block> Queue::allocate_block(std::size_t count, std::size_t element_bytes) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / element_bytes) {
    throw OutOfMemoryError(fmt::format("no buffer holds {} elements", count));
  }
  if (count == 0) return nullptr;
  try {
    return state_->pool->take(count * element_bytes);
  } catch (const DeviceError&) {
    finish();  // An earlier kernel's fault surfaces in any call, and should be reported as that.
    throw;
  }
}

std::shared_ptr<detail::Block> Queue::borrow_block(void* memory, std::size_t bytes,
                                                   std::size_t alignment) {
  auto handle = detail::borrowed<detail::NativeMemory>(*state_->device, memory);
  // Kernels use vector loads, and a misaligned one would kill the other library's context too.
  if (reinterpret_cast<std::uintptr_t>(memory) % std::max<std::size_t>(alignment, 1) != 0)
    throw UsageError(fmt::format(
        "borrowed memory must be aligned to {} bytes; borrow from its start", alignment));
  if (bytes == 0) return nullptr;
  return std::make_shared<detail::Block>(
      detail::Block{std::move(handle), bytes, state_->device.get()});
}

void* Queue::address_of_block(const detail::Block* block) const {
  detail::require_cuda(*state_->device);
  return detail::memory_of(block, *state_);
}

void Queue::write_bytes(const detail::Block* block, std::size_t offset,
                        std::span<const std::byte> from) {
  if (!from.empty()) state_->write(detail::memory_of(block, *state_), offset, from);
}

void Queue::read_bytes(const detail::Block* block, std::size_t offset, std::span<std::byte> to) {
  if (!to.empty()) state_->read(detail::memory_of(block, *state_), offset, to);
}

void Queue::zero_bytes(const detail::Block* block, std::size_t bytes) {
  if (bytes == 0) return;
  state_->submit([&](Context& context, NativeQueue* queue) {
    context.zero(queue, detail::memory_of(block, *state_), bytes);
  });
}

void Queue::launch_with(const Kernel& kernel, std::size_t work_items,
                        std::span<const KernelArgument> arguments) {
  launch_in(kernel, detail::launch_shape(*kernel.state_, work_items), arguments);
}

void Queue::launch_with(const Kernel& kernel, const Grid& grid,
                        std::span<const KernelArgument> arguments) {
  launch_in(kernel, detail::launch_shape(*kernel.state_, grid), arguments);
}

void Queue::launch_in(const Kernel& kernel, const detail::LaunchShape& shape,
                      std::span<const KernelArgument> arguments) {
  const detail::KernelState& usual = *kernel.state_;
  detail::require_same_device(usual.program->device.get(), *state_, "a kernel");
  std::vector<detail::LaunchArgument> native;
  native.reserve(arguments.size());
  for (const KernelArgument& given : arguments)
    native.push_back({given.value_, given.local_bytes_, detail::memory_of(given.block_, *state_)});
  detail::check_arguments(usual, native);
  detail::check_local_memory(usual, native);
  if (shape.groups[0] == 0) return;
  const auto variant = usual.variant_for(shape.group, {});
  state_->launch(variant ? variant : kernel.state_, shape, native);
}

}  // namespace kernwell
