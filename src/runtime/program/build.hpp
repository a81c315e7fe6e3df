#pragma once

#include <vector>

#include "runtime/device_state.hpp"

// Builds run in a helper process, so that a compiler that crashes or hangs costs only that build.
// This process then loads the binary, which is kept in the disk cache.
namespace kernwell::detail {

// A crash or time-out gives a result that is not built. Throws Stopped, and DeviceError.
BuildResult build_safely(const DeviceState& device, const BuildJob& job, const Monitor& monitor);

struct LoadedModule {
  Handle<NativeModule> handle;
  bool from_cache = false;
};

// Throws CompileError. A source that is not `cacheable` is built every time.
LoadedModule load_or_build(const DeviceState& device, const BuildJob& job, bool cacheable,
                           const Monitor& monitor);

// Builds those that are not in the cache, all at once. Throws CompileError.
void build_ahead(const DeviceState& device, const std::vector<BuildJob>& jobs,
                 const Monitor& monitor);

}  // namespace kernwell::detail
