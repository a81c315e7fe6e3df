#pragma once

#include <CL/cl_icd.h>

#include <string>
#include <string_view>
#include <vector>

namespace kernwell::detail::opencl {

// Every object of an installable driver starts with a pointer to that driver's functions.
template <class Object>
const cl_icd_dispatch& api(Object* object) {
  return **reinterpret_cast<const cl_icd_dispatch* const*>(object);
}

std::string_view status_name(cl_int status);

// Throws a DeviceError that names the call, the symbolic status and `device`.
void check(cl_int status, const char* call, const std::string& device);

// The two-call idiom for a result of any length; `query` takes (bytes, value, bytes returned).
template <class Query>
std::string query_text(const Query& query, const char* call, const std::string& device) {
  std::size_t size = 0;
  check(query(size, nullptr, &size), call, device);
  std::string text(size + 1, '\0');
  check(query(size, text.data(), nullptr), call, device);
  return text.substr(0, text.find('\0'));
}

// The vendor libraries that an OpenCL loader would open, in a stable order.
std::vector<std::string> registered_libraries();

}  // namespace kernwell::detail::opencl
