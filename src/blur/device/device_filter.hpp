#pragma once

#include <map>
#include <memory>

#include "blur/device/backend.hpp"
#include "blur/schedule.hpp"

namespace kernwell::blur {

// The largest slabs with which the whole array needs less memory than a float copy of it.
Slabs slabs_for(const Plan& plan);

// The bytes of each buffer that a device allocates for a schedule. The last is the launches' own.
std::vector<std::uint64_t> buffers_of(const Plan& plan, const Schedule& slabs);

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
  Slabs slabs_ = Slabs::large;
  std::map<const Pass*, std::unique_ptr<BlurBackend>> backends_;
};

}  // namespace kernwell::blur
