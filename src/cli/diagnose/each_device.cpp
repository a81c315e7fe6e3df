#include "cli/diagnose/each_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/reporting.hpp"
#include "cli/commands.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/selection.hpp"

namespace kernwell::cli {

void add_one_or_all_devices(CLI::App& command, DeviceRequest& request) {
  command.add_option("--device", request.selector,
                     "Only this one; by default, every usable device");
  add_allow_unsupported(command, request.allow_unsupported);
}

std::vector<std::string> for_each_device(DeviceRequest request,
                                         const std::function<void(const Device&)>& visit) {
  std::vector<std::string> failures;
  if (detail::effective_selector(request.selector) != "auto") {
    visit(Device(request));
    return failures;
  }
  for (const auto& [number, info] : list_devices().entries) {
    if (info.backend == Backend::cpu && !request.cpu_seconds) continue;
    if (!info.usable && !request.allow_unsupported) {
      detail::log(request.monitor, LogLevel::warning,
                  fmt::format("skipped {}: {}", detail::label(info), info.reason));
      continue;
    }
    request.selector = info.id;
    try {
      visit(Device(request));
    } catch (const DeviceError& error) {
      failures.push_back(fmt::format("{}: {}", info.id, error.what()));
    }
  }
  return failures;
}

void raise_failures(const std::vector<std::string>& failures) {
  if (!failures.empty()) throw DeviceError(fmt::format("{}", fmt::join(failures, "\n")));
}

}  // namespace kernwell::cli
