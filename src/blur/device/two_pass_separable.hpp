#pragma once

#include "blur/device/backend.hpp"

namespace kernwell::blur {

detail::ProgramSource rows_program(const Pass& pass, unsigned group_size);
detail::ProgramSource columns_program(const Pass& pass, unsigned group_size);

// Launches kernels/rows.cl and kernels/columns.cl, which take any plain pass.
class TwoPassSeparable final : public BlurBackend {
 public:
  TwoPassSeparable(const Pass& pass, Queue queue, unsigned group_size);
  void launch(const Operands& operands, const TileRegion& region) override;

 private:
  void launch_strips(const Operands& operands, const TileRegion& region, std::size_t most_pixels);

  Queue queue_;
  unsigned group_size_;
  std::size_t row_items_;
  unsigned channels_;
  Kernel filter_rows_;
  Kernel filter_columns_;
  Buffer<float> x_weights_;
  Buffer<float> y_weights_;
  Buffer<float> linear_table_;
  fp32::Epilogue epilogue_;
};

}  // namespace kernwell::blur
