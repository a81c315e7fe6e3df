// A CUDA driver and an NVRTC whose GPUs compute nothing but the self-test, and fail as the MOCK_
// variables say. After a launch of $MOCK_FAULTY_KERNEL every call fails from the next wait on, as
// with a real fault; before that, $MOCK_SLOW_LAUNCHES of its launches work, and take 0.3 s each.
// Calls that order or move data are listed in the file $MOCK_TRACE, and builds in $MOCK_BUILDS.
// Unused trailing parameters are left undeclared.
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

namespace {

constexpr std::size_t total_bytes = std::size_t{1} << 30;
std::string setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

int number(const char* name, const char* fallback) { return std::stoi(setting(name, fallback)); }

struct Gpu {
  // The addresses of these are handles.
  char faulty_kernel = 0;
  char self_test = 0;
  char any_object = 0;
  bool has_started = false;
  bool fault_is_pending = false;
  int good_launches = 0;
  int status = 0;
};

Gpu& gpu() {
  static Gpu only;
  return only;
}

template <class T>
int give(T* out, T value) {
  *out = value;
  return gpu().status;
}

int create(void** handle) { return give<void*>(handle, &gpu().any_object); }

int trace(const char* call, const void* stream) {
  const std::string name = stream == &gpu().any_object
                               ? "own"
                               : std::to_string(reinterpret_cast<std::uintptr_t>(stream));
  std::ofstream(setting("MOCK_TRACE"), std::ios::app) << call << ' ' << name << '\n';
  return gpu().status;
}

int synchronise() {
  if (gpu().fault_is_pending) gpu().status = number("MOCK_FAULT", "700");
  return gpu().status;
}

}  // namespace

// NOLINTBEGIN(*-identifier-naming): NVIDIA's names.
extern "C" {

int cuInit() {
  if (!std::exchange(gpu().has_started, true))
    std::ofstream(setting("MOCK_STARTS"), std::ios::app) << '.';
  if (setting("MOCK_START") == "crash") std::raise(SIGSEGV);
  while (setting("MOCK_START") == "hang") pause();
  return setting("CUDA_VISIBLE_DEVICES", "all").empty() ? 100 : number("MOCK_START", "0");
}
int cuDriverGetVersion(int* version) { return give(version, number("MOCK_VERSION", "12040")); }
int cuDeviceGetCount(int* count) { return give(count, number("MOCK_GPUS", "1")); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* name, int room) {
  std::strncpy(name, "Mock GPU", static_cast<std::size_t>(room));
  return 0;
}
int cuDeviceTotalMem_v2(std::size_t* bytes) { return give(bytes, total_bytes); }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  switch (attribute) {
    case 1: return give(value, 1024);    // Threads in a block.
    case 8: return give(value, 49'152);  // Shared memory.
    case 17: return give(value, number("MOCK_WATCHDOG", "0"));
    case 18: return give<int>(value, device == number("MOCK_INTEGRATED", "-1") ? 1 : 0);
    case 33: return give(value, 1 + device);  // PCI bus.
    case 75: return give(value, number("MOCK_ARCHITECTURE", "86") / 10);
    case 76: return give(value, number("MOCK_ARCHITECTURE", "86") % 10);
    default: return give(value, 0);
  }
}

int cuDevicePrimaryCtxRetain(void** context) { return create(context); }
int cuDevicePrimaryCtxRelease_v2() { return gpu().status; }
int cuCtxPushCurrent_v2() { return 0; }
int cuCtxPopCurrent_v2() { return 0; }

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  const char* chosen = std::getenv("MOCK_FREE_BYTES");
  *free = chosen != nullptr ? std::stoull(chosen) : total_bytes;
  return give(total, total_bytes);
}
int cuMemAlloc_v2(void** memory, std::size_t bytes) {
  return gpu().status != 0 ? gpu().status : give(memory, std::calloc(bytes, 1));
}
int cuMemFree_v2(void* memory) {
  std::free(memory);
  return gpu().status;
}
int cuMemHostAlloc(void** memory, std::size_t bytes) { return cuMemAlloc_v2(memory, bytes); }
int cuMemFreeHost(void* memory) { return cuMemFree_v2(memory); }
int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) {
  std::memcpy(to, from, bytes);
  return trace("copy", stream);
}
int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) {
  return cuMemcpyHtoDAsync_v2(to, from, bytes, stream);
}
int cuMemsetD8Async(void* memory, unsigned char value, std::size_t bytes) {
  std::memset(memory, value, bytes);
  return gpu().status;
}

