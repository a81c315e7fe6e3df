#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The sizes of kernels' parameters, from their PTX. The driver tells them only from CUDA 12.4 on,
// and their number only through a failed call, which compute-sanitizer reports as an error.
namespace kernwell::detail::cuda {

// A line for each kernel: its name, then each parameter's bytes.
std::string signatures_in(const std::string& ptx);

std::optional<std::vector<std::size_t>> parameter_bytes(std::string_view signatures,
                                                        const std::string& kernel);

}  // namespace kernwell::detail::cuda
