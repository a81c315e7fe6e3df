#include <fmt/format.h>

#include "base/text.hpp"
#include "embedded/cuda_attributes.hpp"
#include "runtime/backends.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/discovery/hardware_ids.hpp"

namespace kernwell::detail::cuda {
namespace {

// Spells out an enumeration or bit field. row[2] is "values" or "bits", and row[3] has the names.
std::string spell(const std::vector<std::string>& row, unsigned value) {
  const std::vector<std::string> names = split(row.at(3), " ");
  const auto name = [&](unsigned place, unsigned number) {
    return place < names.size() ? names[place] : std::to_string(number);
  };
  if (row.at(2) == "values") return name(value, value);
  std::string text;
  for (unsigned bit = 0; bit < 32; ++bit) {
    if ((value >> bit & 1) != 0)
      text.append(text.empty() ? "" : " | ").append(name(bit, 1U << bit));
  }
  return text;
}

// Every attribute that the driver knows.
std::vector<Property> attributes_of(Ordinal ordinal) {
  std::vector<Property> properties;
  for (const std::vector<std::string>& row : table_rows(embedded::cuda_attributes().front().text)) {
    int value = 0;
    const auto attribute = static_cast<Attribute>(std::stoi(row.at(0)));
    if (Driver::get().device_attribute.call(&value, attribute, ordinal) != success) continue;
    const bool is_number = row.size() == 2;
    properties.push_back(
        {row.at(1), is_number ? std::to_string(value) : spell(row, static_cast<unsigned>(value)),
         is_number});
  }
  return properties;
}

std::string name_of(const DeviceInfo& info, Ordinal ordinal) {
  // The driver cuts a name to the space given, and does not say how much it needs.
  for (std::size_t space = 256;; space *= 2) {
    std::string name(space + 1, '\0');
    checked(info.id, Driver::get().device_name, name.data(), static_cast<int>(space), ordinal);
    name.resize(name.find('\0'));
    if (name.size() + 1 < space) return name;
  }
}

std::string uuid_of(Ordinal ordinal) {
  std::string bytes(uuid_bytes, '\0');
  auto* const get = Driver::get().device_uuid;
  return get != nullptr && get(bytes.data(), ordinal) == success ? uuid_text(bytes) : "";
}

Ordinal describe(FoundDevice& found) {
  DeviceInfo& info = found.info;
  Ordinal ordinal = 0;
  checked(info.id, Driver::get().device_get, &ordinal, static_cast<int>(found.index));
  const auto get = [&](Attribute which) {
    int value = 0;
    checked(info.id, Driver::get().device_attribute, &value, which, ordinal);
    return static_cast<unsigned>(value);
  };
  info.name = name_of(info, ordinal);
  info.pci_address =
      pci_text(get(Attribute::pci_domain), get(Attribute::pci_bus), get(Attribute::pci_device));
  info.uuid = uuid_of(ordinal);
  info.cuda_architecture = 10 * get(Attribute::capability_major) + get(Attribute::capability_minor);
  std::size_t bytes = 0;
  checked(info.id, Driver::get().device_memory, &bytes, ordinal);
  info.memory_bytes = info.max_buffer_bytes = bytes;
  info.local_memory_bytes = get(Attribute::max_shared_memory_per_block);
  info.compute_units = get(Attribute::multiprocessor_count);
  info.max_group_size = get(Attribute::max_threads_per_block);
  info.features = {.fp64 = true, .int64_atomics = true, .sub_groups = true};
  info.is_integrated = get(Attribute::integrated) != 0;
  found.has_watchdog = get(Attribute::kernel_timeout) != 0;
  return ordinal;
}

std::optional<Nvrtc> compiler_for(const FoundDevice& found) {
  return Nvrtc::find(static_cast<int>(found.version / 1000),
                     static_cast<int>(found.info.cuda_architecture));
}

Fault why_no_compiler(const FoundDevice& found) {
  constexpr std::string_view remedy =
      "; `kernwell doctor` says which to install, and OpenCL needs none";
  const auto newest = Nvrtc::find(Nvrtc::any_version, std::nullopt);
  if (!newest) return {Fault::Kind::no_compiler, fmt::format("no NVRTC was found{}", remedy)};
  const std::string problem =
      static_cast<unsigned>(newest->major()) > found.version / 1000
          ? fmt::format("is newer than the driver's {}", found.info.driver)
          : fmt::format("builds for sm_{} to sm_{}, and not for this GPU's sm_{}",
                        newest->architectures().front(), newest->architectures().back(),
                        found.info.cuda_architecture);
  return {Fault::Kind::unsuited_compiler,
          fmt::format("NVRTC {} {}{}", newest->version(), problem, remedy)};
}

void complete(FoundDevice& found, const ListingDetail& detail) {
  try {
    const Ordinal ordinal = describe(found);
    if (detail.properties) found.properties = attributes_of(ordinal);
    const auto nvrtc = compiler_for(found);
    if (nvrtc) found.compiler = "NVRTC " + nvrtc->version();
    if (!nvrtc) found.fault = why_no_compiler(found);
  } catch (const DeviceError& error) {
    found.fault = {Fault::Kind::failed, error.what(), error.code()};
  }
}

}  // namespace

void list_driver(DriverReport& report, const ListingDetail& detail) {
  const Driver& driver = Driver::get();
  int version = 0;
  int count = 0;
  checked("the CUDA driver", driver.version, &version);
  checked("the CUDA driver", driver.device_count, &count);
  FoundPlatform& platform = report.platforms.emplace_back();
  platform.name = "CUDA";
  platform.vendor = "NVIDIA";
  platform.version = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  if (detail.properties) {
    platform.properties = {{"CUDA_PLATFORM_NAME", platform.name},
                           {"CUDA_PLATFORM_VENDOR", platform.vendor},
                           {"CUDA_DRIVER_VERSION", platform.version}};
  }
  if (count == 0) platform.fault = {Fault::Kind::failed, "it has no device"};
  for (int i = 0; i < count; ++i) {
    FoundDevice& found = add_device(report, static_cast<unsigned>(i));
    found.version = static_cast<unsigned>(version);
    found.info.id = fmt::format("cuda:{}", i);
    found.info.type = DeviceType::gpu;
    found.info.driver = platform.version;
    complete(found, detail);
  }
}

std::shared_ptr<Context> open_device(const FoundDevice& device) {
  FoundDevice now = device;
  const Ordinal ordinal = describe(now);
  require_unchanged(device.info, now.info);
  const auto nvrtc = compiler_for(now);
  if (!nvrtc) throw DeviceError(why_no_compiler(now).message);
  return open_context(device.info, ordinal, static_cast<int>(now.info.cuda_architecture), *nvrtc);
}

BuildResult build(const FoundDevice& device, const BuildJob& job) {
  const auto nvrtc = compiler_for(device);
  if (!nvrtc) throw DeviceError(why_no_compiler(device).message);
  return nvrtc->build(job, static_cast<int>(device.info.cuda_architecture));
}

}  // namespace kernwell::detail::cuda
