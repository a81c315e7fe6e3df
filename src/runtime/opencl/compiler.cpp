#include "runtime/opencl/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>

#include "runtime/opencl/build_log.hpp"
#include "runtime/text.hpp"

namespace kernwell::detail::opencl {

Compiler::Compiler(const NativeDevice& device, std::string label)
    : device_(device),
      api_(api(device.platform)),
      label_(std::move(label)),
      rounds_divide_and_sqrt_((device.get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, label_) &
                               CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {}

std::vector<std::string> Compiler::wanted_options(Precision precision) const {
  // Without -w some drivers print a count of warnings to standard error.
  std::vector<std::string> options{"-cl-std=CL1.2", "-w"};
  if (precision == Precision::fast) {
    options.emplace_back("-cl-fast-relaxed-math");
  } else if (rounds_divide_and_sqrt_) {  // An error on a device that does not announce it.
    options.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  }
  return options;
}

std::vector<std::string> Compiler::rejected_options() {
  const std::lock_guard lock(mutex_);
  return rejected_;
}

std::vector<std::string> Compiler::accepted_options(Precision precision) {
  std::vector<std::string> options = wanted_options(precision);
  for (const std::string& rejected : rejected_options()) std::erase(options, rejected);
  return options;
}

Compiler::Built Compiler::own(cl_program program, cl_int status, const char* call) const {
  check(status, call, label_);
  return {program, api_.clReleaseProgram};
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
  const std::string line = fmt::format("{}", fmt::join(options, " "));
  return api_.clBuildProgram(program.get(), 1, &device_.id, line.c_str(), nullptr, nullptr);
}

// Neither the status nor the log tells a bad option from bad source, but a faultless kernel does.
void Compiler::find_rejected_options(cl_context context, Precision precision) {
  const auto builds = [&](const std::vector<std::string>& options) {
    return try_build(create(context, "__kernel void nothing(int unused) {}"), options) ==
           CL_SUCCESS;
  };
  const std::vector<std::string> options = accepted_options(precision);
  if (builds(options) || !builds({})) return;
  std::vector<std::string> kept;
  for (const std::string& option : options) {
    kept.push_back(option);
    if (builds(kept)) continue;
    kept.pop_back();
    const std::lock_guard lock(mutex_);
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
    const std::string log = with_own_lines(trimmed(log_of(program)), source);
    throw CompileError(
        fmt::format("cannot compile for {}: clBuildProgram returned {}{}{}", label_,
                    status_text(status), log.empty() ? ", with an empty log" : "\n", log),
        status);
  }
}

std::string Compiler::log_of(const Built& program) const {
  return query_text(
      [&](auto... tail) {
        return api_.clGetProgramBuildInfo(program.get(), device_.id, CL_PROGRAM_BUILD_LOG, tail...);
      },
      "clGetProgramBuildInfo", label_);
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
