#include <fmt/format.h>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "runtime/backends.hpp"
#include "runtime/opencl/api.hpp"
#include "runtime/opencl/properties.hpp"
#include "runtime/opencl/sub_devices.hpp"

namespace kernwell::detail::opencl {
namespace {

// The two-call idiom for a list of handles. A driver with none may fail, and leave the count alone.
template <class Handle, class Query>
std::vector<Handle> query_handles(const Query& query, cl_int none, const char* call,
                                  const std::string& library) {
  cl_uint count = 0;
  const cl_int status = query(count, nullptr, &count);
  if (status == none) return {};
  check(status, call, library);
  std::vector<Handle> handles(count);
  if (count != 0) check(query(count, handles.data(), nullptr), call, library);
  std::erase(handles, nullptr);
  return handles;
}

std::vector<cl_platform_id> platforms_in(const std::string& name) {
  constexpr const char* entry = "clIcdGetPlatformIDsKHR";
  using GetPlatforms = cl_int(cl_uint, cl_platform_id*, cl_uint*);
  const SharedLibrary library(name);
  auto* const look_up = library.find<void*(const char*)>("clGetExtensionFunctionAddress");
  auto* get = look_up != nullptr ? reinterpret_cast<GetPlatforms*>(look_up(entry)) : nullptr;
  if (get == nullptr) get = library.find<GetPlatforms>(entry);
  if (get == nullptr)
    throw DeviceError(fmt::format("it is not an OpenCL driver, since it has no {}", entry));
  return query_handles<cl_platform_id>(get, CL_PLATFORM_NOT_FOUND_KHR, entry, name);
}

std::vector<cl_device_id> devices_of(cl_platform_id platform, const std::string& library) {
  return query_handles<cl_device_id>(
      [&](auto... tail) {
        return api(platform).clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, tail...);
      },
      CL_DEVICE_NOT_FOUND, "clGetDeviceIDs", library);
}

DeviceType type_of(cl_device_type type, const std::string& name) {
  if (contains(name, "Oclgrind")) return DeviceType::simulator;  // It claims to be every type.
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::accelerator;
}

// The text is "OpenCL <major>.<minor> <anything>".
unsigned version_in(const std::string& text) {
  const std::vector<std::string> words = split(text, " .");
  if (words.size() < 3 || words[0] != "OpenCL") return 0;
  const auto major = parse_unsigned(words[1]);
  const auto minor = parse_unsigned(words[2]);
  return major && minor && *major < 100 && *minor < 100
             ? static_cast<unsigned>(*major * 1000 + *minor * 10)
             : 0;
}

void describe(FoundDevice& found, const NativeDevice& device) {
  const std::string& where = found.library;
  const auto text = [&](cl_device_info property) {
    return std::string(trimmed(query_text(device.query(property), "clGetDeviceInfo", where)));
  };
  const auto number = [&](cl_device_info property) { return device.get<cl_uint>(property, where); };
  const auto bytes = [&](cl_device_info property) { return device.get<cl_ulong>(property, where); };
  DeviceInfo& info = found.info;
  info.name = text(CL_DEVICE_NAME);
  info.type = type_of(device.get<cl_device_type>(CL_DEVICE_TYPE, where), info.name);
  found.version = version_in(text(CL_DEVICE_VERSION));
  info.driver = text(CL_DEVICE_VERSION) + ", " + text(CL_DRIVER_VERSION);
  info.memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE);
  info.compute_units = number(CL_DEVICE_MAX_COMPUTE_UNITS);
  info.max_group_size =
      static_cast<unsigned>(device.get<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, where));
  if (info.max_group_size == 0) throw DeviceError("its driver allows no work-item in a group");
  info.is_integrated = info.type == DeviceType::gpu && shares_host_memory(device);
  found.available = number(CL_DEVICE_AVAILABLE) != 0;
  found.little_endian = number(CL_DEVICE_ENDIAN_LITTLE) != 0;
  found.compiler = number(CL_DEVICE_COMPILER_AVAILABLE) != 0 ? "the driver's" : "";

  const std::string extensions = text(CL_DEVICE_EXTENSIONS);
  const auto has = [&](const char* extension) { return contains(extensions, extension); };
  info.pci_address = pci_address_of(device, extensions);
  info.uuid = uuid_of(device, extensions);
  info.features = {.fp64 = has("cl_khr_fp64"),
                   .int64_atomics = has("cl_khr_int64_base_atomics"),
                   .sub_groups = has("cl_khr_subgroups") || has("cl_intel_subgroups")};
  // Other drivers for NVIDIA's GPUs also answer the NV queries, but accept no inline PTX.
  if (!has("cl_nv_compiler_options")) return;
  info.cuda_architecture = 10 * number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                           number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  found.has_watchdog = number(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0;
}

