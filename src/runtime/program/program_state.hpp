#pragma once

#include <algorithm>
#include <kernwell/program.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/device_state.hpp"
#include "runtime/program/user_source.hpp"

namespace kernwell::detail {

struct ProgramState {
  std::shared_ptr<DeviceState> device;
  Precision precision = Precision::strict;
  unsigned group_size = 0;                     // Of a launch that chooses none.
  GroupShape built_for{};                      // Or any_group.
  std::shared_ptr<const UserSource> source{};  // Null for Kernwell's own programs.
  Handle<NativeModule> module{};
  bool from_cache = false;
};

struct KernelState {
  KernelState(std::shared_ptr<const ProgramState> owner, std::string kernel_name);

  static const std::shared_ptr<const KernelState>& of(const Kernel& kernel) {
    return kernel.state_;
  }

  // Whether variant_for() would return at once.
  [[nodiscard]] bool is_built_for(GroupShape group) const;
  // This kernel as compiled for groups of another shape; null if it takes those as it is.
  [[nodiscard]] std::shared_ptr<const KernelState> variant_for(GroupShape group,
                                                               const Monitor& monitor) const;

  std::shared_ptr<const ProgramState> program;
  std::string name;
  LoadedKernel loaded;

 private:
  [[nodiscard]] GroupShape build_needed_for(GroupShape group) const;

  mutable std::mutex mutex_;
  mutable std::map<GroupShape, std::shared_ptr<const KernelState>> variants_;
};

// The group size that a program gets unless it asks for another.
unsigned default_group_size(const DeviceInfo& info);

// For kernels with uneven work per work-item, since a group stays resident until its slowest ends.
inline unsigned small_group_size(const Device& device) {
  return std::min(64U, default_group_size(device.info()));
}

}  // namespace kernwell::detail
