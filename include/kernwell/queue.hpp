#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <kernwell/buffer.hpp>
#include <kernwell/device.hpp>
#include <kernwell/program.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace kernwell {

namespace detail {
struct EventState;
class QueueState;

/// A buffer's block (null if the buffer is empty), or else `bytes` of plain data at `value`.
struct Argument {
  const Block* block = nullptr;
  const void* value = nullptr;
  std::size_t bytes = 0;
};
}  // namespace detail

/// A point in a queue's work, from Queue::record.
class Event {
 public:
  /// Blocks until the work before this point is done.
  void wait() const;
  /// Device time from `earlier`, an event of the same device, to this one. Waits for both.
  [[nodiscard]] double seconds_since(const Event& earlier) const;

 private:
  friend class Queue;
  explicit Event(std::shared_ptr<const detail::EventState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::EventState> state_;
};

/// Runs work on a device in order, and owns a pool of its memory. Any thread may call it; threads
/// that should not wait for each other take a queue each.
class Queue {
 public:
  explicit Queue(const Device& device);

  /// The contents are undefined. Throws OutOfMemoryError.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) {
    return {allocate_block(count, sizeof(T)), count};
  }

  /// A new buffer with a copy of a vector, span or array.
  template <class Range>
  [[nodiscard]] auto upload(const Range& values) {
    auto buffer = allocate<typename Range::value_type>(values.size());
    write(buffer, values);
    return buffer;
  }

  template <class T>
  [[nodiscard]] std::vector<T> download(const Buffer<T>& buffer) {
    std::vector<T> values(buffer.size());
    read(buffer, values);
    return values;
  }

  /// Copies `values` to the elements from `first` on. They may be changed once this returns.
  template <class T>
  void write(Buffer<T>& buffer, std::span<const std::type_identity_t<T>> values,
             std::size_t first = 0) {
    check_range(first, values.size(), buffer.size());
    write_bytes(buffer.block_.get(), first * sizeof(T), std::as_bytes(values));
  }

  /// Waits for earlier work, then fills `values` with the elements from `first` on.
  template <class T>
  void read(const Buffer<T>& buffer, std::span<std::type_identity_t<T>> values,
            std::size_t first = 0) {
    check_range(first, values.size(), buffer.size());
    read_bytes(buffer.block_.get(), first * sizeof(T), std::as_writable_bytes(values));
  }

  template <class T>
  void zero(Buffer<T>& buffer) {
    zero_bytes(buffer.block_.get(), buffer.size() * sizeof(T));
  }

  /// Starts `kernel` on `work_items`, rounded up to whole groups, and does not wait for it.
  /// Arguments are buffers, or plain values of exactly the parameters' types.
  template <class... Arguments>
  void launch(const Kernel& kernel, std::size_t work_items, const Arguments&... arguments) {
    const std::array<detail::Argument, sizeof...(Arguments)> list{argument(arguments)...};
    launch_list(kernel, work_items, list);
  }

  [[nodiscard]] Event record();
  /// Makes later work on this queue wait for `event`, from any queue of the same device.
  void wait_for(const Event& event);
  /// Blocks until all work is done.
  void finish();

  [[nodiscard]] Device device() const;
  /// The device's free bytes, and those that this queue's pool holds idle.
  [[nodiscard]] std::uint64_t available_bytes() const;
  /// The most device memory that this queue's pool has held.
  [[nodiscard]] std::uint64_t peak_bytes() const;

 private:
  template <class T>
  static detail::Argument argument(const Buffer<T>& buffer) {
    return {.block = buffer.block_.get()};
  }
  template <class T>
  static detail::Argument argument(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> &&
                      !std::is_same_v<T, bool>,
                  "a kernel takes buffers, numbers and plain structs");
    return {.value = &value, .bytes = sizeof(T)};
  }

  static void check_range(std::size_t first, std::size_t count, std::size_t size);
  std::shared_ptr<detail::Block> allocate_block(std::size_t count, std::size_t element_bytes);
  void write_bytes(const detail::Block* block, std::size_t offset, std::span<const std::byte> from);
  void read_bytes(const detail::Block* block, std::size_t offset, std::span<std::byte> to);
  void zero_bytes(const detail::Block* block, std::size_t bytes);
  void launch_list(const Kernel& kernel, std::size_t work_items,
                   std::span<const detail::Argument> arguments);

  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace kernwell
