#include "runtime/opencl/sub_devices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "runtime/device_state.hpp"

namespace kernwell::detail::opencl {
namespace {

std::vector<cl_device_partition_property> properties_of(const Partition& how) {
  if (how.kind == Partition::Kind::numa) {
    return {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0};
  }
  if (how.kind == Partition::Kind::equally)
    return {CL_DEVICE_PARTITION_EQUALLY, how.units.front(), 0};
  std::vector<cl_device_partition_property> list{CL_DEVICE_PARTITION_BY_COUNTS};
  list.insert(list.end(), how.units.begin(), how.units.end());
  list.insert(list.end(), {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
  return list;
}

// Drivers answer most of these mistakes with a bare CL_INVALID_VALUE.
void check_units(const DeviceInfo& info, const Partition& how) {
  if (how.kind == Partition::Kind::numa) return;
  const bool is_equally = how.kind == Partition::Kind::equally;
  if (how.units.empty() || (is_equally && how.units.size() > 1) ||
      std::ranges::count(how.units, 0U) != 0) {
    throw UsageError(
        "a partition needs units of 1 or more: one number to split equally, or one for each part");
  }
  const auto total = std::accumulate(how.units.begin(), how.units.end(), std::uint64_t{0});
  if (total > info.compute_units) {
    throw DeviceError(fmt::format("{} has {} compute units, and the partition asks for {}",
                                  label(info), info.compute_units, total));
  }
}

}  // namespace

std::vector<SubDevice> split_device(const DeviceInfo& info, const NativeDevice& device,
                                    const Partition& how) {
  check_units(info, how);
  const cl_icd_dispatch& driver = api(device.platform);
  const auto properties = properties_of(how);
  const auto create = [&](cl_uint room, cl_device_id* ids, cl_uint* count) {
    const cl_int status =
        driver.clCreateSubDevices == nullptr
            ? CL_INVALID_OPERATION
            : driver.clCreateSubDevices(device.id, properties.data(), room, ids, count);
    if (status == CL_SUCCESS) return;
    throw DeviceError(
        fmt::format("the driver cannot partition {} in this way: clCreateSubDevices returned {}",
                    label(info), status_text(status)),
        status);
  };
  // Some drivers refuse an array that is longer than the result, too.
  cl_uint count = 0;
  create(0, nullptr, &count);
  if (count == 0) throw DeviceError("the driver gave no sub-device of " + label(info));
  std::vector<cl_device_id> ids(count);
  create(count, ids.data(), nullptr);

  std::vector<SubDevice> parts(count);
  for (cl_uint i = 0; i < count; ++i) parts[i].id = {ids[i], unless_forked(driver.clReleaseDevice)};
  for (SubDevice& part : parts) {
    part.compute_units = NativeDevice{device.platform, part.id.get()}.get<cl_uint>(
        CL_DEVICE_MAX_COMPUTE_UNITS, label(info));
  }
  return parts;
}

}  // namespace kernwell::detail::opencl
