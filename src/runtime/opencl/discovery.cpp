#include <fmt/core.h>

#include <algorithm>

#include "runtime/opencl/context.hpp"
#include "runtime/shared_library.hpp"
#include "runtime/text.hpp"

namespace kernwell::detail {
namespace opencl {
namespace {

// Containers get this library from NVIDIA's toolkit, but no .icd file for it.
constexpr const char* nvidia_library = "libnvidia-opencl.so.1";

class Properties {
 public:
  Properties(const NativeDevice& device, std::string library)
      : api_(api(device.platform)), id_(device.id), library_(std::move(library)) {}

  // Unset if the driver does not know the property.
  template <class T>
  [[nodiscard]] std::optional<T> find(cl_device_info property) const {
    T value{};
    const cl_int status = api_.clGetDeviceInfo(id_, property, sizeof value, &value, nullptr);
    return status == CL_SUCCESS ? std::optional(value) : std::nullopt;
  }

  template <class T>
  [[nodiscard]] T get(cl_device_info property) const {
    T value{};
    check(api_.clGetDeviceInfo(id_, property, sizeof value, &value, nullptr), "clGetDeviceInfo",
          library_);
    return value;
  }

  [[nodiscard]] std::string text(cl_device_info property) const {
    return std::string(trimmed(
        query_text([&](auto... tail) { return api_.clGetDeviceInfo(id_, property, tail...); },
                   "clGetDeviceInfo", library_)));
  }

 private:
  const cl_icd_dispatch& api_;
  cl_device_id id_;
  std::string library_;
};

DeviceType type_of(const Properties& device, const std::string& name) {
  if (contains(name, "Oclgrind")) return DeviceType::simulator;  // It claims to be every type.
  const auto type = device.get<cl_device_type>(CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::accelerator;
}

std::string pci_address_of(const Properties& device, const std::string& extensions) {
  if (!contains(extensions, "cl_khr_pci_bus_info")) return "";
  const auto bus = device.find<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR);
  return bus ? fmt::format("{:04x}:{:02x}:{:02x}", bus->pci_domain, bus->pci_bus, bus->pci_device)
             : "";
}

// The version text is "OpenCL <major>.<minor> <anything>".
bool is_at_least_1_2(const std::string& version) {
  const std::vector<std::string> words = split(version, " .");
  if (words.size() < 3) return false;
  return std::pair(parse_unsigned(words[1]), parse_unsigned(words[2])) >=
         std::pair(std::optional<std::uint64_t>(1), std::optional<std::uint64_t>(2));
}

void require_usable(const Properties& device, const std::string& version) {
  if (!is_at_least_1_2(version)) {
    throw DeviceError("it offers '" + version + "', and 1.2 is needed; update the driver");
  }
  if (device.get<cl_bool>(CL_DEVICE_AVAILABLE) == CL_FALSE) {
    throw DeviceError("its driver marks it as unavailable");
  }
  if (device.get<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    throw DeviceError("its driver has no compiler; install the full driver");
  }
  if (device.get<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) {
    throw DeviceError("it is big-endian");
  }
}

void describe(DeviceInfo& info, NativeDevice& native, const Properties& device) {
  info.name = device.text(CL_DEVICE_NAME);
  info.type = type_of(device, info.name);
  const std::string version = device.text(CL_DEVICE_VERSION);
  const std::string extensions = device.text(CL_DEVICE_EXTENSIONS);
  info.driver = version + ", " + device.text(CL_DRIVER_VERSION);
  info.pci_address = pci_address_of(device, extensions);
  info.memory_bytes = device.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory_bytes = device.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info.compute_units = device.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  info.max_group_size =
      static_cast<unsigned>(device.get<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
  info.fp64 = contains(extensions, "cl_khr_fp64");
  native.rounds_divide_and_sqrt = (device.get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
                                   CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  // Other drivers for NVIDIA's GPUs answer its queries too, but take no inline PTX.
  if (contains(extensions, "cl_nv_compiler_options")) {
    native.nvidia_capability = 10 * device.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                               device.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  require_usable(device, version);
}

struct Listed {
  DeviceInfo info;
  NativeDevice native;
};

void list_platform(cl_platform_id platform, const std::string& library, std::vector<Listed>& all) {
  const auto get_ids = api(platform).clGetDeviceIDs;
  cl_uint count = 0;
  check(get_ids(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), "clGetDeviceIDs", library);
  std::vector<cl_device_id> ids(count);
  check(get_ids(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "clGetDeviceIDs",
        library);
  for (cl_device_id id : ids) {
    Listed& device = all.emplace_back(Listed{{}, {.platform = platform, .id = id}});
    device.info.backend = Backend::opencl;
    device.info.type = DeviceType::accelerator;
    try {
      describe(device.info, device.native, Properties(device.native, library));
    } catch (const DeviceError& error) {
      device.info.usable = false;
      device.info.reason = error.what();
    }
  }
}

std::vector<cl_platform_id> platforms_of(const SharedLibrary& library, const std::string& name) {
  constexpr const char* entry = "clIcdGetPlatformIDsKHR";
  auto* get_ids = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(
      library.require<void*(const char*)>("clGetExtensionFunctionAddress")(entry));
  if (get_ids == nullptr) throw DeviceError(name + " is not an installable OpenCL driver");
  cl_uint count = 0;
  check(get_ids(0, nullptr, &count), entry, name);
  std::vector<cl_platform_id> platforms(count);
  check(get_ids(count, platforms.data(), nullptr), entry, name);
  return platforms;
}

std::vector<Listed> list_all(std::vector<std::string>& notes) {
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const DeviceError& error) {
      notes.push_back(fmt::format("OpenCL: {}", error.what()));
    }
  };
  std::vector<std::string> names = registered_libraries();
  if (dlopen(nvidia_library, RTLD_NOW | RTLD_LOCAL) != nullptr) names.emplace_back(nvidia_library);
  if (names.empty()) notes.emplace_back("OpenCL: no driver is installed");

  std::vector<Listed> all;
  std::vector<SharedLibrary> seen;
  for (const std::string& name : names) {
    attempt([&] {
      const SharedLibrary library(name);
      if (std::ranges::find(seen, library) != seen.end()) return;
      seen.push_back(library);
      for (cl_platform_id platform : platforms_of(library, name)) {
        attempt([&] { list_platform(platform, name, all); });
      }
    });
  }
  return all;
}

Discovery discover() {
  Discovery discovery;
  std::vector<Listed> all = list_all(discovery.notes);
  std::ranges::stable_sort(all, {}, [](const Listed& device) { return device.info.type; });
  for (Listed& device : all) {
    device.info.id = fmt::format("opencl:{}", discovery.devices.size());
    discovery.devices.push_back(
        {device.info, [device] { return open_context(device.info, device.native); }});
  }
  return discovery;
}

}  // namespace
}  // namespace opencl

const Discovery& opencl_devices() {
  static const Discovery discovery = opencl::discover();
  return discovery;
}

}  // namespace kernwell::detail
