// OpenCL C 1.2's built-ins for scalars, against the definitions and error bounds of its
// specification (sections 6.2.4, 6.12 and 7.4). On CUDA each gives that value, or does not compile.
#include <fmt/format.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/program/assembly.hpp"
#include "support/devices.hpp"

namespace kernwell::test {
namespace {

using std::uint64_t;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;
using Real = long double;

struct Scalar {
  std::string name;
  int bits;

  [[nodiscard]] bool is_real() const { return name == "float" || name == "double"; }
  [[nodiscard]] bool is_signed() const { return name.front() != 'u'; }

  // The integer that the lowest bits stand for.
  [[nodiscard]] Wide integer(uint64_t raw) const {
    const Wide low = raw & ~uint64_t{0} >> (64 - bits);
    return is_signed() && low >> (bits - 1) != 0 ? low - (Wide{1} << bits) : low;
  }
  [[nodiscard]] Real real(uint64_t raw) const {
    if (bits == 64) return std::bit_cast<double>(raw);
    return std::bit_cast<float>(static_cast<std::uint32_t>(raw));
  }
  [[nodiscard]] uint64_t raw(double value) const {
    if (bits == 64) return std::bit_cast<uint64_t>(value);
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }

  // Kernels take and give every value in a ulong. An integer widens by the sign of its own type.
  [[nodiscard]] std::string from_raw(const std::string& raw) const {
    if (!is_real()) return fmt::format("({}){}", name, raw);
    return fmt::format(fmt::runtime(bits == 64 ? "as_double({})" : "as_float((uint){})"), raw);
  }
  [[nodiscard]] std::string to_raw(const std::string& value) const {
    return fmt::format("{}({})",
                       !is_real()   ? "(ulong)"
                       : bits == 64 ? "as_ulong"
                                    : "as_uint",
                       value);
  }
};

std::vector<Scalar> scalars(bool has_doubles) {
  std::vector<Scalar> all{{"char", 8},  {"uchar", 8}, {"short", 16}, {"ushort", 16}, {"int", 32},
                          {"uint", 32}, {"long", 64}, {"ulong", 64}, {"float", 32}};
  if (has_doubles) all.push_back({"double", 64});
  return all;
}

// An expression in x and y, which may use the variables `whole` and `part` for second results.
struct Check {
  std::string expression;
  std::function<bool(uint64_t x, uint64_t y, uint64_t result)> holds;
};

void add_integer_checks(const Scalar& type, std::vector<Check>& checks) {
  const auto add = [&](const std::string& call, int result_bits, const auto& reference) {
    checks.push_back({"(ulong)" + call, [=](uint64_t x, uint64_t y, uint64_t result) {
                        return result ==
                               static_cast<uint64_t>(reference(type.integer(x), type.integer(y)));
                      }});
    checks.push_back({"8 * sizeof " + call, [=](uint64_t, uint64_t, uint64_t result) {
                        return std::cmp_equal(result, result_bits);
                      }});
  };
  const int bits = type.bits;
  const auto own_bits = [bits](Wide x) { return static_cast<uint64_t>(x) << (64 - bits); };
  add("popcount(x)", bits, [=](Wide x, Wide) { return std::popcount(own_bits(x)); });
  add("clz(x)", bits, [=](Wide x, Wide) { return std::min(std::countl_zero(own_bits(x)), bits); });
  add("mul_hi(x, y)", bits, [=](Wide x, Wide y) {
    return static_cast<Wide>(static_cast<UnsignedWide>(x) * static_cast<UnsignedWide>(y)) >> bits;
  });
  add("min(x, y)", bits, [](Wide x, Wide y) { return std::min(x, y); });
  add("max(x, y)", bits, [](Wide x, Wide y) { return std::max(x, y); });
  add("abs(x)", bits, [](Wide x, Wide) { return x < 0 ? -x : x; });
  const Wide least = type.is_signed() ? -(Wide{1} << (bits - 1)) : 0;
  const Wide most = least + (Wide{1} << bits) - 1;
  const auto wrapped = [type](Wide x) { return type.integer(static_cast<uint64_t>(x)); };
  add("abs_diff(x, y)", bits, [](Wide x, Wide y) { return std::max(x, y) - std::min(x, y); });
  add("add_sat(x, y)", bits, [=](Wide x, Wide y) { return std::clamp(x + y, least, most); });
  add("sub_sat(x, y)", bits, [=](Wide x, Wide y) { return std::clamp(x - y, least, most); });
  add("hadd(x, y)", bits, [](Wide x, Wide y) { return (x + y) >> 1; });
  add("rhadd(x, y)", bits, [](Wide x, Wide y) { return (x + y + 1) >> 1; });
  add("clamp(x, min(y, part), max(y, part))", bits,
      [](Wide x, Wide y) { return std::clamp(x, std::min<Wide>(y, 0), std::max<Wide>(y, 0)); });
  add("select(x, y, x)", bits, [](Wide x, Wide y) { return x != 0 ? y : x; });
  add("bitselect(x, part, y)", bits, [](Wide x, Wide y) { return x & ~y; });
  add("rotate(x, y)", bits, [=](Wide x, Wide y) {
    const UnsignedWide shifted = UnsignedWide{own_bits(x) >> (64 - bits)} << (y & (bits - 1));
    return wrapped(static_cast<Wide>(shifted | shifted >> bits));
  });
  if (!type.is_signed()) return;
  for (const char* call : {"any(x)", "all(x)"}) add(call, 32, [](Wide x, Wide) { return x < 0; });
}

struct RealFunction {
  const char* call;
  double ulps;
  Real (*reference)(Real x, Real y);
};

// For sinpi and cospi, which are exact at multiples of a half.
Real sin_of_half_turns(Real x) {
  const Real near = std::remainder(x, 2);
  return std::sin(M_PIl * (std::abs(near) > 0.5 ? std::copysign(1.0L, near) - near : near));
}

#define OF_X(name, ulps)                                                 \
  {                                                                      \
#name "(x)", ulps, [](Real x, Real) -> Real { return std::name(x); } \
  }
#define OF_XY(name, ulps)                                                \
  {                                                                      \
#name "(x, y)", ulps, [](Real x, Real y) { return std::name(x, y); } \
  }

std::vector<RealFunction> real_functions() {
  // The specification gives lgamma no bound.
  return {OF_X(acos, 4),
          OF_X(acosh, 4),
          OF_X(asin, 4),
          OF_X(asinh, 4),
          OF_X(atan, 5),
          OF_X(atanh, 5),
          OF_X(cbrt, 2),
          OF_X(ceil, 0),
          OF_X(cos, 4),
          OF_X(cosh, 4),
          OF_X(erf, 16),
          OF_X(erfc, 16),
          OF_X(exp, 3),
          OF_X(exp2, 3),
          OF_X(expm1, 3),
          OF_X(fabs, 0),
          OF_X(floor, 0),
          OF_X(lgamma, 4096),
          OF_X(log, 3),
          OF_X(log10, 3),
          OF_X(log1p, 2),
          OF_X(log2, 3),
          OF_X(logb, 0),
          OF_X(rint, 0),
          OF_X(round, 0),
          OF_X(sin, 4),
          OF_X(sinh, 4),
          OF_X(sqrt, 0.5),
          OF_X(tan, 5),
          OF_X(tanh, 5),
          OF_X(tgamma, 16),
          OF_X(trunc, 0),
          OF_X(isfinite, 0),
          OF_X(isinf, 0),
          OF_X(isnan, 0),
          OF_X(signbit, 0),
          OF_XY(atan2, 6),
          OF_XY(copysign, 0),
          OF_XY(fdim, 0.501),
          OF_XY(fmax, 0),
          OF_XY(fmin, 0),
          OF_XY(fmod, 0),
          OF_XY(hypot, 4),
          OF_XY(pow, 16),
          OF_XY(remainder, 0),
          {"exp10(x)", 3, [](Real x, Real) { return std::pow(10.0L, x); }},
          {"rsqrt(x)", 2, [](Real x, Real) { return 1 / std::sqrt(x); }},
          {"sinpi(x)", 4, [](Real x, Real) { return sin_of_half_turns(x); }},
          {"cospi(x)", 4,
           [](Real x, Real) { return sin_of_half_turns(0.5 - std::abs(std::remainder(x, 2))); }},
          {"acospi(x)", 5, [](Real x, Real) { return std::acos(x) / M_PIl; }},
          {"asinpi(x)", 5, [](Real x, Real) { return std::asin(x) / M_PIl; }},
          {"atanpi(x)", 5, [](Real x, Real) { return std::atan(x) / M_PIl; }},
          {"degrees(x)", 2, [](Real x, Real) { return x * 180 / M_PIl; }},
          {"radians(x)", 2, [](Real x, Real) { return x * M_PIl / 180; }},
          {"pown(x, -3)", 16, [](Real x, Real) { return std::pow(x, -3); }},
          {"sign(x)", 0,
           [](Real x, Real) -> Real { return static_cast<int>(x > 0) - static_cast<int>(x < 0); }},
          {"sincos(x, &part)", 4, [](Real x, Real) { return std::sin(x); }},
          {"(sincos(x, &part), part)", 4, [](Real x, Real) { return std::cos(x); }},
          {"(fract(x, &part), part)", 0, [](Real x, Real) { return std::floor(x); }},
          {"fma(x, y, x)", 0.501, [](Real x, Real y) { return std::fma(x, y, x); }},
          {"ldexp(x, 5)", 0, [](Real x, Real) { return 32 * x; }},
          {"modf(x, &part)", 0, [](Real x, Real y) { return std::modf(x, &y); }},
          {"(modf(x, &part), part)", 0, [](Real x, Real) { return std::trunc(x); }},
          {"remquo(x, y, &whole)", 0, [](Real x, Real y) { return std::remainder(x, y); }},
          {"frexp(x, &whole)", 0,
           [](Real x, Real) { return std::isnormal(x) ? std::scalbn(x, -std::ilogb(x) - 1) : x; }},
          {"(frexp(x, &whole), whole)", 0,
           [](Real x, Real) -> Real { return std::isnormal(x) ? std::ilogb(x) + 1 : 0; }}};
}

bool is_within_ulps(const Scalar& type, Real found, Real exact, double ulps) {
  const bool is_double = type.bits == 64;
  if (std::isnan(exact)) return std::isnan(found);
  if (std::abs(exact) > (is_double ? DBL_MAX : FLT_MAX)) return found == exact * INFINITY;
  // A device may flush denormals.
  const Real least = is_double ? DBL_MIN : FLT_MIN;
  if (std::abs(exact) < least) return std::abs(found) < least;
  const Real ulp = std::scalbn(Real{is_double ? DBL_EPSILON : FLT_EPSILON}, std::ilogb(exact));
  return std::abs(found - exact) <= ulps * ulp;
}

void add_real_checks(const Scalar& type, std::vector<Check>& checks) {
  const auto add = [&](const std::string& call, const auto& holds) {
    checks.push_back({type.to_raw(fmt::format("({}){}", type.name, call)),
                      [=](uint64_t x, uint64_t y, uint64_t result) {
                        return holds(type.real(x), type.real(y), type.real(result));
                      }});
  };
  for (const RealFunction& function : real_functions()) {
    add(function.call, [=](Real x, Real y, Real found) {
      return is_within_ulps(type, found, function.reference(x, y), function.ulps);
    });
  }
  add(type.bits == 64 ? "nan(0UL)" : "nan(0U)",
      [](Real, Real, Real found) { return std::isnan(found); });
  // As integers: NVIDIA's driver 580 gives 1 for the bits of some of these as a float.
  const auto add_test = [&](const std::string& call, bool (*reference)(Real x, Real y)) {
    checks.push_back({"(ulong)" + call, [=](uint64_t x, uint64_t y, uint64_t result) {
                        return result == (reference(type.real(x), type.real(y)) ? 1U : 0U);
                      }});
  };
  add_test("isnormal(x)", [](Real x, Real) { return std::isnormal(x); });
  add_test("isgreaterequal(x, y)", [](Real x, Real y) { return x >= y; });
  add_test("isless(x, y)", [](Real x, Real y) { return x < y; });
  add_test("islessgreater(x, y)", [](Real x, Real y) { return std::islessgreater(x, y); });
  add_test("isunordered(x, y)", [](Real x, Real y) { return std::isunordered(x, y); });
  // These are specified only for some arguments.
  add("min(x, y)",
      [](Real x, Real y, Real found) { return !std::isfinite(x + y) || found == std::min(x, y); });
  add("max(x, y)",
      [](Real x, Real y, Real found) { return !std::isfinite(x + y) || found == std::max(x, y); });
  add("ilogb(x)",
      [](Real x, Real, Real found) { return !std::isnormal(x) || found == std::ilogb(x); });
  add("nextafter(x, y)", [=](Real x, Real y, Real found) {
    if (!std::isnormal(x) || std::isnan(y)) return true;
    if (type.bits == 64)
      return found == std::nextafter(static_cast<double>(x), static_cast<double>(y));
    return found == std::nextafter(static_cast<float>(x), static_cast<float>(y));
  });
  add("(remquo(x, y, &whole), whole % 128)", [](Real x, Real y, Real found) {
    return !(std::abs(x / y) < 1e6) || found == std::fmod(std::rint(x / y), 128);
  });
}

std::vector<Check> checks_for(const Scalar& type, bool has_doubles) {
  std::vector<Check> checks;
  type.is_real() ? add_real_checks(type, checks) : add_integer_checks(type, checks);
  for (const Scalar& other : scalars(has_doubles)) {
    if (other.bits != type.bits) continue;
    const Scalar written = other.is_real() ? Scalar{"unsigned", other.bits} : other;
    checks.push_back({other.to_raw(fmt::format("as_{}(x)", other.name)),
                      [=](uint64_t x, uint64_t, uint64_t result) {
                        return result == static_cast<uint64_t>(written.integer(x));
                      }});
  }
  return checks;
}

std::string kernel_for(const Scalar& type, const std::vector<Check>& checks) {
  std::string source = fmt::format(
      R"(KW_KERNEL void check_{0}(__global const ulong* values, uint count, __global ulong* out) {{
           const uint i = (uint)get_global_id(0);
           if (i >= count * count) return;
           const {0} x = {1}, y = {2};
           {0} part = 0;
           int whole = 0;
           out += i * {3};)",
      type.name, type.from_raw("values[i / count]"), type.from_raw("values[i % count]"),
      checks.size());
  for (const Check& check : checks) source += fmt::format("\n*out++ = {};", check.expression);
  return source + "}\n";
}

std::vector<uint64_t> arguments_for(const Scalar& type) {
  std::vector<uint64_t> values;
  if (type.is_real()) {
    for (const double value : {0.0, 1e-20, 0.3, 0.5, 1.0, 1.5, 2.5, 7.0, 21.7, 1000.25, 1e20})
      values.insert(values.end(), {type.raw(value), type.raw(-value)});
    values.insert(values.end(), {type.raw(HUGE_VAL), type.raw(-HUGE_VAL), type.raw(std::nan(""))});
    return values;
  }
  const uint64_t top = uint64_t{1} << (type.bits - 1);
  values = random_values<uint64_t>(8, UINT64_MAX);
  values.insert(values.end(), {0, 1, 5, top - 1, top, top + 1, top >> type.bits / 3, ~uint64_t{0}});
  return values;
}

class BuiltIns : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(BuiltIns);

TEST_P(BuiltIns, GiveOpenClsValueForEveryScalarType) {
  const bool has_doubles = device().info().features.fp64;
  for (const Scalar& type : scalars(has_doubles)) {
    const std::vector<Check> checks = checks_for(type, has_doubles);
    const std::vector<uint64_t> values = arguments_for(type);
    const std::size_t count = values.size();
    const auto out = queue().allocate<uint64_t>(count * count * checks.size());
    queue().launch(Program(device(), kernel_for(type, checks)).kernel("check_" + type.name),
                   count * count, queue().upload(values), static_cast<std::uint32_t>(count), out);
    const std::vector<uint64_t> results = queue().download(out);
    for (std::size_t k = 0; k < checks.size(); ++k) {
      // Oclgrind's own sinpi, cospi, remquo and saturating sums fall short of the specification.
      const std::string& call = checks[k].expression;
      if (simulated() && (detail::contains(call, "pi(") || detail::contains(call, "% 128") ||
                          detail::contains(call, "_sat(")))
        continue;
      for (std::size_t i = 0; i < count * count; ++i) {
        const uint64_t x = values[i / count];
        const uint64_t y = values[i % count];
        const uint64_t result = results[i * checks.size() + k];
        if (checks[k].holds(x, y, result)) continue;
        ADD_FAILURE() << fmt::format("{} gives {:#x} for the {}s {:#x} and {:#x}",
                                     checks[k].expression, result, type.name, x, y);
        break;
      }
    }
  }
}

class CudaBuiltIns : public testing::Test {
 protected:
  void SetUp() override {
    if (!nvrtc_) GTEST_SKIP() << "NVRTC is not installed";
  }