int cuModuleLoadData(void** module) { return create(module); }
int cuModuleUnload() { return gpu().status; }
int cuModuleGetFunction(void** kernel, void* /*module*/, const char* name) {
  if (name == setting("MOCK_FAULTY_KERNEL")) return give<void*>(kernel, &gpu().faulty_kernel);
  return std::string_view(name) == "self_test" ? give<void*>(kernel, &gpu().self_test)
                                               : create(kernel);
}
int cuLaunchKernel(const void* kernel, unsigned groups, unsigned, unsigned, unsigned group_size,
                   unsigned, unsigned, unsigned, void* stream, std::uint32_t*** arguments) {
  trace("launch", stream);
  if (kernel == &gpu().faulty_kernel) {
    if (gpu().good_launches++ < number("MOCK_SLOW_LAUNCHES", "0"))
      usleep(300'000);
    else
      gpu().fault_is_pending = true;
  }
  if (kernel != &gpu().self_test || setting("MOCK_SELF_TEST") == "wrong") return gpu().status;
  for (unsigned i = 0; i < groups * group_size; ++i) {
    const std::uint64_t value = (*arguments[1])[i];
    **arguments[0] += static_cast<std::uint32_t>(value * value >> 20);
  }
  return gpu().status;
}

int cuStreamCreate(void** stream) {
  const int status = number("MOCK_STREAM_STATUS", "0");
  return status != 0 ? status : create(stream);
}
int cuStreamDestroy_v2(void* stream) { return trace("destroy", stream); }
int cuStreamSynchronize(void* stream) {
  trace("finish", stream);
  return synchronise();
}
int cuStreamWaitEvent(void* stream) { return trace("wait", stream); }
int cuEventCreate(void** event) { return create(event); }
int cuEventDestroy_v2() { return gpu().status; }
int cuEventRecord(void* /*event*/, void* stream) { return trace("record", stream); }
int cuEventSynchronize() { return synchronise(); }
int cuEventElapsedTime(float* milliseconds) { return give(milliseconds, 1.0F); }

const char* nvrtcGetErrorString() { return "NVRTC_ERROR"; }
int nvrtcVersion(int* major, int* minor) { return give(major, 12) + give(minor, 4); }
// As NVRTC 11.7 does, it knows a Jetson's sm_87, and not the sm_89 of an RTX 40.
int nvrtcGetNumSupportedArchs(int* count) { return give(count, 3); }
int nvrtcGetSupportedArchs(int* known) {
  return give(known, 80) + give(known + 1, 86) + give(known + 2, 87);
}
int nvrtcCreateProgram(void** program) { return create(program); }
int nvrtcDestroyProgram() { return 0; }
int nvrtcCompileProgram(void* /*program*/, int /*count*/, const char** options) {
  std::ofstream(setting("MOCK_BUILDS"), std::ios::app) << options[0] << '\n';
  return 0;
}
int nvrtcGetProgramLogSize(void* /*program*/, std::size_t* size) {
  return give(size, sizeof(char));
}
int nvrtcGetProgramLog() { return 0; }
int nvrtcGetCUBINSize(void* /*program*/, std::size_t* size) { return give(size, sizeof(char)); }
int nvrtcGetCUBIN() { return 0; }
int nvrtcGetPTXSize(void* /*program*/, std::size_t* size) { return give(size, sizeof(char)); }
int nvrtcGetPTX() { return 0; }
}
// NOLINTEND(*-identifier-naming)
