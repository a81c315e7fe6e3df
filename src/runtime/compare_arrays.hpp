#pragma once

#include <kernwell/compare_devices.hpp>

namespace kernwell::detail {

// Compares two results for the array `like`, whose kind and size give the type of their elements.
Comparison compare_arrays(const HostArgument& like, std::span<const std::byte> actual,
                          std::span<const std::byte> expected);

}  // namespace kernwell::detail
