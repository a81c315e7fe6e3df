#pragma once

#include <kernwell/blur.hpp>

namespace kernwell::blur {

// The known-answer job (runtime/known_answer.hpp) for blurring such an image with these options.
template <ImageSample T>
void check_device(const Device& device, const BlurOptions& options, const ImageLayout& layout);

}  // namespace kernwell::blur
