#pragma once

#include <cstddef>
#include <string>

#include "base/shared_library.hpp"
#include "runtime/context.hpp"

namespace kernwell::detail::cuda {

struct NativeContext;
using Result = int;
using Ordinal = int;

constexpr Result success = 0;
constexpr Result invalid_value = 1;
constexpr Result no_memory = 2;
constexpr Result launch_out_of_resources = 701;

enum class Attribute : int {
  max_threads_per_block = 1,
  max_shared_memory_per_block = 8,
  multiprocessor_count = 16,
  kernel_timeout = 17,
  integrated = 18,
  pci_bus = 33,
  pci_device = 34,
  pci_domain = 50,
  capability_major = 75,
  capability_minor = 76,
};

// Throws a DeviceError that names the call, the symbolic result, `device` and the usual causes.
void check(Result result, const char* call, const std::string& device);

// The part of the CUDA driver API in use, declared here so that the build needs no toolkit.
// A CUdeviceptr is passed as a pointer, which has the same size and calling convention.
struct Driver {
  // Loads and starts the driver on the first call. Throws DeviceError.
  static const Driver& get();

  template <class... Parameters>
  using Call = Symbol<Result(Parameters...)>;

  SharedLibrary library{"libcuda.so.1"};

  Call<int*> version{library, "cuDriverGetVersion"};

  Call<int*> device_count{library, "cuDeviceGetCount"};
  Call<Ordinal*, int> device_get{library, "cuDeviceGet"};
  Call<char*, int, Ordinal> device_name{library, "cuDeviceGetName"};
  Call<std::size_t*, Ordinal> device_memory{library, "cuDeviceTotalMem_v2"};
  Call<int*, Attribute, Ordinal> device_attribute{library, "cuDeviceGetAttribute"};
  // Null before CUDA 11.4.
  Result (*device_uuid)(char*,
                        Ordinal) = library.find<Result(char*, Ordinal)>("cuDeviceGetUuid_v2");

  Call<NativeContext**, Ordinal> context_retain{library, "cuDevicePrimaryCtxRetain"};
  Call<Ordinal> context_release{library, "cuDevicePrimaryCtxRelease_v2"};
  Call<NativeContext*> context_push{library, "cuCtxPushCurrent_v2"};
  Call<NativeContext**> context_pop{library, "cuCtxPopCurrent_v2"};

  Call<std::size_t*, std::size_t*> memory_info{library, "cuMemGetInfo_v2"};
  Call<NativeMemory**, std::size_t> memory_allocate{library, "cuMemAlloc_v2"};
  Call<NativeMemory*> memory_free{library, "cuMemFree_v2"};
  Call<std::byte**, std::size_t, unsigned> pinned_allocate{library, "cuMemHostAlloc"};
  Call<std::byte*> pinned_free{library, "cuMemFreeHost"};
  Call<void*, const void*, std::size_t, NativeQueue*> to_device{library, "cuMemcpyHtoDAsync_v2"};
  Call<void*, const void*, std::size_t, NativeQueue*> to_host{library, "cuMemcpyDtoHAsync_v2"};
  Call<NativeMemory*, unsigned char, std::size_t, NativeQueue*> fill{library, "cuMemsetD8Async"};

  Call<NativeModule**, const void*> module_load{library, "cuModuleLoadData"};
  Call<NativeModule*> module_unload{library, "cuModuleUnload"};
  Call<NativeKernel**, NativeModule*, const char*> module_kernel{library, "cuModuleGetFunction"};
  Call<NativeKernel*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
       NativeQueue*, const void**, void**>
      launch{library, "cuLaunchKernel"};

  Call<NativeQueue**, unsigned> stream_create{library, "cuStreamCreate"};
  Call<NativeQueue*> stream_destroy{library, "cuStreamDestroy_v2"};
  Call<NativeQueue*> stream_finish{library, "cuStreamSynchronize"};
  Call<NativeQueue*, NativeEvent*, unsigned> stream_wait{library, "cuStreamWaitEvent"};

  Call<NativeEvent**, unsigned> event_create{library, "cuEventCreate"};
  Call<NativeEvent*> event_destroy{library, "cuEventDestroy_v2"};
  Call<NativeEvent*, NativeQueue*> event_record{library, "cuEventRecord"};
  Call<NativeEvent*> event_wait{library, "cuEventSynchronize"};
  Call<float*, NativeEvent*, NativeEvent*> event_milliseconds{library, "cuEventElapsedTime"};
};

template <class Function, class... Arguments>
void checked(const std::string& device, const Symbol<Function>& function, Arguments... arguments) {
  check(function.call(arguments...), function.name, device);
}

}  // namespace kernwell::detail::cuda
