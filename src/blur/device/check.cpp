#include "blur/device/check.hpp"

#include <random>

#include "base/parallel.hpp"
#include "blur/cpu/blur.hpp"
#include "blur/device/backend.hpp"
#include "blur/device/fused_separable.hpp"
#include "runtime/known_answer.hpp"

namespace kernwell::blur {
namespace {

// Rows start at aligned vectors, and end within one.
constexpr int sample_width = 5 * MAX_FUSED_RADIUS + 11;
constexpr std::size_t sample_pitch = 6 * std::size_t{MAX_FUSED_RADIUS};
constexpr int sample_height = 2 * MAX_FUSED_RADIUS + 13;

// The sample has a size and sigmas of its own, so that a trivial array vouches for no other. Only
// the fused programs depend on the radii.
Pass sample_like(const Pass& given) {
  const bool is_fused = takes_packs(given) && can_fuse(given);
  const auto like = [&](const Filter& filter, int length, bool is_filtered) {
    const double sigma = is_fused ? filter.axis.radius / 3.0 : 9;
    return Filter({.sigma = is_filtered ? sigma : 0, .order = filter.is_odd ? 1U : 0},
                  static_cast<std::size_t>(length), {.truncate = 3});
  };
  Pass pass = given;
  pass.x = like(given.x, sample_width, takes_packs(given) || given.is_across);
  pass.y = like(given.y, sample_height, takes_packs(given) || !given.is_across);
  if (given.has_headroom())
    pass.epilogue.headroom = 2 * pass.x.make_headroom() * pass.y.make_headroom();
  return pass;
}

std::vector<std::byte> random_samples(SampleType type, std::size_t count) {
  std::vector<std::byte> bytes(count * image::sample_bytes(type));
  std::minstd_rand random(1);  // NOLINT(*-msc32-c,*-msc51-cpp): the job must repeat.
  image::with_sample_type(type, [&]<class T>(T /*sample*/) {
    for (T& sample : std::span(reinterpret_cast<T*>(bytes.data()), count)) {
      if constexpr (std::is_same_v<T, Half>)
        sample.bits = static_cast<ushort>(half_from_float(static_cast<float>(random() >> 20)));
      else
        sample = static_cast<T>(random() >> 15);
    }
  });
  return bytes;
}

bool filters_as_cpu_does(const Device& device, const Pass& pass) {
  const std::size_t stride = sample_pitch * pass.channels;
  const int images = pass.is_batch ? 2 : 1;
  const TileRegion region{
      0,      stride, 0, stride, 0, pass.x.axis, pass.y.axis, 0, 0, sample_width, sample_height,
      images, 0};
  const std::size_t count = stride * sample_height * static_cast<std::size_t>(images);
  const auto source = random_samples(pass.source, count);
  const auto partial =
      random_samples(pass.in_doubles ? SampleType::float64 : SampleType::float32, count);
  std::vector<std::byte> expected(count * image::sample_bytes(pass.result));
  detail::with_threads(
      1, [&] { pass_on_cpu(pass, region, source.data(), partial.data(), expected.data()); });
  Queue queue(device);
  const auto from = queue.upload(source);
  const auto before = queue.upload(partial);
  const auto found = queue.upload(std::vector<std::byte>(expected.size()));
  make_backend(pass, queue)
      ->launch({KernelArgument(from), KernelArgument(before), KernelArgument(found)}, region);
  return queue.download(found) == expected;
}

}  // namespace

void check_device(const Device& device, const Plan& plan, const Monitor& monitor) {
  for (const std::vector<Pass>& passes : plan.terms) {
    for (const Pass& given : passes) {
      const Pass pass = sample_like(given);
      detail::require_known_answer(
          device,
          {"the blur", programs_for(pass, device.info()),
           [&](const Device& checked) { return filters_as_cpu_does(checked, pass); }},
          monitor);
    }
  }
}

}  // namespace kernwell::blur
