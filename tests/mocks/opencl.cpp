// An OpenCL driver whose devices are PoCL's under other descriptions, and that misbehaves on
// request. Each copy of this library reads "key=value" lines from its own path + ".conf". A value
// may have one entry for each device, separated by commas.
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <string>

#include "base/text.hpp"

namespace {

using kernwell::detail::contains;
using kernwell::detail::split;

struct MockDevice {
  const cl_icd_dispatch* dispatch;
  cl_device_id real;
  std::size_t index;
};

struct Driver {
  Driver();

  const cl_icd_dispatch* platform = &dispatch;  // Its address is the platform's handle.
  cl_icd_dispatch dispatch{};
  const cl_icd_dispatch* real = nullptr;
  cl_device_id real_device = nullptr;
  std::map<std::string, std::string> settings;
  std::deque<MockDevice> devices;
};

Driver& driver() {
  static Driver only;
  return only;
}

std::string setting(const std::string& key, std::size_t device = 0) {
  const auto values = split(driver().settings[key], ",");
  return values.empty() ? "" : values[std::min(device, values.size() - 1)];
}

MockDevice& mock(cl_device_id id) { return *reinterpret_cast<MockDevice*>(id); }

cl_device_id wrap(cl_device_id real, std::size_t index) {
  return reinterpret_cast<cl_device_id>(
      &driver().devices.emplace_back(MockDevice{&driver().dispatch, real, index}));
}

// A stage is "listing", "building", "source", or the name of a kernel that is launched.
void misbehave_at(const std::string& stage) {
  if (setting("crash") == stage) {
    std::signal(SIGSEGV, SIG_DFL);  // LLVM's handler would let it pass.
    std::raise(SIGSEGV);
  }
  while (setting("hang") == stage) pause();
  const std::string seconds = setting("seconds");
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::seconds(seconds.empty() ? 600 : std::stoi(seconds));
  while (setting("spin") == stage && std::chrono::steady_clock::now() < end) {
  }
}

cl_int give(std::string_view bytes, std::size_t room, void* out, std::size_t* size) {
  if (out != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
  if (out != nullptr) bytes.copy(static_cast<char*>(out), bytes.size());
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Empty for PoCL's own answer.
std::string answer(cl_device_info property, std::size_t index) {
  const auto get = [&](const char* key) { return setting(key, index); };
  const auto text = [](const std::string& value) { return value.empty() ? value : value + '\0'; };
  switch (property) {
    case CL_DEVICE_NAME: return text(get("name"));
    case CL_DEVICE_VERSION: return text(get("version"));
    case CL_DEVICE_TYPE:
      return get("type") == "cpu" ? "" : bytes_of(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return bytes_of<cl_bool>(get("type") == "integrated" ? 1 : 0);
    case CL_DEVICE_TOPOLOGY_AMD:  // PCI Express, 17 unused bytes, bus, device and function.
      if (get("amd_bus").empty()) return "";
      return (bytes_of<cl_uint>(1) + std::string(20, '\0'))
          .replace(21, 1, 1, static_cast<char>(std::stoi(get("amd_bus"))));
    case CL_DEVICE_COMPILER_AVAILABLE: return bytes_of<cl_bool>(get("compiler") == "none" ? 0 : 1);
    case CL_DEVICE_EXTENSIONS: return text(get("extensions"));
    case CL_DEVICE_UUID_KHR: return get("uuid");
    case CL_DEVICE_BOARD_NAME_AMD: return text(get("board"));
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return get("max_buffer").empty() ? "" : bytes_of<cl_ulong>(std::stoull(get("max_buffer")));
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return get("bus").empty() ? ""
                                : bytes_of(cl_device_pci_bus_info_khr{
                                      0, static_cast<cl_uint>(std::stoul(get("bus"))), 0, 0});
    default: return "";
  }
}

cl_int get_device_info(cl_device_id id, cl_device_info property, std::size_t room, void* out,
                       std::size_t* size) {
  const MockDevice& device = mock(id);
  if (setting("query", device.index) == "fails" && property == CL_DEVICE_GLOBAL_MEM_SIZE)
    return CL_OUT_OF_HOST_MEMORY;
  const std::string own = answer(property, device.index);
  return own.empty() ? driver().real->clGetDeviceInfo(device.real, property, room, out, size)
                     : give(own, room, out, size);
}

cl_int get_device_ids(cl_platform_id, cl_device_type, cl_uint room, cl_device_id* ids,
                      cl_uint* count) {
  misbehave_at("listing");
  const auto present =
      static_cast<cl_uint>(std::stoul(setting("devices").empty() ? "1" : setting("devices")));
  const bool is_enabled = setting("enabled_by").empty() ||
                          setting("enabled_by") == kernwell::detail::environment("RUSTICL_ENABLE");
  if (present == 0 || !is_enabled) return CL_DEVICE_NOT_FOUND;  // And the count stays unwritten.
  for (cl_uint i = 0; i < std::min(room, present); ++i) ids[i] = wrap(driver().real_device, i);
  if (count != nullptr) *count = present;
  return CL_SUCCESS;
}

cl_int create_sub_devices(cl_device_id id, const cl_device_partition_property* how, cl_uint room,
                          cl_device_id* ids, cl_uint* count) {
  if (!setting("partition_status").empty()) return std::stoi(setting("partition_status"));
  cl_uint needed = 0;
  const cl_int status = driver().real->clCreateSubDevices(mock(id).real, how, 0, nullptr, &needed);
  if (count != nullptr) *count = needed;
  if (status != CL_SUCCESS || ids == nullptr) return status;
  if (room != needed) return CL_INVALID_VALUE;
  driver().real->clCreateSubDevices(mock(id).real, how, room, ids, nullptr);
  for (cl_uint i = 0; i < room; ++i) ids[i] = wrap(ids[i], mock(id).index);
  return CL_SUCCESS;
}

cl_program create_program(cl_context context, cl_uint count, const char** texts,
                          const std::size_t* lengths, cl_int* status) {
  // A stage of its own for the sources that have this text. Their builds are counted in a file.
  if (!setting("source").empty() && contains(texts[0], setting("source"))) {
    std::ofstream("builds", std::ios::app) << getpid() << '\n';
    misbehave_at("source");
  }
  const char* broken = "#error this device lacks that feature";
  const bool hides_features = !setting("extensions").empty();
  for (const char* feature : {"cl_khr_fp64", "int64_base_atomics", "atom_add", "sub_group"}) {
    if (hides_features && contains(texts[0], feature)) texts = &broken;
  }
  // Plays a compiler that takes a liberty.
  std::string changed = texts[0];
  const char* changed_text = nullptr;
  if (const auto place = changed.find(setting("replaces"));
      place != 0 && place != std::string::npos) {
    changed_text = changed.replace(place, setting("replaces").size(), setting("with")).c_str();
    texts = &changed_text;
  }
  return driver().real->clCreateProgramWithSource(context, count, texts, lengths, status);
}

cl_int build_program(cl_program program, cl_uint, const cl_device_id* id, const char* options,
                     void (*)(cl_program, void*), void*) {
  misbehave_at("building");
  if (setting("compiler") == "broken") return CL_BUILD_PROGRAM_FAILURE;
  if (!setting("denied").empty() && contains(options, setting("denied")))
    return std::stoi(setting("denial"));
  return driver().real->clBuildProgram(program, 1, &mock(*id).real, options, nullptr, nullptr);
}

// It has no binaries, which PoCL takes very long to make.
cl_int get_program_info(cl_program program, cl_program_info property, std::size_t room, void* value,
                        std::size_t* size) {
  if (property == CL_PROGRAM_BINARY_SIZES) return give(bytes_of(std::size_t{0}), room, value, size);
  if (property == CL_PROGRAM_BINARIES) return CL_SUCCESS;
  return driver().real->clGetProgramInfo(program, property, room, value, size);
}

// These only swap a mock's device for PoCL's.
void forward_the_rest(cl_icd_dispatch& table) {
  table.clReleaseDevice = [](cl_device_id id) {
    return driver().real->clReleaseDevice(mock(id).real);
  };
  table.clCreateContext = [](const cl_context_properties*, cl_uint, const cl_device_id* id,
                             auto notify, void* data, cl_int* status) {
    return driver().real->clCreateContext(nullptr, 1, &mock(*id).real, notify, data, status);
  };
  table.clCreateCommandQueue = [](cl_context context, cl_device_id id, auto... rest) {
    return driver().real->clCreateCommandQueue(context, mock(id).real, rest...);
  };
  table.clGetKernelWorkGroupInfo = [](cl_kernel kernel, cl_device_id id, auto... rest) {
    return driver().real->clGetKernelWorkGroupInfo(kernel, mock(id).real, rest...);
  };
  table.clGetProgramBuildInfo = [](cl_program program, cl_device_id id,
                                   cl_program_build_info property, auto... rest) {
    if (setting("compiler") == "broken") return give(std::string(1, '\0'), rest...);
    return driver().real->clGetProgramBuildInfo(program, mock(id).real, property, rest...);
  };
}

// As NVIDIA's driver does.
template <auto release>
void crash_in_a_forked_child(cl_icd_dispatch& table) {
  static const pid_t owner = getpid();
  table.*release = [](auto* object) {
    if (getpid() != owner) std::raise(SIGSEGV);
    return (driver().real->*release)(object);
  };
}

Driver::Driver() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&driver), &self);
  std::ifstream file(std::string(self.dli_fname) + ".conf");
  for (std::string key, value; getline(file, key, '=') && getline(file, value);)
    settings[key] = value;

  auto* look_up = reinterpret_cast<void* (*)(const char*)>(
      dlsym(dlopen("libpocl.so.2", RTLD_LAZY), "clGetExtensionFunctionAddress"));
  cl_platform_id pocl = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(look_up("clIcdGetPlatformIDsKHR"))(1, &pocl, nullptr);
  real = *reinterpret_cast<const cl_icd_dispatch**>(pocl);
  real->clGetDeviceIDs(pocl, CL_DEVICE_TYPE_ALL, 1, &real_device, nullptr);

  dispatch = *real;
  dispatch.clGetPlatformInfo = [](cl_platform_id, cl_platform_info, auto... rest) {
    return give((setting("platform").empty() ? "Mock" : setting("platform")) + '\0', rest...);
  };
  dispatch.clGetDeviceIDs = get_device_ids;
  dispatch.clGetDeviceInfo = get_device_info;
  dispatch.clCreateSubDevices = create_sub_devices;
  dispatch.clCreateProgramWithSource = create_program;
  dispatch.clBuildProgram = build_program;
  dispatch.clGetProgramInfo = get_program_info;
  dispatch.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, auto... rest) {
    std::string name(100, '\0');
    driver().real->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(),
                                   nullptr);
    misbehave_at(name.substr(0, name.find('\0')));
    return driver().real->clEnqueueNDRangeKernel(queue, kernel, rest...);
  };
  forward_the_rest(dispatch);
  crash_in_a_forked_child<&cl_icd_dispatch::clReleaseCommandQueue>(dispatch);
  crash_in_a_forked_child<&cl_icd_dispatch::clReleaseContext>(dispatch);
  crash_in_a_forked_child<&cl_icd_dispatch::clReleaseEvent>(dispatch);
  crash_in_a_forked_child<&cl_icd_dispatch::clReleaseKernel>(dispatch);
  crash_in_a_forked_child<&cl_icd_dispatch::clReleaseMemObject>(dispatch);
  crash_in_a_forked_child<&cl_icd_dispatch::clReleaseProgram>(dispatch);
}

cl_int get_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  if (!setting("rival").empty() &&
      dlopen(setting("rival").c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
    std::fputs("LLVM ERROR: inconsistency in registered CommandLine options\n", stderr);
    std::abort();
  }
  if (room != 0) *ids = reinterpret_cast<cl_platform_id>(&driver().platform);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* func_name) {
  return std::strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0
             ? reinterpret_cast<void*>(get_platform_ids)
             : nullptr;
}
