#pragma once

#include <Imath/ImathBox.h>

#include "render/model.hpp"

// Floats are half a metre apart where surveyors' coordinates lie, so a far model is traced near 0.
namespace kernwell::render {

void add_if_finite(Imath::Box3d& bounds, const Imath::V3d& point);

Imath::Box3d bounds_of(const Model& model);

// The point to measure from. Throws Error if the model is too small for floats anywhere.
Imath::V3d origin_for(const Imath::Box3d& bounds);

}  // namespace kernwell::render
