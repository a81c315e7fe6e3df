#pragma once

#include <nanobind/ndarray.h>

#include <array>
#include <kernwell/runtime.hpp>
#include <memory>

#include "bindings.hpp"

namespace kernwell::python {

// The one queue that all programs and arrays of a device share, so that their work keeps its order.
// On CUDA it is the default stream, which CuPy and PyTorch use unless they are told otherwise.
struct SharedQueue {
  // Not for a thread that holds the GIL.
  static std::shared_ptr<SharedQueue> open(const DeviceRequest& request);

  // The two steps by which work is ordered with another library's stream.
  void wait_for(std::uintptr_t stream);
  void make_wait(std::uintptr_t stream);

  Queue queue;
  DeviceInfo info;
};

// An element's type as Python passes it: DLPack's code for its kind, and its bits.
using DlpackType = std::array<std::uint8_t, 2>;

inline nb::dlpack::dtype dlpack_dtype(DlpackType type) { return {type[0], type[1], 1}; }

// The memory of a kernwell.DeviceArray.
struct DeviceMemory {
  std::shared_ptr<SharedQueue> owner;
  Buffer<std::byte> buffer;
  nb::dlpack::dtype dtype;                 // Of 0 bits for records, which DLPack does not know.
  nb::ndarray<nb::device::cuda> lender{};  // Set if the memory is another library's.
};

// A view of a DLPack capsule's memory. Throws UsageError unless the array is packed, aligned as
// asked, and on the queue's device.
DeviceMemory borrow(const std::shared_ptr<SharedQueue>& owner, nb::handle capsule,
                    std::size_t alignment);

}  // namespace kernwell::python
