#pragma once

#include <kernwell/blur.hpp>
#include <vector>

namespace kernwell::test {

// SciPy's gaussian_filter, written out plainly in doubles, on packed samples from 0 to `top` (0 for
// floats). The result is not rounded. Without normalisation, it sums over every pixel of the image,
// and takes the border as constant.
std::vector<double> reference_blur(std::vector<double> samples, const ImageLayout& layout,
                                   const BlurOptions& options, double top);

}  // namespace kernwell::test
