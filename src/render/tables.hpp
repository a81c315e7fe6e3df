#pragma once

#include "render/records.hpp"

namespace kernwell::render {

// Integrated from the lobes themselves, at the first call.
const Tables& shared_tables();

}  // namespace kernwell::render
