#include "runtime/memory_pool.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"

namespace kernwell::detail {

std::shared_ptr<Block> MemoryPool::take(std::size_t bytes) {
  auto block = std::make_unique<Block>(reuse_or_reserve(bytes));
  return {block.release(), [pool = shared_from_this()](Block* released) {
            const std::unique_ptr<Block> owned(released);
            const std::lock_guard lock(pool->mutex_);
            pool->idle_.emplace(owned->bytes, *owned);
          }};
}

std::uint64_t MemoryPool::idle_bytes() const {
  const std::lock_guard lock(mutex_);
  std::uint64_t sum = reserved_.bytes;
  for (const auto& [bytes, block] : idle_) sum += bytes;
  return sum;
}

std::uint64_t MemoryPool::peak_bytes() const {
  const std::lock_guard lock(mutex_);
  return peak_bytes_;
}

Block MemoryPool::reuse_or_reserve(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  // Best fit, but a block over twice the size is saved for a larger request, which is likely.
  const auto fit = idle_.lower_bound(bytes);
  if (fit != idle_.end() && fit->first / 2 <= bytes) return idle_.extract(fit).mapped();

  constexpr std::size_t alignment = 512;  // As the driver's own.
  if (const std::size_t cut = divide_up(bytes, alignment) * alignment; cut <= reserved_.bytes) {
    auto* const rest =
        reinterpret_cast<NativeMemory*>(reinterpret_cast<std::byte*>(reserved_.memory.get()) + cut);
    reserved_.bytes -= cut;
    return {std::exchange(reserved_.memory, {reserved_.memory, rest}), cut, device_.get()};
  }

  Handle<NativeMemory> memory = try_reserve(bytes);
  if (!memory) {
    release_idle();
    memory = try_reserve(bytes);
  }
  if (!memory) {
    throw out_of_memory(device_->info, held_bytes_ + bytes, held_bytes_ + device_->free_bytes());
  }
  return account_for(std::move(memory), bytes);
}

void MemoryPool::reserve(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!device_->context().has_addresses() || reserved_.memory || bytes == 0 ||
      bytes > device_->info.max_buffer_bytes)
    return;
  if (auto memory = try_reserve(bytes)) reserved_ = account_for(std::move(memory), bytes);
}

Block MemoryPool::account_for(Handle<NativeMemory> memory, std::size_t bytes) {
  device_->reserved_bytes += bytes;
  held_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  return {std::move(memory), bytes, device_.get()};
}

Handle<NativeMemory> MemoryPool::try_reserve(std::size_t bytes) {
  const DeviceInfo& info = device_->info;
  if (device_->reserved_bytes + bytes > device_->memory_limit) return nullptr;
  if (bytes > info.max_buffer_bytes) throw buffer_too_large(info, bytes);
  try {
    return device_->context().allocate(bytes);
  } catch (const OutOfMemoryError&) {
    return nullptr;
  }
}

void MemoryPool::release_idle() {
  device_->reserved_bytes -= reserved_.bytes;
  held_bytes_ -= std::exchange(reserved_, {}).bytes;
  for (const auto& [bytes, block] : idle_) {
    device_->reserved_bytes -= bytes;
    held_bytes_ -= bytes;
  }
  idle_.clear();
}

}  // namespace kernwell::detail
