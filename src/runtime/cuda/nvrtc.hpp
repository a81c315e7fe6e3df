#pragma once

#include <kernwell/program.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/cuda/driver.hpp"

namespace kernwell::detail::cuda {

// One installed version of NVIDIA's run-time compiler. Architectures are numbers: 90 is sm_90.
class Nvrtc {
 public:
  // Tries each major version from `newest_major` down to 11, and returns the first that loads and
  // builds for `architecture` (any, if unset). $KERNWELL_NVRTC names a library to use instead.
  static std::optional<Nvrtc> find(int newest_major, std::optional<int> architecture);

  static constexpr int any_version = 16;

  [[nodiscard]] int major() const { return major_; }
  [[nodiscard]] std::string version() const;
  [[nodiscard]] const std::vector<int>& architectures() const { return architectures_; }

  struct Output {
    int status = 0;
    std::string log;
    std::string cubin{};  // The driver is given this, since the PTX could be too new for it.
    std::string ptx{};
  };
  // Bad source or a bad option only sets the status.
  [[nodiscard]] Output attempt(const std::string& source, int architecture,
                               const std::vector<std::string>& options) const;
  // The binary is the kernels' signatures, a NUL, and the cubin.
  [[nodiscard]] BuildResult build(const BuildJob& job, int architecture) const;
  static std::string preamble(Precision precision);
  static std::vector<std::string> options(Precision precision);
  // The architecture to compile for, given the GPU's own.
  [[nodiscard]] int target(int architecture) const;

 private:
  struct Api;
  explicit Nvrtc(const std::string& library);
  [[nodiscard]] std::optional<int> target_for(int architecture) const;

  std::shared_ptr<const Api> api_;
  int major_ = 0;
  int minor_ = 0;
  std::vector<int> architectures_;
};

std::shared_ptr<Context> open_context(const DeviceInfo& info, Ordinal ordinal, int architecture,
                                      const Nvrtc& nvrtc);

}  // namespace kernwell::detail::cuda
