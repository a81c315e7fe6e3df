#pragma once

#include <kernwell/render.hpp>
#include <memory>
#include <span>
#include <vector>

#include "base/instruction_set.hpp"
#include "render/scene/scene_data.hpp"
#include "runtime/program/program_source.hpp"

namespace kernwell::render {

// Each pixel's sums over its samples, in the order of pixel_at().
struct Film {
  std::vector<Sums> sums;
  std::vector<GuideSums> guides;

  Film(const CameraParams& view, bool has_guides)
      : sums(size_t{view.width} * view.height), guides(has_guides ? sums.size() : 0) {}
};

struct Job {
  const SceneData& world;
  const EnvironmentMap& sky;
  CameraParams view;
  bool has_guides = false;
  RenderKernel kernel = RenderKernel::mega;
  std::span<const Primitive> cut_primitives{};  // If set, replaces the scene's: see cut_away().
  std::optional<float> ground_height{};         // Only with a sky that has texels.
  bool is_transparent = false;                  // Only with guides, which hold alpha.
  float clamp = 0;
  uint left_out = 0;  // Features of the scene.

  [[nodiscard]] KernelScene scene() const {
    KernelScene scene = world.kernel_scene(sky, has_guides, left_out);
    if (!cut_primitives.empty()) scene.primitives = cut_primitives.data();
    SceneConstants& constants = scene.constants;
    constants.features |= (cut_primitives.empty() ? 0 : CUTAWAY) | (ground_height ? GROUND : 0) |
                          (is_transparent ? CLEAR_BACKDROP : 0) | (clamp > 0 ? CLAMPING : 0);
    constants.ground_height = ground_height.value_or(0);
    constants.ground_irradiance = sky.irradiance;
    constants.clamp = clamp;
    return scene;
  }
};

// What the render loop needs from a back end.
class RenderBackend {
 public:
  RenderBackend() = default;
  RenderBackend(const RenderBackend&) = delete;
  RenderBackend& operator=(const RenderBackend&) = delete;
  virtual ~RenderBackend() = default;

  // The fewest pixels that keep the device busy.
  [[nodiscard]] virtual uint min_pixels() const = 0;
  // The list that batches refer to, in the numbers of pixel_at(). It is needed before trace().
  virtual void choose_pixels(std::span<const uint> chosen) = 0;
  // Adds a batch to the film, and waits for it.
  virtual void trace(Batch batch) = 0;
  // Returns the film, and starts an empty one.
  virtual Film take_film() = 0;
};

// Works on the caller's threads. A scene of up to `cached_primitives` is taken to fit the cache.
std::unique_ptr<RenderBackend> make_cpu_backend(
    const Job& job, detail::InstructionSet set = detail::best_instruction_set(),
    size_t cached_primitives = 100'000);
std::unique_ptr<RenderBackend> make_device_backend(const Job& job, const Device& device);

detail::ProgramSource render_program(RenderKernel kernel, uint features, uint depth,
                                     uint group_size);
// The device memory that a scene needs, without its textures.
size_t shape_bytes(const SceneData& world);

}  // namespace kernwell::render
