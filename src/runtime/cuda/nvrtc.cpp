#include "runtime/cuda/nvrtc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "runtime/cuda/architectures.hpp"
#include "runtime/cuda/signatures.hpp"

namespace kernwell::detail::cuda {
namespace {

struct Unit;
constexpr int invalid_option = 5;
constexpr int compilation_failed = 6;

std::vector<std::string> library_candidates(int newest_major) {
  if (std::string chosen = environment("KERNWELL_NVRTC"); !chosen.empty()) return {chosen};
  std::vector<std::string> candidates;
  // A cubin from a newer major version than the driver's does not load.
  for (int major = newest_major; major >= 11; --major) {
    const std::string name = fmt::format("libnvrtc.so.{}{}", major, major == 11 ? ".2" : "");
    for (const std::string& folder : split(environment("KERNWELL_NVRTC_PATH"), ":"))
      candidates.push_back(fmt::format("{}/{}", folder, name));
    candidates.push_back(name);
    for (const std::string& toolkit :
         {environment("CUDA_HOME"), environment("CUDA_PATH"), std::string("/usr/local/cuda")}) {
      if (!toolkit.empty()) candidates.push_back(fmt::format("{}/lib64/{}", toolkit, name));
    }
  }
  return candidates;
}

}  // namespace

struct Nvrtc::Api {
  template <class... Parameters>
  using Call = Symbol<int(Parameters...)>;

  void check(int result, const char* call) const {
    if (result == 0) return;
    throw DeviceError(fmt::format("{} returned {} ({})", call, error_name.call(result), result));
  }

  template <class Function, class... Arguments>
  void checked(const Symbol<Function>& function, Arguments... arguments) const {
    check(function.call(arguments...), function.name);
  }

  std::string fetch(const Call<Unit*, std::size_t*>& size_of, const Call<Unit*, char*>& copy,
                    Unit* unit) const {
    std::size_t size = 0;
    checked(size_of, unit, &size);
    std::string bytes(size, '\0');
    checked(copy, unit, bytes.data());
    return bytes;
  }

  SharedLibrary library;
  Symbol<const char*(int)> error_name{library, "nvrtcGetErrorString"};
  Call<int*, int*> version{library, "nvrtcVersion"};
  Call<int*> architecture_count{library, "nvrtcGetNumSupportedArchs"};
  Call<int*> architectures{library, "nvrtcGetSupportedArchs"};
  Call<Unit**, const char*, const char*, int, const char* const*, const char* const*> create{
      library, "nvrtcCreateProgram"};
  Call<Unit**> destroy{library, "nvrtcDestroyProgram"};
  Call<Unit*, int, const char* const*> compile{library, "nvrtcCompileProgram"};
  Call<Unit*, std::size_t*> log_size{library, "nvrtcGetProgramLogSize"};
  Call<Unit*, char*> log{library, "nvrtcGetProgramLog"};
  Call<Unit*, std::size_t*> cubin_size{library, "nvrtcGetCUBINSize"};
  Call<Unit*, char*> cubin{library, "nvrtcGetCUBIN"};
  Call<Unit*, std::size_t*> ptx_size{library, "nvrtcGetPTXSize"};
  Call<Unit*, char*> ptx{library, "nvrtcGetPTX"};
};

Nvrtc::Nvrtc(const std::string& library)
    : api_(std::make_shared<Api>(Api{SharedLibrary(library)})) {
  api_->checked(api_->version, &major_, &minor_);
  int count = 0;
  api_->checked(api_->architecture_count, &count);
  architectures_.resize(static_cast<std::size_t>(count));
  api_->checked(api_->architectures, architectures_.data());
  std::ranges::sort(architectures_);

  // NVRTC opens its built-ins by name alone, which fails off the loader's path unless they are
  // already loaded.
  const auto builtins =
      std::filesystem::path(library).replace_filename("libnvrtc-builtins.so." + version());
  std::error_code error;
  if (builtins.has_parent_path() && exists(builtins, error)) const SharedLibrary loaded(builtins);
}

std::optional<Nvrtc> Nvrtc::find(int newest_major, std::optional<int> architecture) {
  for (const std::string& library : library_candidates(newest_major)) {
    try {
      Nvrtc nvrtc(library);
      if (nvrtc.major_ > newest_major || nvrtc.architectures_.empty()) continue;
      if (!architecture || nvrtc.target_for(*architecture)) return nvrtc;
    } catch (const DeviceError&) {
      continue;  // Most candidates do not exist.
    }
  }
  return std::nullopt;
}

std::string Nvrtc::version() const { return fmt::format("{}.{}", major_, minor_); }

std::optional<int> Nvrtc::target_for(int architecture) const {
  std::optional<int> best;
  for (const int known : architectures_) {
    if (cubin_runs_on(static_cast<unsigned>(known), static_cast<unsigned>(architecture)))
      best = known;
  }
  return best;
}

std::string Nvrtc::preamble(Precision precision) {
  return precision == Precision::strict ? "#define KW_FP64\n#define KW_ROUNDS_CORRECTLY\n"
                                        : "#define KW_FP64\n";
}

std::vector<std::string> Nvrtc::options(Precision precision) {
  switch (precision) {
    case Precision::automatic:
    case Precision::strict:
      return {"--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=false"};
    case Precision::fast: return {"--use_fast_math"};
    case Precision::driver: break;
  }
  return {};
}

int Nvrtc::target(int architecture) const {
  return target_for(architecture).value_or(architecture);
}

Nvrtc::Output Nvrtc::attempt(const std::string& source, int architecture,
                             const std::vector<std::string>& options) const {
  Unit* created = nullptr;
  api_->checked(api_->create, &created, source.c_str(), "kernwell", 0, nullptr, nullptr);
  const std::shared_ptr<Unit> unit(created, [this](Unit* done) { api_->destroy.call(&done); });

  const std::string target_option = fmt::format("--gpu-architecture=sm_{}", target(architecture));
  std::vector<const char*> all{target_option.c_str(), "--std=c++17",
                               "--device-as-default-execution-space"};
  for (const std::string& option : options) all.push_back(option.c_str());
  const int result = api_->compile.call(unit.get(), static_cast<int>(all.size()), all.data());
  if (result != compilation_failed && result != invalid_option)
    api_->check(result, api_->compile.name);
  const std::string log = api_->fetch(api_->log_size, api_->log, unit.get());
  Output output{.status = result, .log = std::string(trimmed(log.substr(0, log.find('\0'))))};
  if (result != 0) return output;
  output.cubin = api_->fetch(api_->cubin_size, api_->cubin, unit.get());
  output.ptx = api_->fetch(api_->ptx_size, api_->ptx, unit.get());
  return output;
}

BuildResult Nvrtc::build(const BuildJob& job, int architecture) const {
  const auto [status, log, cubin, ptx] =
      attempt(job.source, architecture, job.is_trial ? job.options : options(job.precision));
  if (job.is_trial) return {status == 0, log, status, "", ptx.substr(0, ptx.find('\0'))};
  if (status == 0) return {true, log, status, signatures_in(ptx) + '\0' + cubin};
  return {false,
          fmt::format("NVRTC {} cannot compile for sm_{}:\n{}", version(), architecture, log),
          status};
}

}  // namespace kernwell::detail::cuda
