#pragma once

#include <cstdint>
#include <filesystem>
#include <kernwell/device.hpp>

namespace kernwell::detail {

// What this process may use, given its affinity and cgroup (version 1 or 2).
// `root` stands for "/", so that tests can supply /proc and /sys.
unsigned allowed_cores(const std::filesystem::path& root = "/");
std::uint64_t allowed_memory_bytes(const std::filesystem::path& root = "/");

// 0 means allowed_cores(). Throws UsageError for an absurd count.
unsigned resolve_threads(unsigned requested);

DeviceInfo describe_host_cpu();

}  // namespace kernwell::detail
