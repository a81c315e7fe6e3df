#pragma once

#include <cstddef>

#include "base/instruction_set.hpp"
#include "blur/pass.hpp"

// Converts stored samples to the numbers that are summed, and back, in loops that compilers
// vectorise. Must give the same bits as kernels/samples.cl and kernels/one_axis.cl.
namespace kernwell::blur::cpu {

template <class Sum>
void decode(const Pass& pass, detail::InstructionSet set, const std::byte* samples,
            std::size_t count, Sum* values);

// Overwrites `sums`. `partial` holds those of earlier terms, if there are any, and may be
// `samples`.
template <class Sum>
void encode(const Pass& pass, detail::InstructionSet set, Sum* sums, const Sum* partial,
            std::size_t count, std::byte* samples);

}  // namespace kernwell::blur::cpu
