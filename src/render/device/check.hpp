#pragma once

#include <kernwell/render.hpp>

namespace kernwell::render {

// The known-answer job (runtime/known_answer.hpp) for a scene with these features, and a BVH of
// this depth.
void check_device(const Device& device, RenderKernel kernel, unsigned features, unsigned depth,
                  const Monitor& monitor);

// For a scene with every feature.
void check_device(const Device& device, RenderKernel kernel, const Monitor& monitor);

}  // namespace kernwell::render
