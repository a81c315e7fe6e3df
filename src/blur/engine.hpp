#pragma once

#include <kernwell/gaussian_filter.hpp>
#include <memory>
#include <optional>

#include "blur/schedule.hpp"
#include "runtime/fallback.hpp"

namespace kernwell::blur {

class DeviceFilter;

// What GaussianBlur and GaussianFilter share: the device, and the plan for the last shape.
class Engine {
 public:
  Engine(FilterOptions options, DeviceRequest request);
  Engine(FilterOptions options, const Queue& queue);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  // The arrays have at least one axis, and no empty one. They may overlap.
  void on_host(const void* source, void* result, const Arrays& arrays, const Window& window);
  void on_device(const KernelArgument& source, const KernelArgument& result, const Arrays& arrays,
                 const Window& window);

  [[nodiscard]] const FilterOptions& options() const { return options_; }
  [[nodiscard]] DeviceInfo device() const;

 private:
  const Plan& plan_for(const Arrays& arrays);
  DeviceFilter& device_filter();

  FilterOptions options_;
  detail::DeviceWithFallback device_;
  std::optional<Queue> queue_;  // Unset for the native CPU.
  bool was_given_queue_ = false;
  std::optional<Plan> plan_;
  std::unique_ptr<DeviceFilter> device_filter_;
};

}  // namespace kernwell::blur
