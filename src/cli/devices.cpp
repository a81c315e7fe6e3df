#include <fmt/core.h>

#include <kernwell/device.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace kernwell::cli {
namespace {

nlohmann::ordered_json as_json(const DeviceList& list) {
  auto devices = nlohmann::ordered_json::array();
  for (const auto& [number, info] : list.entries) {
    devices.push_back({{"number", number},
                       {"id", info.id},
                       {"backend", to_string(info.backend)},
                       {"name", info.name},
                       {"type", to_string(info.type)},
                       {"driver", info.driver},
                       {"memory_bytes", info.memory_bytes},
                       {"compute_units", info.compute_units},
                       {"fp64", info.fp64},
                       {"usable", info.usable}});
    if (!info.usable) devices.back()["reason"] = info.reason;
  }
  return {{"devices", devices}, {"notes", list.notes}};
}

std::string as_table(const DeviceList& list, const OutputFlags& flags) {
  constexpr std::string_view row = "{:<3}{:<10}{:<13}{:>10}{:>7}  {:<6}{}\n";
  std::string table = fmt::format(row, "#", "id", "type", "memory", "units", "fp64", "name");
  for (const auto& [number, info] : list.entries) {
    const std::string memory =
        fmt::format("{:.1f} GiB", static_cast<double>(info.memory_bytes) / 0x1p30);
    table += fmt::format(row, number, info.id, to_string(info.type), memory, info.compute_units,
                         info.fp64 ? "yes" : "no", info.name);
    if (flags.verbosity > 0) table += fmt::format("   driver: {}\n", info.driver);
    if (!info.usable) table += fmt::format("   not usable: {}\n", info.reason);
  }
  if (flags.quiet) return table;
  for (const std::string& note : list.notes) table += fmt::format("note: {}\n", note);
  return table;
}

}  // namespace

void add_devices(CLI::App& app) {
  const auto flags = std::make_shared<OutputFlags>();
  CLI::App& command = *app.add_subcommand("devices", "List the devices that --device can choose");
  add_output_flags(command, *flags);
  command.callback([flags] {
    const DeviceList list = list_devices();
    if (flags->json) return print_json(as_json(list));
    print(as_table(list, *flags));
  });
}

}  // namespace kernwell::cli
