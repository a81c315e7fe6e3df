#include "render/rendering.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>

#include "render/exposure.hpp"
#include "render/framing.hpp"
#include "render/tone.hpp"
#include "runtime/fallback.hpp"
#include "runtime/parallel.hpp"
#include "runtime/reporting.hpp"
#include "runtime/text.hpp"

namespace kernwell::render {
namespace {

constexpr uint most_samples = 1 << 24;
constexpr uint longest_side = 1 << 16;
constexpr size_t most_pixels = size_t{1} << 28;

Budget budget_of(const RenderOptions& options) {
  if (options.samples > most_samples)
    throw UsageError(fmt::format("a pixel takes at most {} samples", most_samples));
  if (!std::isfinite(options.seconds) || options.seconds < 0)
    throw UsageError("the time to render is a number of seconds from 0 up");
  const uint by_default = options.seconds > 0 ? most_samples : 64;
  return {options.samples != 0 ? options.samples : by_default, options.seconds};
}

std::pair<uint, uint> size_of(const RenderOptions& options, const std::optional<Camera>& camera) {
  if (options.width == 0 && options.height == 0) {
    const float aspect = camera && camera->aspect > 0 ? camera->aspect : 4.0F / 3;
    return {1024, static_cast<uint>(std::lround(std::clamp(1024 / aspect, 1.0F, 4096.0F)))};
  }
  const size_t pixels = size_t{options.width} * options.height;
  if (pixels == 0 || pixels > most_pixels || max(options.width, options.height) > longest_side) {
    throw UsageError(fmt::format("a picture has from 1 to {} pixels, and at most {} a side",
                                 most_pixels, longest_side));
  }
  detail::require_memory(pixels * (options.guides ? 120 : 48), "a picture of that size needs");
  return {options.width, options.height};
}

// Whether the file's lights show enough of what is seen, by a quick look on the CPU, so that every
// device gets the same answer. A model whose only light is its pilot lamp needs the studio. A file
// with a camera was staged, and may well be dim.
bool lights_itself(const World& world, const Camera& camera, float aspect) {
  if (!world.has_lights()) return false;
  const float dark = world.props.cameras.empty() ? 0.02F : 0.001F;
  const float least_lit_share = world.props.cameras.empty() ? 0.75F : 0.05F;
  const Sky night;
  const auto width = static_cast<uint>(std::clamp(24 * aspect, 1.0F, 96.0F));
  const Job job{world, night, shot_of(camera, width, 24), true};
  const Picture look = expose(*make_cpu_tracer(job), job, {.samples = 16}, {});
  float balance = 0;
  for (size_t i = 0; i < look.colour.size(); i += 3) {
    if (largest(magnitudes({look.normal[i], look.normal[i + 1], look.normal[i + 2]})) < 0.25F)
      continue;
    balance += largest({look.colour[i], look.colour[i + 1], look.colour[i + 2]}) > dark
                   ? 1 - least_lit_share
                   : -least_lit_share;
  }
  return balance > 0;
}

Sky sky_of(const RenderOptions& options, bool is_lit, const Camera& camera) {
  if (const auto* colour = std::get_if<std::array<float, 3>>(&options.environment)) {
    if (!std::ranges::all_of(*colour, [](float level) { return level >= 0 && level <= brightest; }))
      throw UsageError(fmt::format("a sky's radiance is from 0 to {:g}", brightest));
    return {.colour = {(*colour)[0], (*colour)[1], (*colour)[2]}};
  }
  const auto& name = std::get<std::string>(options.environment);
  if (!name.empty())
    return detail::lower_case(name) == "studio" ? studio(camera.forward) : read_panorama(name);
  detail::log(options.monitor, LogLevel::info,
              is_lit ? "the scene lights itself, so the sky is black"
                     : "the scene has little or no light of its own, so it stands in the studio");
  return is_lit ? Sky{} : studio(camera.forward);
}

std::pair<Shot, Sky> set_up(const World& world, const RenderOptions& options) {
  std::optional<Camera> camera = chosen_camera(world.props, options);
  const auto [width, height] = size_of(options, camera);
  const float aspect = static_cast<float>(width) / static_cast<float>(height);
  const bool is_lit = lights_itself(
      world, camera ? *camera : framing_camera(world.geometry, Viewpoint::front, aspect), aspect);
  // What lights itself is mostly a room, which is open to the front.
  if (!camera)
    camera = framing_camera(world.geometry, is_lit ? Viewpoint::front : Viewpoint::three_quarters,
                            aspect);
  Shot shot = shot_of(*camera, width, height);
  shot.seed = options.seed;
  shot.most_bounces = options.bounces.value_or(NONE);
  return {shot, sky_of(options, is_lit, *camera)};
}

// docs/performance.md has the measurements.
RenderKernel kernel_for(const DeviceInfo& device, unsigned threads, const World& world,
                        const RenderOptions& options) {
  constexpr size_t cached_bytes = size_t{16} << 20;
  constexpr unsigned few_threads = 4;
  const auto choose = [&](RenderKernel kernel, std::string_view reason) {
    detail::log(
        options.monitor, LogLevel::info,
        fmt::format("the {} kernel renders on {}: {}", to_string(kernel), device.id, reason));
    return kernel;
  };
  if (options.kernel != RenderKernel::automatic) return choose(options.kernel, "it was asked for");
  if (device.backend == Backend::cpu && shape_bytes(world) > cached_bytes) {
    if (threads > few_threads)
      return choose(RenderKernel::mega, "it was the faster on many threads");
    return choose(RenderKernel::split, "the scene outgrows the caches, and rays can wait in turns");
  }
  if (device.type == DeviceType::cpu)
    return choose(RenderKernel::mega, "there is no wait to hide, so queues would only cost time");
  return choose(RenderKernel::mega,
                "it needs the least memory, and was the faster on the one GPU that was timed");
}

// Unset if the device failed, and the CPU may take over.
std::optional<Picture> own_sums(Job job, Budget budget, Dealer& dealer,
                                const RenderOptions& options, const DeviceRequest& request) {
  const Device device(request);
  try {
    job.kernel = kernel_for(device.info(), device.threads(), job.world, options);
    const auto tracer = device.info().backend == Backend::cpu ? make_cpu_tracer(job)
                                                              : make_device_tracer(job, device);
    Picture picture = sum_batches(*tracer, job, budget, dealer, options.monitor);
    picture.device = device.info();
    picture.kernel = job.kernel;
    return picture;
  } catch (const DeviceError& error) {
    if (!detail::may_fall_back(request)) throw;
    detail::warn_of_fallback(options.monitor, error);
    return std::nullopt;
  }
}

void join_sums(Picture& picture, const primitives::Ranks& ranks) {
  for (std::vector<float>* image : {&picture.colour, &picture.albedo, &picture.normal})
    ranks.reduce(std::span(*image), std::plus());
  picture.rays = ranks.sum(picture.rays);
  picture.seconds = std::ranges::max(ranks.gather(picture.seconds));
}

// A device that fails takes its sums with it, so all ranks start again.
Picture shared_picture(const Job& job, Budget budget, const RenderOptions& options,
                       DeviceRequest request, const primitives::Ranks& ranks) {
  constexpr double paths_a_second = 1e6;
  const double paths = 1.0 * job.shot.width * job.shot.height * budget.samples;
  if (!request.cpu_seconds) request.cpu_seconds = paths / ranks.count() / paths_a_second;
  if (!request.monitor.log) request.monitor.log = options.monitor.log;
  while (true) {
    Dealer dealer(job.shot, budget, ranks);
    std::optional<Picture> picture = own_sums(job, budget, dealer, options, request);
    const Batch next = dealer.finish();
    const bool is_spoilt = ranks.any(!picture);
    if (!picture) {
      request.selector = "cpu";
    } else if (!is_spoilt) {
      join_sums(*picture, ranks);
      develop(*picture, next);
      return std::move(*picture);
    }
  }
}

}  // namespace

Picture render_world(const World& world, const RenderOptions& options, DeviceRequest request,
                     const primitives::Ranks& ranks) {
  const Budget budget = budget_of(options);
  const auto [shot, sky] = set_up(world, options);
  Picture picture = shared_picture({world, sky, shot, options.guides}, budget, options,
                                   std::move(request), ranks);
  picture.scene_bytes = shape_bytes(world);
  if (!world.lamp_choices.empty()) picture.exposure = exposure_for(picture.colour);
  return picture;
}

}  // namespace kernwell::render
