#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/opencl/api.hpp"

namespace kernwell::detail::opencl {

// Builds programs for one device, with the options that its driver accepts.
class Compiler {
 public:
  using Built = std::shared_ptr<_cl_program>;
  using Options = std::vector<std::string>;

  Compiler(const NativeDevice& device, const DeviceInfo& info);

  [[nodiscard]] FloatClaims claims() const;
  [[nodiscard]] std::string preamble(Precision precision) const;
  // The build options for a precision, whether or not the driver accepts them.
  [[nodiscard]] Options wanted_options(Precision precision) const;
  Options rejected_options();

  Built from_source(cl_context context, const std::string& source, Precision precision);
  Built from_binary(cl_context context, const std::string& binary, Precision precision);
  // Throws CompileError if the source divides floats, and strict precision cannot round that.
  void refuse_inexact_division(cl_context context, const std::string& source, Precision precision);
  // Creates and drops each kernel, which is when some drivers generate code.
  void create_kernels(const Built& program) const;
  [[nodiscard]] BuildResult attempt(cl_context context, const std::string& source,
                                    Precision precision, const Options& options) const;
  [[nodiscard]] std::string binary_of(const Built& program) const;

 private:
  Built create(cl_context context, const std::string& source) const;
  Built own(cl_program program, cl_int status, const char* call) const;
  Built build(cl_context context, const std::function<Built()>& create_program, Precision precision,
              std::string_view source);
  [[nodiscard]] cl_int try_build(const Built& program, const Options& options) const;
  Options accepted_options(Precision precision);
  void find_rejected_options(cl_context context, Precision precision);
  [[nodiscard]] std::string log_of(const Built& program, std::string_view source) const;
  [[nodiscard]] std::string failure_of(const Built& program, cl_int status,
                                       std::string_view source) const;
  // Why strict precision must refuse a source that builds (it divides floats), or an empty string.
  std::string strict_division_error(cl_context context, const std::string& source,
                                    Precision precision, const Options& options) const;

  NativeDevice device_;
  const cl_icd_dispatch& api_;
  std::string label_;
  bool has_fp64_;
  unsigned ptx_architecture_;  // 0 if the driver takes no inline PTX.
  bool is_intels_cpu_runtime_;
  cl_device_fp_config fp32_config_;
  std::mutex mutex_;
  Options rejected_;
};

// NVIDIA's compiler and Oclgrind ignore #line, and count lines through the whole `source`. This
// rewrites the locations in their log to the original files and lines.
std::string with_own_lines(std::string_view log, std::string_view source);

}  // namespace kernwell::detail::opencl
