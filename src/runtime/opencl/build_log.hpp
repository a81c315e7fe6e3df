#pragma once

#include <string>
#include <string_view>

namespace kernwell::detail::opencl {

// NVIDIA's compiler and Oclgrind ignore #line, and count lines through the whole `source`. This
// gives their log the names and lines of the files that it was assembled from.
std::string with_own_lines(std::string_view log, std::string_view source);

}  // namespace kernwell::detail::opencl
