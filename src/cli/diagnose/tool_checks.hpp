#pragma once

#include <kernwell/doctor.hpp>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

// `kernwell doctor --full`: every tool's known-answer job on every device.
namespace kernwell::cli {

struct DeviceChecks {
  struct Check {
    std::string tool;
    std::string failure;  // Empty for a pass.
  };
  DeviceInfo device;
  std::vector<Check> checks;  // Empty if the device is not usable.
};

std::vector<DeviceChecks> check_tools(const Monitor& monitor);

// An error for each failure.
std::vector<Finding> findings_in(const std::vector<DeviceChecks>& devices);
// Markdown, for a bug report.
std::string table_of(const std::vector<DeviceChecks>& devices);
nlohmann::ordered_json checks_as_json(const std::vector<DeviceChecks>& devices);

}  // namespace kernwell::cli
