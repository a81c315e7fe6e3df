#pragma once

#include <kernwell/program.hpp>
#include <optional>

#include "diagnose/compile/ptx_findings.hpp"

namespace kernwell::diagnose {

struct CompileJob {
  std::string path;
  std::string_view text;
  std::vector<std::string> options{};  // Each may hold several, as on a compiler's command line.
  // By default strict for the dialect, as in a Program, and the driver's own for plain OpenCL C.
  std::optional<Precision> precision{};
  Monitor monitor{};

  [[nodiscard]] Precision precision_for(bool is_plain) const {
    return precision.value_or(is_plain ? Precision::driver : Precision::strict);
  }
};

struct CompileReport {
  enum class Status { built, failed, skipped };

  DeviceInfo device;
  Precision precision = Precision::strict;
  Status status = Status::failed;
  std::vector<std::string> options{};   // The options that the build was given.
  std::vector<std::string> rejected{};  // The user's options that the driver rejected.
  std::vector<std::string> notes{};
  std::string log{};
  std::string ptx{};
  std::vector<PtxFinding> findings{};
};

// On CUDA, plain OpenCL C is skipped if its code or an option goes beyond the dialect.
CompileReport compile_for(const Device& device, const CompileJob& job);

constexpr std::string_view no_compiler = "no compiler";

// For a machine whose drivers yield no PTX: compiles as for an NVIDIA GPU, with NVRTC or else
// clang, for the findings alone. The report's device is the compiler. It is skipped if neither does
// that.
CompileReport compile_without_gpu(const CompileJob& job);

// The line of a failed build's log that tells most.
std::string first_error_in(std::string_view log);

std::string_view to_string(CompileReport::Status status);
std::string to_string(const CompileReport& report);

}  // namespace kernwell::diagnose
