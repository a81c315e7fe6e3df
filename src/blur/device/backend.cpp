#include "blur/device/backend.hpp"

#include "blur/device/doubles.hpp"
#include "blur/device/fused_separable.hpp"
#include "blur/device/two_pass_separable.hpp"
#include "embedded/blur_base_sources.hpp"
#include "runtime/program/program_state.hpp"

namespace kernwell::blur {
namespace {

unsigned group_size_on(const DeviceInfo& device) {
  constexpr unsigned best_group_size = 64;
  static_assert(TAP_BLOCK % best_group_size == 0, "rows.cl stages whole groups of pixels");
  return std::min(best_group_size, detail::default_group_size(device));
}

}  // namespace

std::size_t sample_bytes(const Plan& plan) {
  if (plan.top == 0) return sizeof(float);
  return plan.top == top_level<std::uint8_t> ? 1 : 2;
}

detail::ProgramSource base_program(const Plan& plan, unsigned group_size) {
  const auto flag = [](bool is_set) { return is_set ? "true" : "false"; };
  return {embedded::blur_base_sources(),
          {.defines = {{"SAMPLE_BYTES", std::to_string(sample_bytes(plan))},
                       {"CHANNELS", std::to_string(plan.channels)},
                       {"HAS_ALPHA", flag(plan.has_alpha)},
                       {"IS_LINEAR", flag(!plan.linear_table.empty())},
                       {"FLOORS", flag(plan.floors)}},
           .group_size = group_size}};
}

std::vector<detail::ProgramSource> programs_for(const Plan& plan, const DeviceInfo& device) {
  const unsigned group_size = group_size_on(device);
  if (can_fuse(plan)) return {fused_program(plan, group_size)};
  return {rows_program(plan, group_size), columns_program(plan, group_size)};
}

template <ImageSample T>
std::unique_ptr<BlurBackend<T>> make_backend(const Plan& plan, const Queue& queue) {
  const unsigned group_size = group_size_on(queue.device().info());
  if (can_fuse(plan)) return std::make_unique<FusedSeparable<T>>(plan, queue, group_size);
  return std::make_unique<TwoPassSeparable<T>>(plan, queue, group_size);
}

template <>
std::unique_ptr<BlurBackend<double>> make_backend(const Plan& plan, const Queue& queue) {
  return std::make_unique<DoubleSeparable>(plan, queue);
}

template std::unique_ptr<BlurBackend<std::uint8_t>> make_backend(const Plan&, const Queue&);
template std::unique_ptr<BlurBackend<std::uint16_t>> make_backend(const Plan&, const Queue&);
template std::unique_ptr<BlurBackend<float>> make_backend(const Plan&, const Queue&);

}  // namespace kernwell::blur
