#pragma once

#include "blur/device/backend.hpp"

namespace kernwell::blur {

detail::ProgramSource one_axis_program(const Pass& pass);

// Launches kernels/one_axis.cl.
class OneAxis final : public BlurBackend {
 public:
  OneAxis(Pass pass, Queue queue);
  void launch(const Operands& operands, const TileRegion& region) override;

 private:
  Pass pass_;
  Queue queue_;
  Kernel filter_one_axis_;
  Buffer<float> float_weights_;  // Only one of these two is used.
  Buffer<double> double_weights_;
  Buffer<float> linear_table_;
};

}  // namespace kernwell::blur
