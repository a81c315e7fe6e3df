#pragma once

#include <functional>
#include <set>
#include <string>

#include "runtime/discovery/discovery.hpp"
#include "runtime/discovery/selection.hpp"

namespace kernwell::detail {

// Tries devices until one passes the policy and opens, and logs each platform and device once.
class DeviceSelector {
 public:
  using Filter = std::function<bool(const DeviceInfo&)>;

  DeviceSelector(const DeviceRequest& request, const std::vector<std::string>& excluded)
      : request_(request), excluded_(excluded) {}

  // Loads the back end's drivers, if that has not happened.
  const Discovery& discover(Backend backend);
  bool take(const FoundDevice& device);
  bool take_any(Backend backend, const Filter& wanted);
  // Logs the back ends and devices that were never tried.
  void conclude();

  [[nodiscard]] const OpenedDevice& taken() const { return taken_; }
  // Whether a GPU, or a driver that may have one, is present but does not work.
  [[nodiscard]] bool saw_broken_gpu() const { return saw_broken_gpu_; }
  // Why drivers and devices were skipped, each on an indented line of its own.
  [[nodiscard]] const std::string& reasons() const { return reasons_; }

 private:
  std::string try_to_open(const FoundDevice& device);
  void ignore(const std::string& reason);

  const DeviceRequest& request_;
  const std::vector<std::string>& excluded_;
  std::set<Backend> seen_;
  std::set<const FoundDevice*> tried_;
  std::string reasons_;
  const FoundDevice* chosen_ = nullptr;
  OpenedDevice taken_;
  bool saw_broken_gpu_ = false;
};

// Logs each platform that has devices.
void log_platforms(const Discovery& discovery, const Monitor& monitor);

}  // namespace kernwell::detail
