#pragma once

#include "blur/device/backend.hpp"

namespace kernwell::blur {

// Whether the pass's sums and a row's window fit in registers.
bool can_fuse(const Pass& pass);
detail::ProgramSource fused_program(const Pass& pass, unsigned group_size);

// Launches kernels/fused_separable.cl.
class FusedSeparable final : public BlurBackend {
 public:
  FusedSeparable(const Pass& pass, Queue queue, unsigned group_size);
  void launch(const Operands& operands, const TileRegion& region) override;

 private:
  [[nodiscard]] Margins margins_of(const TileRegion& region) const;

  Queue queue_;
  Program program_;
  Kernel copy_margins_ = program_.kernel("copy_margins");
  Kernel fused_separable_ = program_.kernel("fused_separable");
  int channels_;
  std::size_t sample_bytes_;
  int own_;
  int halo_;
  std::size_t items_;  // How many work-items keep the device busy.
  fp32::Epilogue epilogue_;
  FusedWeights weights_{};
};

}  // namespace kernwell::blur
