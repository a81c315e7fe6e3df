#pragma once

#include <kernwell/device.hpp>
#include <string>
#include <vector>

namespace kernwell::detail {

// An OpenCL status or a CUDA result.
struct Status {
  int code = 0;
  std::vector<std::string> names;  // The driver's first, then the CUDA runtime's.
  std::string meaning;
  std::string causes;
};

const std::vector<Status>& statuses_of(Backend backend);
// Null for a code that is not known.
const Status* find_status(Backend backend, int code);

}  // namespace kernwell::detail
