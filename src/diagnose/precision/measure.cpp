// Measures a device's floating-point accuracy. For each precision mode, in fp32 and in fp64 where
// supported, it evaluates divide, sqrt, exp, log, pow, sin and cos on fixed pseudo-random inputs,
// and compares the results with 128-bit MPFR values (reference.cpp) to get the worst error in ULPs
// and the fraction misrounded. Two more probes detect flushed denormals and FMA contraction. Then
// promises.cpp checks the results against the documented error bounds.
#include <algorithm>
#include <cmath>
#include <kernwell/queue.hpp>
#include <limits>

#include "base/reporting.hpp"
#include "diagnose/precision/report.hpp"
#include "embedded/precision_probe.hpp"
#include "runtime/device_state.hpp"
#include "runtime/program/build.hpp"
#include "runtime/program/program_source.hpp"
#include "runtime/program/rejected_options.hpp"

namespace kernwell::diagnose {
namespace {

template <class Real>
using Values = std::vector<Real>;

// Runs one of probe.cl's expressions.
template <class Real>
using Evaluate = std::function<Values<Real>(std::string_view name, const Values<Real>& xs,
                                            const Values<Real>& ys)>;

template <class Real>
Evaluate<Real> on_device(const Device& device, Precision precision) {
  constexpr bool is_double = sizeof(Real) == 8;
  const Program program = detail::ProgramSource{
      embedded::precision_probe(),
      {{{"Real", is_double ? "double" : "float"}, {"IS_DOUBLE", is_double ? "1" : "0"}},
       precision}}.build(device);
  return [program, queue = Queue(device)](std::string_view name, const Values<Real>& xs,
                                          const Values<Real>& ys) mutable {
    const auto results = queue.allocate<Real>(xs.size());
    queue.launch(program.kernel("probe_" + std::string(name)), xs.size(), queue.upload(xs),
                 queue.upload(ys), results, static_cast<std::uint32_t>(xs.size()));
    return queue.download(results);
  };
}

template <class Real>
Values<Real> on_host(std::string_view name, const Values<Real>& xs, const Values<Real>& ys) {
  const std::map<std::string_view, Real (*)(Real, Real)> expressions{
      {"divide", [](Real x, Real y) { return x / y; }},
      {"sqrt", [](Real x, Real) { return std::sqrt(x); }},
      {"exp", [](Real x, Real) { return std::exp(x); }},
      {"log", [](Real x, Real) { return std::log(x); }},
      {"pow", [](Real x, Real y) { return std::pow(x, y); }},
      {"sin", [](Real x, Real) { return std::sin(x); }},
      {"cos", [](Real x, Real) { return std::cos(x); }},
      {"product", [](Real x, Real y) { return x * y; }},
      {"square_plus", [](Real x, Real y) { return x * x + y; }}};
  Values<Real> results(xs.size());
  std::ranges::transform(xs, ys, results.begin(), expressions.at(name));
  return results;
}

template <class Real>
Arithmetic measure_type(const Device& device, Precision precision,
                        const std::vector<Reference<Real>>& references) {
  const Evaluate<Real> evaluate =
      device.info().backend == Backend::cpu ? on_host<Real> : on_device<Real>(device, precision);
  Arithmetic found{precision, sizeof(Real) == 8};
  for (const Reference<Real>& reference : references) {
    const Values<Real> results =
        evaluate(to_string(reference.operation()), reference.xs(), reference.ys());
    found.functions.push_back({reference.operation(), reference.measure_accuracy(results)});
  }
  constexpr Real least = std::numeric_limits<Real>::min();
  found.keeps_denormals =
      evaluate("product", {least, least / 4}, {0.5, 8}) == Values<Real>{least / 2, 2 * least};
  // (1 + e)^2 - (1 + 2e) is e^2 with a fused multiply-add, and 0 if the square is rounded first.
  constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
  found.contracts = evaluate("square_plus", {1 + epsilon}, {-1 - 2 * epsilon}).front() != 0;
  return found;
}

std::vector<std::string> options_of_note(Backend backend) {
  if (backend == Backend::cuda)
    return {"--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=true", "--use_fast_math"};
  return {"-cl-fp32-correctly-rounded-divide-sqrt",
          "-cl-denorms-are-zero",
          "-cl-mad-enable",
          "-cl-no-signed-zeros",
          "-cl-finite-math-only",
          "-cl-unsafe-math-optimizations",
          "-cl-fast-relaxed-math",
          "-cl-single-precision-constant",
          "-cl-opt-disable"};
}

void ask_driver(const Device& device, PrecisionReport& report, const Monitor& monitor) {
  const detail::DeviceState& state = detail::DeviceState::of(device);
  report.claims = state.context().float_claims();
  for (const std::string& option : options_of_note(device.info().backend)) {
    const auto trial = detail::BuildJob::trial(detail::trivial_kernel, Precision::driver, {option});
    report.options.push_back({option, detail::build_safely(state, trial, monitor).built});
  }
  report.mends_rounding =
      !report.claims.can_round_divide_and_sqrt || !report.options.front().is_accepted;
}

}  // namespace

PrecisionProbe::PrecisionProbe(std::size_t samples) {
  for (const Operation operation : all_operations) {
    fp32_.emplace_back(operation, samples);
    fp64_.emplace_back(operation, samples);
  }
}

PrecisionReport PrecisionProbe::measure(const Device& device, const Monitor& monitor) const {
  PrecisionReport report{device.info()};
  const bool is_native = device.info().backend == Backend::cpu;
  if (!is_native) ask_driver(device, report, monitor);
  for (const Precision precision : {Precision::strict, Precision::fast, Precision::driver}) {
    if (is_native && precision != Precision::strict) break;
    detail::checkpoint(monitor, "measuring " + device.info().id,
                       static_cast<double>(precision) / 3);
    report.arithmetic.push_back(measure_type(device, precision, fp32_));
    if (device.info().features.fp64)
      report.arithmetic.push_back(measure_type(device, precision, fp64_));
  }
  check_error_bounds(report);
  return report;
}

}  // namespace kernwell::diagnose
