#pragma once

#include <string>

#include "runtime/program/user_source.hpp"

namespace kernwell::detail::cuda {

// Rewrites what OpenCL C has and no macro or template can give C++. Every line keeps its number.
std::string translate(const UserSource& source);

}  // namespace kernwell::detail::cuda
