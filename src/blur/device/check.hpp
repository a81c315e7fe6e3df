#pragma once

#include <kernwell/blur.hpp>

#include "blur/plan.hpp"

namespace kernwell::blur {

// The known-answer jobs (runtime/known_answer.hpp) for the programs of a plan's passes.
void check_device(const Device& device, const Plan& plan, const Monitor& monitor);

}  // namespace kernwell::blur
