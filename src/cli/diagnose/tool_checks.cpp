#include "cli/diagnose/tool_checks.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "base/reporting.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/catalogue.hpp"
#include "runtime/known_answer.hpp"

#ifdef KERNWELL_GRAPH
#include "graph/algorithms/check.hpp"
#include "graph/community/device/check.hpp"
#endif
#ifdef KERNWELL_IMAGE
#include "blur/device/check.hpp"
#endif
#ifdef KERNWELL_MAPPER
#include "mapper/device/check.hpp"
#endif
#ifdef KERNWELL_RENDER
#include "render/device/check.hpp"
#endif

namespace kernwell::cli {
namespace {

struct ToolCheck {
  const char* name;
  void (*run)(const Device& device, const Monitor& monitor);
};

// Each tool with the programs that its usual work needs.
std::vector<ToolCheck> tool_checks() {
  std::vector<ToolCheck> tools;
#ifdef KERNWELL_GRAPH
  tools.push_back(
      {"communities", [](const Device& device, const Monitor& monitor) {
         ClusterOptions options;
         options.monitor = monitor;
         graph::check_device<std::uint32_t, std::uint32_t>(device, graph::Method::louvain, options);
         graph::check_device<std::uint32_t, std::uint64_t>(device, graph::Method::leiden, options);
       }});
  tools.push_back({"graph algorithms", [](const Device& device, const Monitor& monitor) {
                     for (const graph::AlgorithmCheck& check : graph::algorithm_checks()) {
                       if (!check.program().needs_int64_atomics() ||
                           device.info().features.int64_atomics)
                         graph::check_algorithm(device, check.program(), AdvanceMode::lb, monitor);
                     }
                   }});
#endif
#ifdef KERNWELL_IMAGE
  tools.push_back({"blur", [](const Device& device, const Monitor& monitor) {
                     const auto check = [&](SampleType type, double sigma, std::size_t channels) {
                       const FilterOptions options =
                           blur::as_filter_options({.sigma_x = sigma, .sigma_y = sigma});
                       blur::check_device(device,
                                          blur::Plan(options, {{999, 999, channels}, type, type}),
                                          monitor);
                     };
                     check(SampleType::uint8, 1, 3);
                     check(SampleType::uint16, 9, 4);
                     check(SampleType::float32, 2, 1);
                     if (device.info().features.fp64) check(SampleType::float64, 2, 1);
                   }});
#endif
#ifdef KERNWELL_MAPPER
  tools.push_back({"map", mapper::check_device});
#endif
#ifdef KERNWELL_RENDER
  tools.push_back({"render", [](const Device& device, const Monitor& monitor) {
                     render::check_device(device, RenderKernel::mega, monitor);
                   }});
#endif
  return tools;
}

std::string failure_of(const ToolCheck& tool, const detail::FoundDevice& device,
                       const Monitor& monitor) try {
  tool.run(detail::open_for_check(device, monitor), monitor);
  return "";
} catch (const DeviceError& error) {
  return error.what();
}

std::string table_cell(std::string_view text) {
  std::string shown = detail::printable(text);
  std::ranges::replace(shown, '|', '/');
  return " " + shown + " |";
}

}  // namespace

std::vector<DeviceChecks> check_tools(const Monitor& monitor) {
  std::vector<DeviceChecks> devices;
  for (const detail::CatalogueEntry& entry :
       detail::check_all_devices(detail::cuda_devices(), detail::opencl_devices(), {})) {
    const DeviceInfo info = entry.info();
    if (info.backend == Backend::cpu || info.type == DeviceType::simulator) continue;
    devices.push_back({info, {}});
    if (!info.usable) continue;
    for (const ToolCheck& tool : tool_checks())
      devices.back().checks.push_back({tool.name, failure_of(tool, *entry.device, monitor)});
  }
  return devices;
}

std::vector<Finding> findings_in(const std::vector<DeviceChecks>& devices) {
  std::vector<Finding> findings;
  for (const auto& [device, checks] : devices) {
    for (const auto& [tool, failure] : checks) {
      if (failure.empty()) continue;
      findings.push_back(
          {"tool-check-failed", Severity::error,
           fmt::format("{} cannot be trusted with {}", detail::label(device), tool), failure,
           "# update the driver; until then, `auto` passes over a device whose check fails"});
    }
  }
  return findings;
}

std::string table_of(const std::vector<DeviceChecks>& devices) {
  if (devices.empty()) return "no device here runs kernels, so no tool was checked\n";
  utsname system{};
  uname(&system);
  std::string text =
      fmt::format("Kernwell {} on {} {} {}\n\n| device | platform | driver |", KERNWELL_VERSION,
                  std::data(system.sysname), std::data(system.release), std::data(system.machine));
  std::string rule = "| --- | --- | --- |";
  const std::vector<ToolCheck> tools = tool_checks();
  for (const ToolCheck& tool : tools) {
    text += table_cell(tool.name);
    rule += table_cell("---");
  }
  text += "\n" + rule + "\n";
  for (const auto& [device, checks] : devices) {
    text += "|" + table_cell(detail::label(device)) + table_cell(device.platform) +
            table_cell(device.driver);
    for (std::size_t i = 0; i < tools.size(); ++i)
      text += table_cell(checks.empty()              ? "not usable"
                         : checks[i].failure.empty() ? "passed"
                                                     : "FAILED");
    text += "\n";
  }
  return text;
}

nlohmann::ordered_json checks_as_json(const std::vector<DeviceChecks>& devices) {
  auto list = nlohmann::ordered_json::array();
  for (const auto& [device, checks] : devices) {
    for (const auto& [tool, failure] : checks) {
      list.push_back({{"device", device.id},
                      {"device_name", device.name},
                      {"driver", device.driver},
                      {"tool", tool},
                      {"passed", failure.empty()},
                      {"failure", failure}});
    }
  }
  return list;
}

}  // namespace kernwell::cli
