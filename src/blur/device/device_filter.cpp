#include "blur/device/device_filter.hpp"

#include <numeric>

#include "blur/device/check.hpp"

namespace kernwell::blur {

DeviceSchedule::DeviceSchedule(const Plan& plan, const Window& window) {
  for (const Slabs size : {Slabs::halves, Slabs::large}) {
    slabs = schedule(plan, window, size);
    buffers.clear();
    for (const std::size_t sums : slabs.sums) buffers.push_back(sums * plan.sum_bytes());
    std::uint64_t scratch = 0;
    for (const Launch& launch : slabs.launches)
      scratch = std::max(scratch, scratch_bytes(*launch.pass, launch.region));
    // The queue's pool may hold the scratch of two passes at once.
    const std::uint64_t total = std::reduce(buffers.begin(), buffers.end(), 2 * scratch);
    buffers.push_back(scratch);
    if (total < plan.arrays.samples() * sizeof(float)) return;
  }
}

const Plan& DeviceFilter::prepare(const Arrays& arrays) {
  if (plan_ && plan_->arrays == arrays) return *plan_;
  plan_.reset();
  backends_.clear();
  auto plan = std::make_unique<Plan>(options_, arrays);
  check_device(queue_.device(), *plan, options_.monitor);
  for (const std::vector<Pass>& passes : plan->terms) {
    for (const Pass& pass : passes) backends_[&pass] = make_backend(pass, queue_);
  }
  plan_ = std::move(plan);
  return *plan_;
}

void DeviceFilter::launch(const KernelArgument& source, const KernelArgument& result,
                          const Arrays& arrays, const Window& window) {
  const Plan& plan = prepare(arrays);
  const Schedule slabs = DeviceSchedule(plan, window).slabs;
  std::vector<Buffer<std::byte>> scratch;
  std::vector<KernelArgument> buffers{source, result};
  for (std::size_t i = partial_array; i < slabs.sums.size(); ++i)
    buffers.emplace_back(
        scratch.emplace_back(queue_.allocate<std::byte>(slabs.sums[i] * plan.sum_bytes())));
  for (const auto& [pass, from, to, region] : slabs.launches)
    backends_.at(pass)->launch({buffers[from], buffers[partial_array], buffers[to]}, region);
}

}  // namespace kernwell::blur
