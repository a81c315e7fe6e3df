#include <fmt/format.h>

#include <kernwell/error.hpp>

#include "runtime/opencl/api.hpp"
#include "runtime/status_table.hpp"

namespace kernwell::detail::opencl {

std::string status_text(cl_int status) {
  const Status* known = find_status(Backend::opencl, status);
  return fmt::format("{} ({})", known != nullptr ? known->names.front() : "a vendor's own status",
                     status);
}

void check(cl_int status, const char* call, const std::string& device) {
  if (status == CL_SUCCESS) return;
  const std::string message = fmt::format("{} returned {} on {}; see `kernwell explain {}`", call,
                                          status_text(status), device, status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE) throw OutOfMemoryError(message, status);
  throw DeviceError(message, status);
}

}  // namespace kernwell::detail::opencl
