#include "runtime/opencl/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <kernwell/error.hpp>

#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/opencl/strict_division.hpp"
#include "runtime/program/rejected_options.hpp"

namespace kernwell::detail::opencl {
namespace {

constexpr std::string_view rounding_option = "-cl-fp32-correctly-rounded-divide-sqrt";

bool rounds_correctly(const Compiler::Options& options) {
  return std::ranges::count(options, rounding_option) != 0;
}

}  // namespace

Compiler::Compiler(const NativeDevice& device, const DeviceInfo& info)
    : device_(device),
      api_(api(device.platform)),
      label_(label(info)),
      has_fp64_(info.features.fp64),
      ptx_architecture_(info.cuda_architecture >= 50 ? info.cuda_architecture : 0),
      is_intels_cpu_runtime_(info.type == DeviceType::cpu && info.platform.starts_with("Intel")),
      fp32_config_(device.get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, label_)) {}

FloatClaims Compiler::claims() const {
  const auto fp64_config =
      has_fp64_ ? device_.get<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG, label_) : 0;
  return {(fp32_config_ & CL_FP_DENORM) != 0, (fp64_config & CL_FP_DENORM) != 0,
          (fp32_config_ & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
          query_text(device_.query(CL_DEVICE_PROFILE), "clGetDeviceInfo", label_) ==
              "EMBEDDED_PROFILE"};
}

std::string Compiler::preamble(Precision precision) const {
  std::string text;
  if (precision == Precision::strict) text += "#pragma OPENCL FP_CONTRACT OFF\n#define KW_STRICT\n";
  // Some drivers without fp64 would quietly make a double a float.
  text += has_fp64_ ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define KW_FP64\n"
                    : "#define double double_needs_fp64\n";
  if (ptx_architecture_ != 0) text += fmt::format("#define KW_INLINE_PTX {}\n", ptx_architecture_);
  if (is_intels_cpu_runtime_) text += "#define KW_INTEL_CPU\n";
  return text;
}

