#pragma once

#include "runtime/discovery/driver_report.hpp"

namespace kernwell::detail {

// In a helper: opens the device, and carries out a remote context's calls until the socket closes.
void serve_context(const FoundDevice& device, int socket);

}  // namespace kernwell::detail
