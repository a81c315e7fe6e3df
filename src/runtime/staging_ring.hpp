#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "runtime/device_state.hpp"

namespace kernwell::detail {

// Moves big transfers through a few reused pinned slots: pinning is slow, pinned copies are fast.
// The host fills or drains one slot while the device works on another. Both calls wait for the end.
class StagingRing {
 public:
  static constexpr std::size_t slot_bytes = std::size_t{4} << 20;
  static constexpr std::size_t slot_count = 3;

  StagingRing(const DeviceState& device, NativeQueue* queue) : device_(device), queue_(queue) {}

  void write(NativeMemory* to, std::size_t offset, std::span<const std::byte> from);
  void read(NativeMemory* from, std::size_t offset, std::span<std::byte> to);

 private:
  [[nodiscard]] bool worth_staging(std::size_t bytes) const;
  // The pinned memory for a piece, once the device is done with that slot's last piece.
  std::span<std::byte> await_slot(std::size_t piece, std::size_t total_bytes);

  const DeviceState& device_;
  NativeQueue* queue_;
  Handle<std::byte> pinned_;
  std::array<Handle<NativeEvent>, slot_count> busy_until_;
};

}  // namespace kernwell::detail