std::vector<std::string> Compiler::wanted_options(Precision precision) const {
  if (precision == Precision::driver) return {};
  Options options{"-cl-std=CL1.2"};
  if (precision == Precision::fast) {
    options.emplace_back("-cl-fast-relaxed-math");
  } else if ((fp32_config_ & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {  // Invalid otherwise.
    options.emplace_back(rounding_option);
  }
  return options;
}

std::vector<std::string> Compiler::rejected_options() {
  const std::lock_guard lock(mutex_);
  return rejected_;
}

std::vector<std::string> Compiler::accepted_options(Precision precision) {
  std::vector<std::string> options = wanted_options(precision);
  options.emplace_back("-w");  // Without -w, some drivers print a warning count to standard error.
  for (const std::string& rejected : rejected_options()) std::erase(options, rejected);
  return options;
}

Compiler::Built Compiler::own(cl_program program, cl_int status, const char* call) const {
  check(status, call, label_);
  return {program, unless_forked(api_.clReleaseProgram)};
}

Compiler::Built Compiler::create(cl_context context, const std::string& source) const {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program program = api_.clCreateProgramWithSource(context, 1, &text, nullptr, &status);
  return own(program, status, "clCreateProgramWithSource");
}

Compiler::Built Compiler::from_source(cl_context context, const std::string& source,
                                      Precision precision) {
  return build(
      context, [&] { return create(context, source); }, precision, source);
}

void Compiler::create_kernels(const Built& program) const {
  cl_uint count = 0;
  if (api_.clCreateKernelsInProgram(program.get(), 0, nullptr, &count) != CL_SUCCESS || count == 0)
    return;
  std::vector<cl_kernel> kernels(count);
  // A failure shows again, with the kernel's name, when that kernel is asked for.
  if (api_.clCreateKernelsInProgram(program.get(), count, kernels.data(), nullptr) != CL_SUCCESS)
    return;
  for (cl_kernel kernel : kernels) api_.clReleaseKernel(kernel);
}

void Compiler::refuse_inexact_division(cl_context context, const std::string& source,
                                       Precision precision) {
  const std::string objection =
      strict_division_error(context, source, precision, accepted_options(precision));
  if (objection.empty()) return;
  throw CompileError(fmt::format("cannot compile for {}: {}", label_, objection));
}

BuildResult Compiler::attempt(cl_context context, const std::string& source, Precision precision,
                              const Options& options) const {
  const Built program = create(context, source);
  const cl_int status = try_build(program, options);
  if (status != CL_SUCCESS) return {false, failure_of(program, status, source), status};
  const std::string objection = strict_division_error(context, source, precision, options);
  if (!objection.empty()) return {false, objection};
  // Only NVIDIA's driver is asked for a binary, since that makes some others compile much more.
  const std::string ptx = ptx_architecture_ != 0 ? binary_of(program) : "";
  return {true, log_of(program, source), status, "",
          contains(ptx, ".target") ? ptx.substr(0, ptx.find('\0')) : ""};
}

std::string Compiler::strict_division_error(cl_context context, const std::string& source,
                                            Precision precision, const Options& options) const {
  if (precision != Precision::strict || rounds_correctly(options)) return "";
  const Built probe = create(context, with_integer_division_only(source));
  Options changed = options;
  for (std::string& option : changed) {
    if (option.starts_with("-D")) option = with_integer_division_only(option);
  }
  if (try_build(probe, changed) == CL_SUCCESS) return "";
  const std::string places = float_divisions_in(log_of(probe, source));
  if (places.empty()) return "";
  return fmt::format(
      "its driver does not take {}, so strict precision cannot round `/` on floats at {}; "
      "write strict_divide(a, b) there, or choose another precision",
      rounding_option, places);
}

Compiler::Built Compiler::from_binary(cl_context context, const std::string& binary,
                                      Precision precision) {
  const auto create_program = [&] {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    cl_program program =
        api_.clCreateProgramWithBinary(context, 1, &device_.id, &size, &bytes, nullptr, &status);
    return own(program, status, "clCreateProgramWithBinary");
  };
  return build(context, create_program, precision, "");
}

cl_int Compiler::try_build(const Built& program, const std::vector<std::string>& options) const {
  const std::string line = fmt::format("{}{}", fmt::join(options, " "),
                                       rounds_correctly(options) ? " -DKW_ROUNDS_CORRECTLY" : "");
  return api_.clBuildProgram(program.get(), 1, &device_.id, line.c_str(), nullptr, nullptr);
}

void Compiler::find_rejected_options(cl_context context, Precision precision) {
  const Options found = rejected_among(accepted_options(precision), [&](const Options& options) {
    return try_build(create(context, trivial_kernel), options) == CL_SUCCESS;
  });
  const std::lock_guard lock(mutex_);
  for (const std::string& option : found) {
    if (std::ranges::count(rejected_, option) == 0) rejected_.push_back(option);
  }
}

Compiler::Built Compiler::build(cl_context context, const std::function<Built()>& create_program,
                                Precision precision, std::string_view source) {
  for (;;) {
    const std::vector<std::string> options = accepted_options(precision);
    Built program = create_program();
    const cl_int status = try_build(program, options);
    if (status == CL_SUCCESS) return program;
    find_rejected_options(context, precision);
    if (accepted_options(precision) != options) continue;
    if (status != CL_BUILD_PROGRAM_FAILURE) check(status, "clBuildProgram", label_);
    throw CompileError(
        fmt::format("cannot compile for {}: {}", label_, failure_of(program, status, source)),
        status);
  }
}

std::string Compiler::failure_of(const Built& program, cl_int status,
                                 std::string_view source) const {
  const std::string log = log_of(program, source);
  const bool lacks_fp64 = !has_fp64_ && (contains(log, "double") || contains(log, "fp64"));
  return fmt::format("{}clBuildProgram returned {}{}{}",
                     lacks_fp64 ? "the device has no fp64, so use float or choose another; " : "",
                     status_text(status), log.empty() ? ", with an empty log" : "\n", log);
}

std::string Compiler::log_of(const Built& program, std::string_view source) const try {
  const std::string log = query_text(
      [&](auto... tail) {
        return api_.clGetProgramBuildInfo(program.get(), device_.id, CL_PROGRAM_BUILD_LOG, tail...);
      },
      "clGetProgramBuildInfo", label_);
  return with_own_lines(trimmed(log), source);
} catch (const DeviceError&) {
  return "";  // A build that fails on its options may have no log.
}

std::string Compiler::binary_of(const Built& program) const {
  std::size_t size = 0;
  check(api_.clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
        "clGetProgramInfo", label_);
  std::string binary(size, '\0');
  char* bytes = binary.data();
  check(api_.clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr),
        "clGetProgramInfo", label_);
  return binary;
}

}  // namespace kernwell::detail::opencl
