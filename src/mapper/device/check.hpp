#pragma once

#include <kernwell/device.hpp>

namespace kernwell::mapper {

// The mapper's known-answer job (runtime/known_answer.hpp).
void check_device(const Device& device, const Monitor& monitor);

}  // namespace kernwell::mapper
