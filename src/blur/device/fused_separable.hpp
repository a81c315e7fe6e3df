#pragma once

#include "blur/device/backend.hpp"

namespace kernwell::blur {

// How the kernel suits a device. None of it changes a result.
struct FusedTuning {
  unsigned group_size;
  bool has_fast_denormals;
  std::size_t most_band_rows = SIZE_MAX;
};

// Whether a plain pass's sums and a row's window fit in registers.
bool can_fuse(const Pass& pass);
detail::ProgramSource fused_program(const Pass& pass, FusedTuning tuning);

// The size of the copy of the rows' ends that a launch makes.
std::uint64_t margins_bytes(const Pass& pass, const TileRegion& region);

// Launches kernels/margins.cl and kernels/fused_separable.cl.
class FusedSeparable final : public BlurBackend {
 public:
  FusedSeparable(Pass pass, Queue queue, FusedTuning tuning);
  void launch(const Operands& operands, const TileRegion& region) override;

 private:
  void launch_strip(const Operands& operands, const TileRegion& region,
                    const Buffer<std::byte>& copy);

  Pass pass_;
  Queue queue_;
  Program program_;
  Kernel copy_margins_ = program_.kernel("copy_margins");
  Kernel fused_separable_ = program_.kernel("fused_separable");
  std::size_t items_;  // How many work-items keep the device busy.
  std::size_t most_band_rows_;
  FusedWeights weights_{};
  Buffer<std::byte> zeros_;
};

}  // namespace kernwell::blur
