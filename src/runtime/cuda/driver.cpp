#include "runtime/cuda/driver.hpp"

#include <fmt/core.h>

namespace kernwell::detail::cuda {
namespace {

std::string_view advice(Result result) {
  switch (result) {
    case 34: return "; the toolkit's stub was loaded: take its stubs folder off LD_LIBRARY_PATH";
    case 46: return "; another process holds this GPU exclusively";
    case 100: return "; if there is a GPU, check CUDA_VISIBLE_DEVICES";
    case 700: return "; a kernel used memory outside its buffers";
    case 702: return "; a display's watchdog ended a kernel: use a GPU that drives no display";
    case 803: return "; the kernel module and libcuda differ in version: reboot";
    default: return "";
  }
}

}  // namespace

const Driver& Driver::get() {
  static const Driver driver = [] {
    Driver loaded;
    loaded.check(loaded.init.call(0), loaded.init.name, "the CUDA driver");
    return loaded;
  }();
  return driver;
}

void Driver::check(Result result, const char* call, const std::string& device) const {
  if (result == success) return;
  const char* name = nullptr;
  if (error_name.call(result, &name) != success || name == nullptr) name = "an error";
  const std::string message =
      fmt::format("{} returned {} ({}) on {}{}", call, name, result, device, advice(result));
  if (result == no_memory) throw OutOfMemoryError(message, result);
  throw DeviceError(message, result);
}

}  // namespace kernwell::detail::cuda
