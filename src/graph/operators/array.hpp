#pragma once

#include <kernwell/queue.hpp>
#include <span>

#include "base/host_array.hpp"

namespace kernwell::graph {

// An array as a rule's State gets it: a pointer on the CPU, and a kernel's argument elsewhere.
template <class T>
struct ArrayView {
  T* host;
  KernelArgument device;
};

// An array wherever its DeviceGraph is. An empty one reaches a rule as a null pointer.
template <class T>
struct Array {
  detail::HostArray<T> own{};
  std::span<T> host{};  // Empty on a device. It is `own`, or memory that was lent.
  Buffer<T> device{};

  [[nodiscard]] std::size_t size() const { return host.size() + device.size(); }
  [[nodiscard]] std::span<std::byte> bytes() const { return std::as_writable_bytes(host); }
  [[nodiscard]] ArrayView<T> view() const {
    return {host.empty() ? nullptr : host.data(), KernelArgument(device)};
  }
};

}  // namespace kernwell::graph
