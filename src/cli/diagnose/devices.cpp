#include <kernwell/device_report.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/diagnose/node_reports.hpp"

namespace kernwell::cli {
namespace {

using Json = nlohmann::ordered_json;

struct DevicesFlags {
  OutputFlags output;
  ReportOptions report;
  std::optional<std::string> partition;

  [[nodiscard]] bool wants_properties() const {
    return report.all_properties || !report.properties.empty();
  }
};

Json as_json(const std::vector<Property>& properties) {
  Json object = Json::object();
  for (const auto& [name, value, is_number] : properties)
    object[name] = is_number ? Json::parse(value) : Json(value);
  return object;
}

Json as_json(const DeviceReport::Entry& entry, const DevicesFlags& flags) {
  const DeviceInfo& info = entry.info;
  Json device{{"number", entry.number},
              {"id", info.id},
              {"backend", to_string(info.backend)},
              {"name", info.name},
              {"type", to_string(info.type)},
              {"integrated", info.is_integrated},
              {"platform", info.platform},
              {"driver", info.driver},
              {"pci_address", info.pci_address},
              {"uuid", info.uuid},
              {"memory_bytes", info.memory_bytes},
              {"max_buffer_bytes", info.max_buffer_bytes},
              {"compute_units", info.compute_units},
              {"fp64", info.features.fp64},
              {"usable", info.usable}};
  if (!info.usable) device["reason"] = info.reason;
  if (flags.wants_properties()) device["properties"] = as_json(entry.properties);
  if (flags.partition) device["sub_devices"] = Json::array();
  for (const unsigned units : entry.sub_device_units)
    device["sub_devices"].push_back({{"compute_units", units}});
  if (!entry.partition_error.empty()) device["partition_error"] = entry.partition_error;
  return device;
}

Json as_json(const DeviceReport& report, const DevicesFlags& flags) {
  Json document{{"devices", Json::array()}, {"platforms", Json::array()}, {"notes", report.notes}};
  for (const DeviceReport::Entry& entry : report.devices)
    document["devices"].push_back(as_json(entry, flags));
  for (const DeviceReport::Platform& platform : report.platforms) {
    document["platforms"].push_back({{"backend", to_string(platform.backend)},
                                     {"name", platform.name},
                                     {"vendor", platform.vendor},
                                     {"version", platform.version},
                                     {"library", platform.library}});
    if (flags.wants_properties())
      document["platforms"].back()["properties"] = as_json(platform.properties);
  }
  return document;
}

bool has_properties(const DeviceReport& report) {
  const auto has_some = [](const auto& owner) { return !owner.properties.empty(); };
  return std::ranges::any_of(report.devices, has_some) ||
         std::ranges::any_of(report.platforms, has_some);
}

void run(DevicesFlags flags) {
  Console console(flags.output.quiet, flags.output.verbosity);
  flags.report.monitor = console.monitor();
  if (flags.partition) flags.report.partition = Partition::parse(*flags.partition);
  DeviceReport report = report_devices(flags.report);
  if (!flags.report.properties.empty() && !has_properties(report)) {
    report.notes.emplace_back("no property here has such a name; --all lists them");
  }
  if (flags.output.quiet && !flags.output.json) report.notes.clear();
  print_node_report(to_string(report), as_json(report, flags), flags.output.json);
}

}  // namespace

void add_devices(CLI::App& app) {
  const auto flags = std::make_shared<DevicesFlags>();
  CLI::App& command = *app.add_subcommand("devices", "List the devices that --device can choose");
  command.add_flag("--all", flags->report.all_properties,
                   "Every property of every platform and device");
  command
      .add_option("--prop", flags->report.properties,
                  "Only the properties whose names contain this")
      ->type_name("NAME")
      ->delimiter(',');
  command.add_option_function<std::string>(
      "--partition", [flags](const std::string& text) { flags->partition = text; },
      "Split each OpenCL device: equally:N, counts:A,B or numa");
  add_allow_unsupported(command, flags->report.allow_unsupported);
  add_output_flags(command, flags->output);
  command.callback([flags] { run(*flags); });
}

}  // namespace kernwell::cli
