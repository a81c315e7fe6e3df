#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/device_state.hpp"

namespace kernwell::detail {

struct Block {
  Handle<NativeMemory> memory;
  std::size_t bytes = 0;
  const DeviceState* device = nullptr;
};

// Keeps one queue's released blocks for reuse. Since the queue is in-order, reuse needs no wait.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  explicit MemoryPool(std::shared_ptr<DeviceState> device) : device_(std::move(device)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { release_idle(); }

  // The block returns here when its last owner lets go.
  std::shared_ptr<Block> take(std::size_t bytes);
  // See Queue::reserve.
  void reserve(std::size_t bytes);
  [[nodiscard]] std::uint64_t peak_bytes() const;
  [[nodiscard]] std::uint64_t idle_bytes() const;

 private:
  Block reuse_or_reserve(std::size_t bytes);
  Block account_for(Handle<NativeMemory> memory, std::size_t bytes);
  Handle<NativeMemory> try_reserve(std::size_t bytes);
  void release_idle();

  std::shared_ptr<DeviceState> device_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, Block> idle_;
  Block reserved_;  // What is left of reserve(), to cut blocks from.
  std::uint64_t held_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
};

}  // namespace kernwell::detail
