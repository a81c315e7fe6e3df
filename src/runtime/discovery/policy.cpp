// Decides whether each listed device is usable. Static checks come first: required features, driver
// version, availability, compiler, byte order and local memory. A device that passes them runs a
// self-test kernel in a child process. Tests run concurrently, except for two back ends of one GPU.
// Results are cached for the life of the process, and passes also on disk (health_records.hpp).
#include "runtime/discovery/policy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/discovery/hardware_ids.hpp"
#include "runtime/discovery/health_records.hpp"
#include "runtime/probe/probe.hpp"

namespace kernwell::detail {
namespace {

constexpr unsigned min_opencl_version = 1020;
constexpr std::uint64_t min_local_memory_bytes = 1024;

std::string why_unsupported(const FoundDevice& device, const Features& needs) {
  const DeviceInfo& info = device.info;
  if (const std::string missing = missing_features(info.features, needs); !missing.empty()) {
    return fmt::format("it lacks {}, which this job needs", missing);
  }
  if (info.backend == Backend::cpu) return "";
  if (device.version == 0) return fmt::format("its version '{}' cannot be understood", info.driver);
  const bool is_cuda = info.backend == Backend::cuda;
  if (device.version < (is_cuda ? min_cuda_version : min_opencl_version)) {
    return fmt::format("its version '{}' is too old: {} is needed, so update the driver",
                       info.driver, is_cuda ? "CUDA 11.2" : "OpenCL 1.2");
  }
  if (!device.available) return "its driver marks it as unavailable";
  if (device.compiler.empty()) return "its driver has no compiler; install the full driver";
  if (!device.little_endian) return "it is big-endian";
  if (info.local_memory_bytes < min_local_memory_bytes) return "it has under 1 KiB of local memory";
  return "";
}

Usability check_static_requirements(const FoundDevice& device, const Requirements& requirements) {
  if (device.fault) return {Usability::Kind::broken, device.fault.message};
  const std::string reason =
      requirements.allow_unsupported ? "" : why_unsupported(device, requirements.needs);
  if (reason.empty()) return {};
  return {Usability::Kind::unsupported, reason + " (--allow-unsupported tries it anyway)"};
}

// Runs self-tests, and keeps their results for the life of the process.
class SelfTestRunner {
 public:
  explicit SelfTestRunner(bool afresh) : afresh_(afresh) {}

  void test(std::vector<const FoundDevice*> waiting) {
    const std::lock_guard lock(mutex_);
    std::erase_if(waiting, [&](const FoundDevice* device) {
      if (!afresh_ && !results_.contains(key_of(*device)) && has_passed_self_test(*device))
        results_[key_of(*device)] = {};
      return results_.contains(key_of(*device));
    });
    while (!waiting.empty()) waiting = test_some(waiting);
  }

  SelfTest result(const FoundDevice& device) {
    const std::lock_guard lock(mutex_);
    return results_.at(key_of(device));
  }

 private:
  using Key = std::tuple<std::string, unsigned, unsigned>;
  static Key key_of(const FoundDevice& device) {
    return {device.library, device.platform_index, device.index};
  }

  // A hang often affects all GPUs, so after one the rest get less time, and after two none.
  [[nodiscard]] double seconds_for(const FoundDevice& device) const {
    if (device.info.type != DeviceType::gpu || hangs_ == 0) return probe_seconds();
    return hangs_ == 1 ? probe_seconds() / 5 : 0;
  }

  // Tests devices concurrently. Returns those put off, since a GPU may admit one process at a time.
  std::vector<const FoundDevice*> test_some(const std::vector<const FoundDevice*>& devices) {
    std::vector<const FoundDevice*> later;
    std::vector<std::pair<const FoundDevice*, Probe>> running;
    for (const FoundDevice* device : devices) {
      const auto is_twin = [&](const auto& other) {
        return is_same_hardware(*other.first, *device);
      };
      if (seconds_for(*device) == 0) {
        results_[key_of(*device)] = {{Fault::Kind::hung, "not run, because two others hung"}};
      } else if (device->info.type == DeviceType::gpu && std::ranges::any_of(running, is_twin)) {
        later.push_back(device);
      } else {
        // The drivers' kernel caches are turned off, so that the test exercises their compilers.
        running.emplace_back(device,
                             Probe({.devices = {*device},
                                    .environment = {"POCL_KERNEL_CACHE=0", "CUDA_CACHE_DISABLE=1"},
                                    .seconds = seconds_for(*device)}));
      }
    }
    bool hung = false;
    for (auto& [device, probe] : running) {
      const ProbeReply reply = probe.finish();
      const SelfTest& test = results_[key_of(*device)] =
          reply.fault ? SelfTest{reply.fault} : reply.tests.at(0);
      hung = hung || test.fault.kind == Fault::Kind::hung || test.fault.kind == Fault::Kind::slow;
      if (!test.fault && !afresh_) record_self_test(*device);
    }
    hangs_ += hung ? 1 : 0;
    return later;
  }

  bool afresh_;
  std::mutex mutex_;
  std::map<Key, SelfTest> results_;
  int hangs_ = 0;
};

}  // namespace

bool is_same_hardware(const FoundDevice& a, const FoundDevice& b) {
  if (a.info.type == DeviceType::cpu) return b.info.type == DeviceType::cpu;
  // Two devices of one platform are distinct even at one PCI address, as MIG instances are.
  if (a.library == b.library && a.platform_index == b.platform_index) return false;
  return (!a.info.uuid.empty() && a.info.uuid == b.info.uuid) ||
         is_same_pci_address(a.info.pci_address, b.info.pci_address);
}

std::string missing_features(const Features& has, const Features& needs) {
  std::vector<std::string_view> missing;
  if (needs.fp64 && !has.fp64) missing.emplace_back("fp64");
  if (needs.int64_atomics && !has.int64_atomics) missing.emplace_back("64-bit atomics");
  if (needs.sub_groups && !has.sub_groups) missing.emplace_back("sub-groups");
  return fmt::format("{}", fmt::join(missing, ", "));
}

std::vector<Usability> check_usability(const std::vector<const FoundDevice*>& devices,
                                       const Requirements& requirements) {
  std::vector<Usability> usabilities;
  std::vector<const FoundDevice*> candidates;
  for (const FoundDevice* device : devices) {
    const bool passes =
        usabilities.emplace_back(check_static_requirements(*device, requirements)).kind ==
        Usability::Kind::usable;
    if (passes && device->info.backend != Backend::cpu && !requirements.allow_unsupported)
      candidates.push_back(device);
  }
  if (candidates.empty()) return usabilities;

  static SelfTestRunner shared(false);
  SelfTestRunner own(true);
  SelfTestRunner& runner = requirements.afresh ? own : shared;
  runner.test(candidates);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (std::ranges::find(candidates, devices[i]) == candidates.end()) continue;
    const SelfTest& test = usabilities[i].test = runner.result(*devices[i]);
    if (!test.fault) continue;
    usabilities[i].kind = Usability::Kind::failed_self_test;
    usabilities[i].reason = "it failed the self-test: " + test.fault.message;
  }
  return usabilities;
}

}  // namespace kernwell::detail
