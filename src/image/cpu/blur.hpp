#pragma once

#include <vector>

#include "image/plan.hpp"

namespace kernwell::image {

enum class InstructionSet { portable, avx2, avx512 };

// Those that this CPU has, with the best last.
std::vector<InstructionSet> instruction_sets();

// On the threads of the caller's arena. The two images must not overlap.
template <ImageSample T>
void blur_on_cpu(const Plan& plan, Rows<const T> source, Rows<T> result, const Monitor& monitor,
                 InstructionSet set = instruction_sets().back());

template <>
void blur_on_cpu(const Plan& plan, Rows<const double> source, Rows<double> result,
                 const Monitor& monitor, InstructionSet set);

}  // namespace kernwell::image
