#include "runtime/discovery/health_records.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <mutex>
#include <set>

#include "base/host.hpp"
#include "base/text.hpp"
#include "runtime/program/disk_cache.hpp"

namespace kernwell::detail {
namespace {

namespace fs = std::filesystem;

DiskCache records() { return DiskCache::named("health"); }

// Keys include the host name, since the nodes of a cluster may share a home folder.
std::string key_for(std::string_view what) {
  utsname system{};
  uname(&system);
  return fmt::format("{} on {}", what, std::data(system.nodename));
}

std::string size_and_mtime(const fs::path& file) {
  std::error_code error;
  return fmt::format("{} {}", file_size(file, error),
                     last_write_time(file, error).time_since_epoch().count());
}

// The environment's variables whose names have any of these parts. ^ marks a name's start.
std::string settings_named(std::initializer_list<std::string_view> parts) {
  std::set<std::string_view> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string name = "^" + std::string(setting.substr(0, setting.find('=')));
    if (std::ranges::any_of(parts, [&](std::string_view part) { return contains(name, part); }))
      settings.insert(setting);
  }
  return fmt::format("{}", fmt::join(settings, "\n"));
}

// The library's path, then a fingerprint of all that must stay unchanged for a record to be valid.
std::string fingerprint(const std::string& library_path) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return fmt::format("{}\n{} {} {}\n{}", library_path, size_and_mtime(library_path),
                     size_and_mtime("/etc/ld.so.cache"), boot,
                     settings_named({"^LD_", "CUDA", "NVIDIA"}));
}

std::string key_for(const FoundDevice& device) {
  const DeviceInfo& info = device.info;
  return key_for(fmt::format("self-test of {} {} {} {} {} {}", device.library,
                             device.platform_index, device.index, info.name, info.pci_address,
                             info.uuid));
}

std::string fingerprint(const FoundDevice& device) {
  return fmt::format("{}\n{}\n{}", fingerprint(device.library_path), device.info.driver,
                     device.compiler);
}

// It names the card, since a wrong answer may come from one with faulty memory.
std::string outcome_key(const FoundDevice& device, std::string_view work) {
  return key_for(fmt::format("outcome 1 of {:016x} in Kernwell {} with {} {} {} {} {} {} {} {} {}",
                             fnv1a(work), KERNWELL_VERSION, device.info.name, device.info.uuid,
                             device.info.pci_address, device.info.driver, device.compiler,
                             device.library_path, size_and_mtime(device.library_path),
                             address_space_limit(),
                             settings_named({"^LD_PRELOAD", "^POCL_", "^RUSTICL_", "^CL_CONFIG_",
                                             "^IGC_", "^AMD_OCL_", "^HSA_"})));
}

// Serves where the disk keeps nothing, so that a process checks each piece of work once.
struct UnstoredOutcomes {
  std::mutex mutex;
  std::map<std::string, std::string> by_key;
};

UnstoredOutcomes& unstored_outcomes() {
  static UnstoredOutcomes only;
  return only;
}

}  // namespace

std::optional<std::string> recorded_outcome(const FoundDevice& device, std::string_view work) {
  const std::string key = outcome_key(device, work);
  if (auto stored = records().find(key)) return stored;
  auto& [mutex, by_key] = unstored_outcomes();
  const std::lock_guard lock(mutex);
  return by_key.contains(key) ? std::optional(by_key.at(key)) : std::nullopt;
}

void record_outcome(const FoundDevice& device, std::string_view work, const std::string& fault) {
  const std::string key = outcome_key(device, work);
  if (records().store(key, fault)) return;
  auto& [mutex, by_key] = unstored_outcomes();
  const std::lock_guard lock(mutex);
  by_key[key] = fault;
}

std::string how_to_retry() {
  return fmt::format(
      "update the driver or choose another device (this is remembered until the driver or Kernwell "
      "changes, or {} is deleted)",
      records().folder().string());
}

bool cuda_has_worked() {
  const auto record = records().find(key_for("CUDA"));
  return record && *record == fingerprint(record->substr(0, record->find('\n')));
}

void record_that_cuda_worked(const std::string& library_path) {
  records().store(key_for("CUDA"), fingerprint(library_path));
}

void forget_that_cuda_worked() { records().erase(key_for("CUDA")); }

bool has_passed_self_test(const FoundDevice& device) {
  return records().find(key_for(device)) == fingerprint(device);
}

void record_self_test(const FoundDevice& device) {
  records().store(key_for(device), fingerprint(device));
}

}  // namespace kernwell::detail
