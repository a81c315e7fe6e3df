#include "runtime/cuda/driver.hpp"

#include <fmt/format.h>

#include "runtime/status_table.hpp"

namespace kernwell::detail::cuda {

const Driver& Driver::get() {
  static const Driver driver = [] {
    // First, so that a broken driver gives its own reason rather than a missing function.
    const Call<unsigned> init{SharedLibrary("libcuda.so.1"), "cuInit"};
    checked("the CUDA driver", init, 0U);
    return Driver();
  }();
  return driver;
}

// The names are Kernwell's own table, since the stub's cuGetErrorName fails too.
void check(Result result, const char* call, const std::string& device) {
  if (result == success) return;
  const Status* known = find_status(Backend::cuda, result);
  const std::string message =
      known == nullptr
          ? fmt::format("{} returned the unknown result {} on {}", call, result, device)
          : fmt::format("{} returned {} ({}) on {}. {}", call, known->names.front(), result, device,
                        known->causes);
  if (result == no_memory) throw OutOfMemoryError(message, result);
  throw DeviceError(message, result);
}

}  // namespace kernwell::detail::cuda
