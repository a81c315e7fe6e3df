#include <fmt/core.h>

#include "runtime/cuda/context.hpp"

namespace kernwell::detail {
namespace cuda {
namespace {

unsigned attribute(const DeviceInfo& info, Ordinal ordinal, Attribute which) {
  int value = 0;
  checked(info.id, Driver::get().device_attribute, &value, which, ordinal);
  return static_cast<unsigned>(value);
}

std::string name_of(const DeviceInfo& info, Ordinal ordinal) {
  // The driver cuts a name to the space given, and does not say how much it needs.
  for (std::size_t space = 256;; space *= 2) {
    std::string name(space + 1, '\0');
    checked(info.id, Driver::get().device_name, name.data(), static_cast<int>(space), ordinal);
    name.resize(name.find('\0'));
    if (name.size() + 1 < space) return name;
  }
}

void describe(DeviceInfo& info, Ordinal ordinal) {
  const auto get = [&](Attribute which) { return attribute(info, ordinal, which); };
  info.name = name_of(info, ordinal);
  info.pci_address = fmt::format("{:04x}:{:02x}:{:02x}", get(Attribute::pci_domain),
                                 get(Attribute::pci_bus), get(Attribute::pci_device));
  std::size_t bytes = 0;
  checked(info.id, Driver::get().device_memory, &bytes, ordinal);
  info.memory_bytes = info.max_buffer_bytes = bytes;
  info.local_memory_bytes = get(Attribute::max_shared_memory_per_block);
  info.compute_units = get(Attribute::multiprocessor_count);
  info.max_group_size = get(Attribute::max_threads_per_block);
  info.fp64 = true;
}

FoundDevice find_device(int index, int driver_version) {
  FoundDevice found;
  DeviceInfo& info = found.info;
  info.id = fmt::format("cuda:{}", index);
  info.backend = Backend::cuda;
  info.type = DeviceType::gpu;
  const int driver_major = driver_version / 1000;
  info.driver = fmt::format("CUDA {}.{}", driver_major, driver_version % 1000 / 10);
  try {
    Ordinal ordinal = 0;
    checked(info.id, Driver::get().device_get, &ordinal, index);
    describe(info, ordinal);
    const auto architecture =
        static_cast<int>(10 * attribute(info, ordinal, Attribute::capability_major) +
                         attribute(info, ordinal, Attribute::capability_minor));
    const auto nvrtc = Nvrtc::find(driver_major, architecture);
    if (!nvrtc) {
      throw DeviceError(fmt::format(
          "no NVRTC up to version {} that builds for sm_{} was found; install one and put it on "
          "LD_LIBRARY_PATH or in KERNWELL_NVRTC, or use this GPU through OpenCL",
          driver_major, architecture));
    }
    found.open = [=] { return open_context(info, ordinal, architecture, *nvrtc); };
  } catch (const DeviceError& error) {
    info.usable = false;
    info.reason = error.what();
  }
  return found;
}

Discovery discover() {
  Discovery discovery;
  try {
    const Driver& driver = Driver::get();
    int version = 0;
    int count = 0;
    checked("the CUDA driver", driver.version, &version);
    checked("the CUDA driver", driver.device_count, &count);
    for (int i = 0; i < count; ++i) discovery.devices.push_back(find_device(i, version));
  } catch (const DeviceError& error) {
    discovery.notes.push_back(fmt::format("CUDA: {}", error.what()));
  }
  return discovery;
}

}  // namespace
}  // namespace cuda

const Discovery& cuda_devices() {
  static const Discovery discovery = cuda::discover();
  return discovery;
}

}  // namespace kernwell::detail