  // Empty if it compiles. The oldest architecture has the most of CUDA's own functions.
  [[nodiscard]] std::string errors_in(const std::string& source) const {
    const auto output =
        nvrtc_->attempt(assemble_user_source(detail::UserSource({{"source", source}}, {}),
                                             Backend::cuda, {32, 1, 1}),
                        nvrtc_->architectures().front(), {});
    return output.status == 0 ? "" : output.log;
  }

 private:
  std::optional<detail::cuda::Nvrtc> nvrtc_ =
      detail::cuda::Nvrtc::find(detail::cuda::Nvrtc::any_version, std::nullopt);
};

TEST_F(CudaBuiltIns, AllThatTheDevicesAreTestedOnCompile) {
  std::string source;
  for (const Scalar& type : scalars(true)) source += kernel_for(type, checks_for(type, true));
  EXPECT_EQ(errors_in(source), "");
}

TEST_F(CudaBuiltIns, WhatOpenClRefusesIsRefused) {
  for (const char* call : {"as_uint(1.0)", "as_float(1UL)", "as_double(1)", "as_ulong(1.0F)",
                           "popcount(1.0F)", "clz(1.0)", "mul_hi(1UL, 1U)", "abs(1.5F)"})
    EXPECT_NE(errors_in(fmt::format("KW_KERNEL void k(long* out) {{ *out = {}; }}", call)), "")
        << call;
}

}  // namespace
}  // namespace kernwell::test
