#include "blur/device/check.hpp"

#include <random>

#include "base/parallel.hpp"
#include "blur/cpu/blur.hpp"
#include "blur/device/backend.hpp"
#include "blur/device/doubles.hpp"
#include "blur/device/fused_separable.hpp"
#include "runtime/known_answer.hpp"

namespace kernwell::blur {
namespace {

template <ImageSample T>
bool blurs_as_cpu_does(const Device& device, const Plan& plan) {
  const auto stride = static_cast<std::size_t>(plan.x.axis.length) * plan.channels;
  std::vector<T> source(stride * static_cast<std::size_t>(plan.y.axis.length));
  std::minstd_rand random(1);  // NOLINT(*-msc32-c,*-msc51-cpp): the job must repeat.
  for (T& sample : source) sample = static_cast<T>(random() >> 15);
  std::vector<T> expected(source.size());
  std::vector<T> found(source.size());
  detail::with_threads(1, [&] {
    blur_on_cpu<T>(plan, {source.data(), stride}, {expected.data(), stride}, {});
    Queue queue(device);
    blur_in_tiles<T>(plan, *make_backend<T>(plan, queue), queue, {source.data(), stride},
                     {found.data(), stride}, {});
  });
  return found == expected;
}

}  // namespace

template <ImageSample T>
void check_device(const Device& device, const BlurOptions& options, const ImageLayout& layout) {
  // The sample has a size and sigmas of its own, so that a trivial image vouches for no other. Only
  // the fused programs depend on the radii.
  const Plan given(options, layout, top_level<T>);
  const bool is_fused = !std::is_same_v<T, double> && can_fuse(given);
  const auto sigma_for = [&](const Filter& filter) {
    return is_fused ? std::max(filter.axis.radius / 3.0, 0.1) : 9;
  };
  BlurOptions sample;
  sample.sigma_x = sigma_for(given.x);
  sample.sigma_y = sigma_for(given.y);
  sample.truncate = 3;
  sample.border = options.border;
  sample.rounding = options.rounding;
  sample.linear = options.linear;
  sample.straight_alpha = given.has_alpha;
  const Plan plan(sample, {4 * MAX_FUSED_RADIUS + 12, 2 * MAX_FUSED_RADIUS + 13, layout.channels},
                  top_level<T>);
  detail::require_known_answer(
      device,
      {"the blur",
       std::is_same_v<T, double> ? std::vector{doubles_program(plan)}
                                 : programs_for(plan, device.info()),
       [&](const Device& checked) { return blurs_as_cpu_does<T>(checked, plan); }},
      options.monitor);
}

template void check_device<std::uint8_t>(const Device&, const BlurOptions&, const ImageLayout&);
template void check_device<std::uint16_t>(const Device&, const BlurOptions&, const ImageLayout&);
template void check_device<float>(const Device&, const BlurOptions&, const ImageLayout&);
template void check_device<double>(const Device&, const BlurOptions&, const ImageLayout&);

}  // namespace kernwell::blur
