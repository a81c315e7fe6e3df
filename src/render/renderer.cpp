#include "render/renderer.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>

#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "base/text.hpp"
#include "render/device/check.hpp"
#include "render/preview.hpp"
#include "render/render_loop.hpp"
#include "runtime/fallback.hpp"

namespace kernwell::render {
namespace {

constexpr uint max_samples = 1 << 24;
constexpr uint longest_side = 1 << 16;
constexpr size_t max_pixels = size_t{1} << 28;

Budget budget_of(const RenderOptions& options) {
  if (options.samples > max_samples)
    throw UsageError(fmt::format("a pixel takes at most {} samples", max_samples));
  if (!std::isfinite(options.seconds) || options.seconds < 0)
    throw UsageError("the time to render is a number of seconds from 0 up");
  const uint by_default = options.seconds > 0 ? max_samples : 64;
  return {options.samples != 0 ? options.samples : by_default, options.seconds};
}

std::pair<uint, uint> size_of(const RenderOptions& options, const std::optional<Camera>& camera) {
  if (options.width == 0 && options.height == 0) {
    const float aspect = camera && camera->aspect > 0 ? camera->aspect : 4.0F / 3;
    return {1024, static_cast<uint>(std::lround(std::clamp(1024 / aspect, 1.0F, 4096.0F)))};
  }
  const size_t pixels = size_t{options.width} * options.height;
  if (pixels == 0 || pixels > max_pixels || max(options.width, options.height) > longest_side) {
    throw UsageError(fmt::format("a picture has from 1 to {} pixels, and at most {} a side",
                                 max_pixels, longest_side));
  }
  detail::require_memory(pixels * (options.guides ? 120 : 48), "a picture of that size needs");
  return {options.width, options.height};
}

EnvironmentMap sky_of(const RenderOptions& options, bool is_lit, const Camera& camera) {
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
  return is_lit ? EnvironmentMap{} : studio(camera.forward);
}

struct Setup {
  CameraParams view;
  EnvironmentMap sky;
  detail::HostArray<Primitive> cut_primitives{};
};

// Cuts away walls that keep the environment's light from the view. A closed room is opened only for
// the default environment.
void let_sky_in(const SceneData& world, const Camera& camera, float aspect,
                const RenderOptions& options, Setup& setup) {
  if (setup.sky.texels.empty() && largest(loaded(setup.sky.colour)) == 0) return;
  const SkyOcclusion occlusion = find_sky_occlusion(world, camera, aspect);
  const bool is_room = occlusion == SkyOcclusion::closed_room;
  if (occlusion == SkyOcclusion::none) return;
  if (is_room && options.environment != RenderOptions().environment)
    return detail::log(options.monitor, LogLevel::warning,
                       "the sky does not reach what the camera sees");
  detail::log(options.monitor, LogLevel::info,
              is_room ? "the camera is in a dark room, so the wall behind it lets the sky in"
                      : "the walls that the camera looks through let the sky in");
  setup.cut_primitives = cut_away(world, camera, aspect, occlusion);
}

Setup set_up(const SceneData& world, const RenderOptions& options) {
  const std::optional<Camera> chosen = chosen_camera(world.props, options);
  const auto [width, height] = size_of(options, chosen);
  const float aspect = static_cast<float>(width) / static_cast<float>(height);
  // A scene with its own lights is usually a room that is open to the front.
  Camera camera = chosen ? *chosen : frame_visible_side(world, Viewpoint::front, aspect);
  const bool is_lit = lights_itself(world, camera, aspect);
  if (!chosen && !is_lit) camera = frame_visible_side(world, Viewpoint::three_quarters, aspect);
  if (chosen && !world.geometry.bounds.is_empty() && !sees_anything(world, camera, aspect))
    detail::log(options.monitor, LogLevel::warning,
                "the camera sees next to nothing of the model; --camera auto frames it");
  Setup setup{camera_params_of(camera, width, height), sky_of(options, is_lit, camera)};
  setup.view.seed = options.seed;
  setup.view.max_bounces = options.bounces.value_or(NONE);
  if (!is_lit) let_sky_in(world, camera, aspect, options, setup);
  return setup;
}

// docs/performance.md has the measurements.
RenderKernel kernel_for(const DeviceInfo& device, const RenderOptions& options) {
  const auto choose = [&](RenderKernel kernel, std::string_view reason) {
    detail::log(
        options.monitor, LogLevel::info,
        fmt::format("the {} kernel renders on {}: {}", to_string(kernel), device.id, reason));
    return kernel;
  };
  if (device.backend == Backend::cpu) return choose(RenderKernel::mega, "the CPU has no other");
  if (options.kernel != RenderKernel::automatic) return choose(options.kernel, "it was asked for");
  return choose(RenderKernel::mega, "it was the faster on every device that was timed");
}

// This rank's sums. Unset if its device failed, and another has taken over.
std::optional<Picture> own_sums(Job job, Budget budget, WorkQueue& queue,
                                const RenderOptions& options, detail::DeviceWithFallback& choice,
                                double cpu_seconds) {
  const Device device = choice.open(cpu_seconds, options.monitor);
  const bool is_cpu = device.info().backend == Backend::cpu;
  try {
    job.kernel = kernel_for(device.info(), options);
    if (!is_cpu)
      check_device(device, job.kernel, job.scene().constants.features, job.world.geometry.depth,
                   options.monitor);
    const auto backend = is_cpu ? make_cpu_backend(job) : make_device_backend(job, device);
    Picture picture = sum_batches(*backend, job, budget, queue, options.monitor);
    picture.device = device.info();
    picture.kernel = job.kernel;
    return picture;
  } catch (const DeviceError& error) {
    if (is_cpu || !choice.fall_back(error, options.monitor)) throw;
    return std::nullopt;
  }
}

void join_sums(Picture& picture, const mpi::Communicator& ranks) {
  for (std::vector<float>* image : {&picture.colour, &picture.albedo, &picture.normal})
    ranks.allreduce(std::span(*image), std::plus());
  picture.rays = ranks.sum(picture.rays);
  picture.seconds = std::ranges::max(ranks.allgather(picture.seconds));
}

// The sums on a device that fails are lost, so all ranks then start again, in the time that is
// left.
Picture distributed_render(const Job& job, Budget budget, const RenderOptions& options,
                           DeviceRequest request, const mpi::Communicator& ranks) {
  constexpr double paths_per_second = 1e6;
  constexpr double time_for_one_pass = 1e-9;  // 0 would mean no limit.
  const double paths = 1.0 * job.view.width * job.view.height * budget.samples;
  detail::DeviceWithFallback device(std::move(request));
  while (true) {
    WorkQueue queue(job.view, budget, ranks);
    std::optional<Picture> picture =
        own_sums(job, budget, queue, options, device, paths / ranks.size() / paths_per_second);
    const auto [next, seconds_spent] = queue.finish();
    if (!ranks.any(!picture)) {
      join_sums(*picture, ranks);
      average_samples(*picture, next);
      return std::move(*picture);
    }
    if (budget.seconds > 0) budget.seconds = max(budget.seconds - seconds_spent, time_for_one_pass);
  }
}

}  // namespace

Picture render_scene(const SceneData& world, const RenderOptions& options, DeviceRequest request,
                     const mpi::Communicator& ranks) {
  const Budget budget = budget_of(options);
  const auto [view, sky, cut_primitives] = set_up(world, options);
  Picture picture = distributed_render({.world = world,
                                        .sky = sky,
                                        .view = view,
                                        .has_guides = options.guides,
                                        .cut_primitives = cut_primitives},
                                       budget, options, std::move(request), ranks);
  picture.scene_bytes = shape_bytes(world);
  if (!world.lamp_choices.empty()) picture.exposure = exposure_for(picture.colour);
  return picture;
}

}  // namespace kernwell::render
