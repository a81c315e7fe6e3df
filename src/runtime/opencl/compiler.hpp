#pragma once

#include <functional>
#include <kernwell/program.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/opencl/api.hpp"

namespace kernwell::detail::opencl {

// Builds programs for one device, with the options that its driver accepts.
class Compiler {
 public:
  using Built = std::shared_ptr<_cl_program>;

  Compiler(const NativeDevice& device, std::string label);

  // What a precision asks for, whether or not the driver takes it.
  [[nodiscard]] std::vector<std::string> wanted_options(Precision precision) const;
  std::vector<std::string> rejected_options();

  Built from_source(cl_context context, const std::string& source, Precision precision);
  Built from_binary(cl_context context, const std::string& binary, Precision precision);
  [[nodiscard]] std::string binary_of(const Built& program) const;

 private:
  Built create(cl_context context, const std::string& source) const;
  Built own(cl_program program, cl_int status, const char* call) const;
  Built build(cl_context context, const std::function<Built()>& create_program, Precision precision,
              std::string_view source);
  [[nodiscard]] cl_int try_build(const Built& program,
                                 const std::vector<std::string>& options) const;
  std::vector<std::string> accepted_options(Precision precision);
  void find_rejected_options(cl_context context, Precision precision);
  [[nodiscard]] std::string log_of(const Built& program) const;

  NativeDevice device_;
  const cl_icd_dispatch& api_;
  std::string label_;
  bool rounds_divide_and_sqrt_;
  std::mutex mutex_;
  std::vector<std::string> rejected_;
};

}  // namespace kernwell::detail::opencl
