#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace kernwell {

namespace detail {
struct Block;
}

/// An array in device memory, from Queue's allocate, upload or borrow. An empty one reaches a
/// kernel as a null pointer.
///
/// It may be destroyed while its own queue still works on it: the memory returns to that queue's
/// pool. Work on any other queue must have finished by then.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  ~Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept
      : block_(std::move(other.block_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    block_ = std::move(other.block_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  friend class KernelArgument;
  friend class Queue;
  Buffer(std::shared_ptr<detail::Block> block, std::size_t size)
      : block_(std::move(block)), size_(size) {}

  std::shared_ptr<detail::Block> block_;
  std::size_t size_ = 0;
};

}  // namespace kernwell
