#pragma once

#include <map>
#include <memory>

#include "blur/device/backend.hpp"
#include "blur/schedule.hpp"

namespace kernwell::blur {

// A schedule for a device, with the bytes of each buffer that it allocates.
struct DeviceSchedule {
  // Takes the largest slabs that need less memory than a float copy of the array.
  DeviceSchedule(const Plan& plan, const Window& window);

  Schedule slabs;
  std::vector<std::uint64_t> buffers;
};

// Filters between buffers, and keeps the kernels for the last shape.
class DeviceFilter {
 public:
  DeviceFilter(const FilterOptions& options, Queue queue)
      : options_(options), queue_(std::move(queue)) {}

  // Does not wait.
  void launch(const KernelArgument& source, const KernelArgument& result, const Arrays& arrays,
              const Window& window);

  [[nodiscard]] const FilterOptions& options() const { return options_; }
  [[nodiscard]] Queue& queue() { return queue_; }

 private:
  const Plan& prepare(const Arrays& arrays);

  const FilterOptions& options_;
  Queue queue_;
  std::unique_ptr<Plan> plan_;
  std::map<const Pass*, std::unique_ptr<BlurBackend>> backends_;
};

}  // namespace kernwell::blur
