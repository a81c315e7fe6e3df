// A CUDA driver and an NVRTC with one GPU that computes nothing, and fails on request:
// $MOCK_FREE_BYTES is the memory that it has left, and a launch of $MOCK_FAULTY_KERNEL makes every
// call fail from the next wait on, as a real fault does. Unused parameters are left undeclared.
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace {

constexpr std::size_t total_bytes = std::size_t{1} << 30;
constexpr int illegal_address = 700;

struct Gpu {
  char faulty_kernel = 0;  // Its address is that kernel's handle.
  char any_object = 0;
  bool fault_is_pending = false;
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

int wait() {
  if (gpu().fault_is_pending) gpu().status = illegal_address;
  return gpu().status;
}

}  // namespace

// NOLINTBEGIN(*-identifier-naming): NVIDIA's names.
extern "C" {

int cuInit() { return 0; }
int cuGetErrorName(int /*result*/, const char** name) {
  *name = "CUDA_ERROR_ILLEGAL_ADDRESS";
  return 0;
}
int cuDriverGetVersion(int* version) { return give(version, 12'040); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device) { return give(device, 0); }
int cuDeviceGetName(char* name, int room) {
  std::strncpy(name, "Mock GPU", static_cast<std::size_t>(room));
  return 0;
}
int cuDeviceTotalMem_v2(std::size_t* bytes) { return give(bytes, total_bytes); }
int cuDeviceGetAttribute(int* value, int attribute) {
  switch (attribute) {
    case 1: return give(value, 1024);    // Threads in a block.
    case 8: return give(value, 49'152);  // Shared memory.
    default: return give(value, 8);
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
int cuMemAlloc_v2(void** memory) { return create(memory); }
int cuMemFree_v2() { return gpu().status; }
int cuMemHostAlloc(std::byte** memory, std::size_t bytes) {
  return give(memory, new std::byte[bytes]);
}
int cuMemFreeHost(const std::byte* memory) {
  delete[] memory;
  return gpu().status;
}
int cuMemcpyHtoDAsync_v2() { return gpu().status; }
int cuMemcpyDtoHAsync_v2(void* to, void* /*from*/, std::size_t bytes) {
  std::memset(to, 0, bytes);
  return gpu().status;
}
int cuMemsetD8Async() { return gpu().status; }

int cuModuleLoadData(void** module) { return create(module); }
int cuModuleUnload() { return gpu().status; }
int cuModuleGetFunction(void** kernel, void* /*module*/, const char* name) {
  const char* faulty = std::getenv("MOCK_FAULTY_KERNEL");
  if (faulty == nullptr || std::string_view(name) != faulty) return create(kernel);
  return give<void*>(kernel, &gpu().faulty_kernel);
}
int cuLaunchKernel(const void* kernel) {
  if (kernel == &gpu().faulty_kernel) gpu().fault_is_pending = true;
  return gpu().status;
}

int cuStreamCreate(void** stream) { return create(stream); }
int cuStreamDestroy_v2() { return gpu().status; }
int cuStreamSynchronize() { return wait(); }
int cuStreamWaitEvent() { return gpu().status; }
int cuEventCreate(void** event) { return create(event); }
int cuEventDestroy_v2() { return gpu().status; }
int cuEventRecord() { return gpu().status; }
int cuEventSynchronize() { return wait(); }
int cuEventElapsedTime(float* milliseconds) { return give(milliseconds, 1.0F); }

const char* nvrtcGetErrorString() { return "NVRTC_ERROR"; }
int nvrtcVersion(int* major, int* minor) { return give(major, 12) + give(minor, 4); }
int nvrtcGetNumSupportedArchs(int* count) { return give(count, 1); }
int nvrtcGetSupportedArchs(int* architectures) { return give(architectures, 80); }
int nvrtcCreateProgram(void** program) { return create(program); }
int nvrtcDestroyProgram() { return 0; }
int nvrtcCompileProgram() { return 0; }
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
