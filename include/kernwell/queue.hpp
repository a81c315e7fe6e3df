#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <kernwell/buffer.hpp>
#include <kernwell/device.hpp>
#include <kernwell/launch.hpp>
#include <kernwell/program.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace kernwell {

namespace detail {
struct EventState;
struct LaunchShape;
class QueueState;
}  // namespace detail

/// One argument of Queue::launch_with. It refers to its value, which must outlast that call.
class KernelArgument {
 public:
  template <class T>
  explicit KernelArgument(const Buffer<T>& buffer) : block_(buffer.block_.get()) {}
  /// The bytes of a number or a plain struct.
  explicit KernelArgument(std::span<const std::byte> value) : value_(value) {}
  /// Never 0 bytes, which OpenCL refuses.
  explicit KernelArgument(LocalMemory memory)
      : local_bytes_(memory.bytes != 0 ? memory.bytes : 1) {}

 private:
  friend class Queue;
  const detail::Block* block_ = nullptr;
  std::span<const std::byte> value_;
  std::size_t local_bytes_ = 0;
};

/// Another library's cudaStream_t or CUstream, in its device's primary context.
struct CudaStream {
  void* handle = nullptr;  ///< Null is the default stream.
};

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
  /// Works on `stream`, which must outlast this queue and its events. Destruction does not wait if
  /// the queue has only recorded and awaited events. Throws UsageError for a non-CUDA device.
  Queue(const Device& device, CudaStream stream);

  /// Allocates an uninitialised buffer. Throws OutOfMemoryError.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) {
    return {allocate_block(count, sizeof(T)), count};
  }

  /// Says that the next buffers will take at least this much. On CUDA they then share one call of
  /// the driver, and its memory is freed with the last of them. Only the first such hint counts.
  void reserve(std::size_t bytes);

  /// A buffer over another library's CUDA memory, which must outlast the work on it. Throws
  /// UsageError unless the device is CUDA's, and `memory` has the `alignment` that kernels need.
  /// Kernwell's own need 16 bytes.
  template <class T>
  [[nodiscard]] Buffer<T> borrow(T* memory, std::size_t count, std::size_t alignment = 16) {
    return {borrow_block(memory, count * sizeof(T), alignment), count};
  }

  /// A buffer's address, for another CUDA library. Throws UsageError unless the device is CUDA's.
  template <class T>
  [[nodiscard]] T* address_of(const Buffer<T>& buffer) const {
    return static_cast<T*>(address_of_block(buffer.block_.get()));
  }

  /// A new buffer with a copy of a vector, span or array.
  template <class Range>
  [[nodiscard]] auto upload(const Range& values) {
    auto buffer = allocate<typename Range::value_type>(values.size());
    write(buffer, values);
    return buffer;
  }

  /// Waits for earlier work, and copies the whole buffer.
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

  /// Sets every byte to 0, and does not wait.
  template <class T>
  void zero(Buffer<T>& buffer) {
    zero_bytes(buffer.block_.get(), buffer.size() * sizeof(T));
  }

  /// Starts `kernel` on `work_items`, and does not wait for it. They are rounded up to whole
  /// groups, except for plain OpenCL C that uses no groups or local memory. Arguments are buffers,
  /// LocalMemory, or plain values of exactly the parameters' types.
  template <class... Arguments>
  void launch(const Kernel& kernel, std::size_t work_items, const Arguments&... arguments) {
    const std::array<KernelArgument, sizeof...(Arguments)> list{argument(arguments)...};
    launch_with(kernel, work_items, list);
  }

  /// Starts `kernel` on exactly the grid's work-items. The first launch in a new shape of group may
  /// compile a source in the dialect again.
  template <class... Arguments>
  void launch(const Kernel& kernel, const Grid& grid, const Arguments&... arguments) {
    const std::array<KernelArgument, sizeof...(Arguments)> list{argument(arguments)...};
    launch_with(kernel, grid, list);
  }

  /// Like launch(), for arguments that are known only at run time.
  void launch_with(const Kernel& kernel, std::size_t work_items,
                   std::span<const KernelArgument> arguments);
  void launch_with(const Kernel& kernel, const Grid& grid,
                   std::span<const KernelArgument> arguments);

  /// Marks the end of the work so far.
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
  static KernelArgument argument(const Buffer<T>& buffer) {
    return KernelArgument(buffer);
  }
  static KernelArgument argument(const KernelArgument& made) { return made; }
  static KernelArgument argument(LocalMemory memory) { return KernelArgument(memory); }
  template <class T>
  static KernelArgument argument(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> &&
                      !std::is_same_v<T, bool>,
                  "a kernel takes buffers, numbers and plain structs");
    return KernelArgument(std::as_bytes(std::span(&value, 1)));
  }

  static void check_range(std::size_t first, std::size_t count, std::size_t size);
  std::shared_ptr<detail::Block> allocate_block(std::size_t count, std::size_t element_bytes);
  std::shared_ptr<detail::Block> borrow_block(void* memory, std::size_t bytes,
                                              std::size_t alignment);
  [[nodiscard]] void* address_of_block(const detail::Block* block) const;
  void launch_in(const Kernel& kernel, const detail::LaunchShape& shape,
                 std::span<const KernelArgument> arguments);
  void write_bytes(const detail::Block* block, std::size_t offset, std::span<const std::byte> from);
  void read_bytes(const detail::Block* block, std::size_t offset, std::span<std::byte> to);
  void zero_bytes(const detail::Block* block, std::size_t bytes);

  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace kernwell
