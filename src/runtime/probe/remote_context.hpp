#pragma once

#include <kernwell/monitor.hpp>
#include <memory>

#include "runtime/context.hpp"
#include "runtime/discovery/driver_report.hpp"

// A device whose driver runs in a helper process, to which every call is forwarded. A crash there
// becomes a DeviceError here, and the driver shares no library with this process.
namespace kernwell::detail {

struct RemoteOptions {
  // For a short job that may compile: it has a build's time limits, and reports progress.
  // Otherwise a call may take as long as its kernels, and only a request to stop ends it.
  bool is_watched = false;
  Monitor monitor{};
};

class RemoteContext : public Context {
 public:
  // Why the helper no longer answers, if it does not.
  [[nodiscard]] virtual Fault fault() const = 0;
};

// Null if there is no helper. Throws DeviceError if the device does not open.
std::shared_ptr<RemoteContext> open_in_helper(const FoundDevice& device,
                                              const RemoteOptions& options);

}  // namespace kernwell::detail
