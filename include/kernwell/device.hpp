#pragma once

#include <cstdint>
#include <kernwell/monitor.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernwell {

namespace detail {
struct DeviceState;
}  // namespace detail

/// How a device is reached: by native code, or through a driver.
enum class Backend { cpu, cuda, opencl };
/// In the order in which devices are listed.
enum class DeviceType { gpu, accelerator, cpu, simulator };

[[nodiscard]] std::string_view to_string(Backend backend);
[[nodiscard]] std::string_view to_string(DeviceType type);

/// Optional capabilities, which a device of any OpenCL version may lack.
struct Features {
  bool fp64 = false;
  bool int64_atomics = false;
  bool sub_groups = false;  ///< CUDA's warps count as sub-groups.
};

/// One device as one back end sees it. Plain data: holding it keeps nothing open.
struct DeviceInfo {
  std::string id;  ///< Selects exactly this entry: "cpu", "cuda:0", "opencl:1".
  Backend backend = Backend::cpu;
  DeviceType type = DeviceType::cpu;
  std::string name;
  std::string platform;
  std::string driver;
  /// As "0000:03:00", or "03:00" if the driver gives no domain. This and `uuid` may be empty.
  std::string pci_address;
  std::string uuid;
  unsigned cuda_architecture = 0;  ///< 90 for sm_90, on either of NVIDIA's drivers; else 0.
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t local_memory_bytes = 0;
  unsigned compute_units = 0;
  unsigned max_group_size = 0;
  Features features;
  bool usable = true;
  std::string reason;          ///< Why it is not usable, and how to mend that.
  bool is_integrated = false;  ///< A GPU that shares the host's memory, as a laptop's does.
};

/// Every device of a machine, usable or not.
struct DeviceList {
  struct Entry {
    unsigned number = 0;  ///< Of the physical device; all its back ends have the same number.
    DeviceInfo info;
  };
  std::vector<Entry> entries;  ///< By number, discrete GPUs first; a device's best back end first.
  std::vector<std::string> notes;  ///< Drivers and platforms that gave no device, and why.
};

/// Queries every driver, once per process, and self-tests each device that has not passed before.
/// Both happen in child processes, so a broken driver costs only its own devices.
[[nodiscard]] DeviceList list_devices();

/// Which device to open; docs/devices.md has the rules.
struct DeviceRequest {
  /// "auto", "cpu", "gpu", "cuda[:N]", "opencl[:N]", a number from list_devices(), or part of a
  /// name. Empty means $KERNWELL_DEVICE, or else "auto".
  std::string selector{};
  /// Host threads; 0 means the cores that affinity and the cgroup allow. Any other number also
  /// limits an OpenCL CPU device to that many compute units, if its driver can.
  unsigned threads = 0;
  /// Set by a job that has native CPU code: its estimated time on one core, which "auto" weighs
  /// against a GPU's start-up. If unset, only devices that run kernels are considered.
  std::optional<double> cpu_seconds{};
  /// Devices without these features are skipped.
  Features needs{};
  /// Take a device even if it is too old, lacks what is needed, or would fail its self-test or a
  /// tool's known-answer check.
  bool allow_unsupported = false;
  /// The device keeps `log` for later messages about its kernels.
  Monitor monitor{};
  /// For plain OpenCL C: "auto", "gpu" and a number take an OpenCL device where there is one, and
  /// first that of the GPU that they would otherwise take through CUDA.
  bool prefers_opencl = false;
};

/// A way to split an OpenCL device's compute units.
struct Partition {
  enum class Kind {
    equally,  ///< As many parts of units[0] as fit.
    counts,   ///< A part for each of `units`.
    numa,     ///< A part for each NUMA node.
  };
  Kind kind = Kind::numa;
  std::vector<unsigned> units{};

  /// From "equally:N", "counts:A,B,..." or "numa". Throws UsageError.
  [[nodiscard]] static Partition parse(std::string_view text);
};

/// An open device. Copies share it, and any thread may use it.
class Device {
 public:
  /// Throws DeviceError if the request cannot be met: a named device never falls back to another.
  explicit Device(const DeviceRequest& request = {});

  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] unsigned threads() const;
  /// What could be allocated now, as far as the driver tells, and within $KERNWELL_MEMORY_LIMIT.
  [[nodiscard]] std::uint64_t free_bytes() const;

  /// Returns sub-devices, each with its own programs, queues and buffers. Their info differs only
  /// in compute units. Throws DeviceError if the driver cannot split the device in this way.
  [[nodiscard]] std::vector<Device> partition(const Partition& how) const;

 private:
  friend class Program;
  friend class Queue;
  friend struct detail::DeviceState;
  explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}
  std::shared_ptr<detail::DeviceState> state_;
};

}  // namespace kernwell
