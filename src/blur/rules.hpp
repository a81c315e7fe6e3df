#pragma once

#include <cmath>
#include <type_traits>

#include "base/kernel_language.hpp"

// The kernels' rules, for the host.
namespace kernwell::blur {

#include "blur/kernels/blur_rules.h"
#include "blur/kernels/double_rules.h"
#include "blur/kernels/tile_region.h"

template <class Real>
Real quotient(Real dividend, Real divisor) {
  return dividend / divisor;
}

template <class Real>
Real square_root(Real value) {
  return std::sqrt(value);
}

using std::copysign;
using std::fabs;
using std::floor;
using std::fma;
using std::rint;

inline namespace fp32 {
using Real = float;
#include "blur/kernels/sum_rules.h"
}  // namespace fp32

inline namespace fp64 {
using Real = double;
#include "blur/kernels/sum_rules.h"  // NOLINT(readability-duplicate-include)
}  // namespace fp64

template <class Sum>
using EpilogueOf = std::conditional_t<std::is_same_v<Sum, float>, fp32::Epilogue, fp64::Epilogue>;

}  // namespace kernwell::blur
