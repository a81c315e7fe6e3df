#pragma once

#include <kernwell/property.hpp>
#include <vector>

#include "runtime/cuda/driver.hpp"

namespace kernwell::detail::cuda {

// Every attribute that the driver knows.
std::vector<Property> attributes_of(Ordinal ordinal);

}  // namespace kernwell::detail::cuda
