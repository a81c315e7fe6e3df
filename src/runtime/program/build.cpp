#include "runtime/program/build.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "base/reporting.hpp"
#include "base/semaphore.hpp"
#include "runtime/discovery/health_records.hpp"
#include "runtime/probe/probe.hpp"
#include "runtime/program/disk_cache.hpp"

namespace kernwell::detail {
namespace {

std::string cache_key(const DeviceState& device, const BuildJob& job) {
  return fmt::format("{}\n{}\n{}{}\n{}", device.info.name, device.info.driver,
                     device.context().build_identity(job.precision),
                     job.allows_inexact_division ? ", any division" : "", job.source);
}

// The caller's monitor, with the device's log if it has none.
Monitor with_log_of(const DeviceState& device, Monitor monitor) {
  if (!monitor.log) monitor.log = device.monitor.log;
  return monitor;
}

// A build that starts at construction.
class Build {
 public:
  Build(const DeviceState& device, const BuildJob& job, bool remembers_crash)
      : device_(device), job_(job), remembers_(remembers_crash) {
    if (remembers_ && device.checks == DeviceState::Checks::unless_recorded)
      known_fault_ = recorded_outcome(device.found, work());
    if (!known_fault_) probe_.emplace(ProbeRequest{.devices = {device.found}, .builds = {job}});
  }

  BuildResult finish(CompileProgress& progress) {
    if (known_fault_) return failure(*known_fault_ + "; " + how_to_retry());
    const ProbeReply reply = probe_->finish([&] { progress.update(); });
    if (!reply.fault) return reply.builds.at(0);
    // There is no helper, or a GPU admits one process at a time.
    if (!reply.fault.lost_helper()) return device_.context().build(job_);
    if (!reply.fault.is_lasting || !remembers_) return failure(reply.fault.message);
    record_outcome(device_.found, work(), reply.fault.message);
    return failure(reply.fault.message + "; " + how_to_retry());
  }

 private:
  [[nodiscard]] std::string work() const { return "a build of " + cache_key(device_, job_); }

  [[nodiscard]] BuildResult failure(const std::string& reason) const {
    return {false, fmt::format("cannot compile for {}: {}", label(device_.info), reason)};
  }

  const DeviceState& device_;
  const BuildJob& job_;
  bool remembers_;
  std::optional<std::string> known_fault_;
  std::optional<Probe> probe_;
};

// Binaries that were built ahead, and that the disk did not take.
class UnstoredBinaries {
 public:
  static UnstoredBinaries& get() {
    static UnstoredBinaries only;
    return only;
  }

  void store(const std::string& key, const std::string& binary) {
    const std::lock_guard lock(mutex_);
    by_key_[key] = binary;
  }

  std::optional<std::string> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return by_key_.contains(key) ? std::optional(by_key_.at(key)) : std::nullopt;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> by_key_;
};

std::optional<std::string> cached_binary(const std::string& key) {
  auto binary = DiskCache::named("kernels").find(key);
  return binary ? binary : UnstoredBinaries::get().find(key);
}

std::string binary_of(BuildResult result) {
  if (!result.built) throw CompileError(result.log, result.code);
  return std::move(result.binary);
}

bool store_binary(const std::string& key, const std::string& binary, const Monitor& monitor) {
  if (DiskCache::named("kernels").store(key, binary)) return true;
  log(monitor, LogLevel::info,
      "the kernels could not be cached; set XDG_CACHE_HOME to a writable folder");
  return false;
}

// Each build starts a helper, in which a CPU driver starts a thread for every core. On a many-core
// node, one helper for each of the caller's threads would exceed the system's limit on threads.
Semaphore& build_slots() {
  static Semaphore slots(4);
  return slots;
}

std::optional<LoadedModule> load_cached(const DeviceState& device, const BuildJob& job,
                                        const Monitor& monitor) try {
  const auto binary = cached_binary(cache_key(device, job));
  if (!binary) return std::nullopt;
  return LoadedModule{device.context().load(*binary, job.precision), true};
} catch (const DeviceError& error) {
  log(monitor, LogLevel::debug, fmt::format("rebuilding a kernel: {}", error.what()));
  return std::nullopt;
}

}  // namespace

BuildResult build_safely(const DeviceState& device, const BuildJob& job, const Monitor& monitor) {
  const std::lock_guard slot(build_slots());
  CompileProgress progress(with_log_of(device, monitor), label(device.info));
  return Build(device, job, false).finish(progress);
}

LoadedModule load_or_build(const DeviceState& device, const BuildJob& job, bool cacheable,
                           const Monitor& monitor) {
  const Monitor own = with_log_of(device, monitor);
  if (auto module = cacheable ? load_cached(device, job, own) : std::nullopt) return *module;
  const std::lock_guard slot(build_slots());
  // Another thread may have built it while this one waited.
  if (auto module = cacheable ? load_cached(device, job, own) : std::nullopt) return *module;
  log(own, LogLevel::info, "compiling kernels for " + label(device.info));
  CompileProgress progress(own, label(device.info));
  const std::string binary = binary_of(Build(device, job, cacheable).finish(progress));
  if (cacheable) store_binary(cache_key(device, job), binary, own);
  return {device.context().load(binary, job.precision), false};
}

void build_ahead(const DeviceState& device, const std::vector<BuildJob>& jobs,
                 const Monitor& monitor) {
  const Monitor own = with_log_of(device, monitor);
  std::map<std::string, Build> builds;
  for (const BuildJob& job : jobs) {
    std::string key = cache_key(device, job);
    if (!DiskCache::named("kernels").may_hold(key) && !UnstoredBinaries::get().find(key))
      builds.try_emplace(std::move(key), device, job, true);
  }
  if (!builds.empty()) log(own, LogLevel::info, "compiling kernels for " + label(device.info));
  CompileProgress progress(own, label(device.info));
  for (auto& [key, build] : builds) {
    const std::string binary = binary_of(build.finish(progress));
    if (!store_binary(key, binary, own)) UnstoredBinaries::get().store(key, binary);
  }
}

}  // namespace kernwell::detail
