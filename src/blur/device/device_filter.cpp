#include "blur/device/device_filter.hpp"

#include <numeric>

#include "blur/device/check.hpp"

namespace kernwell::blur {

Slabs slabs_for(const Plan& plan) {
  const Window whole{{0, plan.arrays.shape.front()}};
  const std::vector<std::uint64_t> buffers = buffers_of(plan, schedule(plan, whole, Slabs::halves));
  // The queue's pool may hold the scratch of two passes at once.
  const std::uint64_t total = std::reduce(buffers.begin(), buffers.end(), buffers.back());
  return total < plan.arrays.samples() * sizeof(float) ? Slabs::halves : Slabs::large;
}

std::vector<std::uint64_t> buffers_of(const Plan& plan, const Schedule& slabs) {
  std::vector<std::uint64_t> buffers(slabs.sums.size() + 1);
  for (std::size_t i = 0; i < slabs.sums.size(); ++i) buffers[i] = slabs.sums[i] * plan.sum_bytes();
  for (const Launch& launch : slabs.launches)
    buffers.back() = std::max(buffers.back(), scratch_bytes(*launch.pass, launch.region));
  return buffers;
}

const Plan& DeviceFilter::prepare(const Arrays& arrays) {
  if (plan_ && plan_->arrays == arrays) return *plan_;
  plan_.reset();
  backends_.clear();
  auto plan = std::make_unique<Plan>(options_, arrays);
  check_device(queue_.device(), *plan, options_.monitor);
  for (const std::vector<Pass>& passes : plan->terms) {
    for (const Pass& pass : passes) {
      require_radii_fit(pass, queue_.device().info());
      backends_[&pass] = make_backend(pass, queue_);
    }
  }
  slabs_ = slabs_for(*plan);
  plan_ = std::move(plan);
  return *plan_;
}

void DeviceFilter::launch(const KernelArgument& source, const KernelArgument& result,
                          const Arrays& arrays, const Window& window) {
  const Plan& plan = prepare(arrays);
  const Schedule slabs = schedule(plan, window, slabs_);
  std::vector<Buffer<std::byte>> scratch;
  std::vector<KernelArgument> buffers{source, result};
  for (std::size_t i = partial_array; i < slabs.sums.size(); ++i)
    buffers.emplace_back(
        scratch.emplace_back(queue_.allocate<std::byte>(slabs.sums[i] * plan.sum_bytes())));
  for (const auto& [pass, from, to, region] : slabs.launches)
    backends_.at(pass)->launch({buffers[from], buffers[partial_array], buffers[to]}, region);
}

}  // namespace kernwell::blur