void complete(FoundDevice& found, const NativeDevice& device, const ListingDetail& detail) {
  found.info.id = "the device";
  found.info.type = DeviceType::accelerator;
  try {
    describe(found, device);
  } catch (const DeviceError& error) {
    found.fault = {Fault::Kind::failed, error.what(), error.code()};
  }
  if (detail.properties) found.properties = properties_of(device);
  if (detail.partitions.empty() || found.fault) return;
  try {
    for (const SubDevice& part : split_device(found.info, device, detail.partitions.front())) {
      found.sub_device_units.push_back(part.compute_units);
    }
  } catch (const Error& error) {
    found.partition_error = error.what();
  }
}

void list_platform(DriverReport& report, cl_platform_id id, const ListingDetail& detail) {
  FoundPlatform& platform = report.platforms.emplace_back();
  const auto text = [&](cl_platform_info property) -> std::string {
    try {
      return query_text(
          [&](auto... tail) { return api(id).clGetPlatformInfo(id, property, tail...); }, "", "");
    } catch (const DeviceError&) {
      return "unknown";  // Its devices may work all the same.
    }
  };
  platform.name = text(CL_PLATFORM_NAME);
  platform.vendor = text(CL_PLATFORM_VENDOR);
  platform.version = text(CL_PLATFORM_VERSION);
  if (detail.properties) platform.properties = properties_of(id);
  try {
    const std::vector<cl_device_id> ids = devices_of(id, report.source.library);
    if (ids.empty() && platform.name == "rusticl") {
      platform.fault = {Fault::Kind::not_enabled,
                        "it lists only the devices that RUSTICL_ENABLE names", CL_DEVICE_NOT_FOUND};
    } else if (ids.empty()) {
      platform.fault = {Fault::Kind::failed, "it has no device", CL_DEVICE_NOT_FOUND};
    }
    for (unsigned i = 0; i < ids.size(); ++i) complete(add_device(report, i), {id, ids[i]}, detail);
  } catch (const DeviceError& error) {
    platform.fault = {Fault::Kind::failed, error.what(), error.code()};
  }
}

}  // namespace

void list_driver(DriverReport& report, const ListingDetail& detail) {
  const std::vector<cl_platform_id> platforms = platforms_in(report.source.library);
  if (platforms.empty()) throw DeviceError("it has no platform", CL_PLATFORM_NOT_FOUND_KHR);
  for (cl_platform_id platform : platforms) list_platform(report, platform, detail);
}

std::shared_ptr<Context> open_device(const FoundDevice& device) {
  const std::vector<cl_platform_id> platforms = platforms_in(device.library);
  NativeDevice native;
  FoundDevice now;
  now.library = device.library;
  if (device.platform_index < platforms.size()) {
    native.platform = platforms[device.platform_index];
    const std::vector<cl_device_id> ids = devices_of(native.platform, device.library);
    if (device.index < ids.size()) native.id = ids[device.index];
  }
  if (native.id != nullptr) describe(now, native);
  require_unchanged(device.info, now.info);
  return open_context(device.info, native);
}

}  // namespace kernwell::detail::opencl
