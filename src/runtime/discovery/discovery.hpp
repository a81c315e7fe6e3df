#pragma once

#include <string>
#include <vector>

#include "runtime/discovery/driver_report.hpp"
#include "runtime/probe/probe.hpp"

namespace kernwell::detail {

// What the drivers of one back end offer.
struct Discovery {
  std::vector<FoundDevice> devices;  // In the order of preference_of().
  std::vector<std::string> notes{};
  std::vector<DriverReport> drivers{};
};

// Whether $KERNWELL_BACKENDS allows this back end. Throws UsageError for an unknown name there.
bool is_enabled(Backend backend);

// Lists each of a back end's drivers in a process of its own, starting at construction.
class DriverScan {
 public:
  explicit DriverScan(Backend backend, const ListingDetail& detail = {});
  DriverScan(std::vector<DriverSource> sources, const ListingDetail& detail);

  bool ends_within(double seconds);
  Discovery finish();

 private:
  std::vector<DriverSource> sources_;
  std::vector<Probe> probes_;
  std::vector<std::string> notes_;
};

// Discovery runs once per process. A driver's fault is recorded in the result, never thrown.
const Discovery& cuda_devices();
const Discovery& opencl_devices();

}  // namespace kernwell::detail
