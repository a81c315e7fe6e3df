#pragma once

#include <kernwell/device.hpp>
#include <kernwell/property.hpp>
#include <string>
#include <vector>

// What drivers say of themselves. All plain data, so that it can come from another process.
namespace kernwell::detail {

struct Fault {
  enum class Kind {
    none,
    unloadable,   // The library, or one that it needs, did not load.
    failed,       // A call returned an error, or a kernel a wrong result.
    no_compiler,  // No NVRTC is installed.
    unsuited_compiler,
    not_enabled,  // Mesa's Rusticl waits for a variable.
    crashed,
    hung,  // No answer in time, and no sign of work.
    slow,  // No answer in time, though the driver was still working.
  };
  Kind kind = Kind::none;
  std::string message{};
  int code = 0;  // The driver's error code.
  // Whether the same work would fail again, which a time-out or a kill from outside does not show.
  bool is_lasting = false;

  // Whether a helper process gave no answer at all.
  [[nodiscard]] bool lost_helper() const {
    return kind == Kind::crashed || kind == Kind::hung || kind == Kind::slow;
  }

  explicit operator bool() const { return kind != Kind::none; }
};

struct FoundDevice {
  DeviceInfo info;  // `usable` and `reason` are not set here; policy.hpp decides them.

  // Where to find it again.
  std::string library;
  std::string library_path;
  unsigned platform_index = 0;
  unsigned index = 0;

  Fault fault;           // Why it cannot be opened at all.
  unsigned version = 0;  // 1020 for OpenCL 1.2, 12040 for CUDA 12.4; 0 if it cannot be parsed.
  std::string compiler;  // Empty if it has none.
  bool available = true;
  bool little_endian = true;
  bool has_watchdog = false;
  bool needs_own_libraries = false;  // See probe/driver_libraries.hpp.

  // Filled only if ListingDetail asks for them.
  std::vector<Property> properties;
  std::vector<unsigned> sub_device_units;
  std::string partition_error;
};

// Devices are numbered and tried in this order: by type, with discrete GPUs before integrated ones.
inline std::pair<DeviceType, bool> preference_of(const DeviceInfo& info) {
  return {info.type, info.is_integrated};
}

struct FoundPlatform {
  std::string name;
  std::string vendor;
  std::string version;
  Fault fault;  // Why it has no device.
  std::vector<Property> properties;
};

struct DriverSource {
  Backend backend = Backend::cpu;
  std::string library{};   // As it is given to dlopen.
  std::string icd_file{};  // The .icd file or variable that names the library, if any.
};

struct DriverReport {
  DriverSource source;
  std::string path;  // Of the library that loaded, with links resolved.
  Fault fault;
  std::vector<FoundPlatform> platforms;
  std::vector<FoundDevice> devices;
};

struct ListingDetail {
  bool properties = false;
  std::vector<Partition> partitions{};  // To try on each OpenCL device: none or one.
};

struct SelfTest {
  Fault fault;
  std::vector<std::string> rejected_options{};
};

}  // namespace kernwell::detail
