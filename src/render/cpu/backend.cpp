// The renderer's back end for the CPU: threads take short runs of pixels.
#include "render/backend.hpp"

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "render/cpu/pixel_run.hpp"

namespace kernwell::render {
namespace {

// For a scene that fits the cache, one path at a time is fastest.
void render_pixel(const KernelScene* scene, const CameraParams* view, Batch batch, uint pixel,
                  Sums* film, GuideSums* guides) {
  Sums sums = film[pixel];
  Path path = start_path(view, pixel, batch.first_sample);
  for (uint outcome = CONTINUES; (outcome & CONTINUES) != 0;) {
    Shadow shadow = no_shadow();
    const Hit hit = trace(scene, path.ray, query_after(path.bounces)).hit;
    outcome = advance(scene, view, batch, pixel, hit, &path, &shadow, &sums, guides);
    if ((outcome & CASTS_SHADOW) != 0)
      add_if_unblocked(scene, shadow, trace(scene, shadow.ray, query_for(shadow)), &sums);
  }
  film[pixel] = sums;
}

class CpuBackend final : public RenderBackend {
 public:
  CpuBackend(const Job& job, detail::InstructionSet set, size_t cached_primitives)
      : scene_(job.scene()),
        view_(job.view),
        set_(set),
        film_(view_, job.has_guides),
        fits_cache_(job.world.geometry.primitives.size() <= cached_primitives) {}

  [[nodiscard]] uint min_pixels() const override {
    return 1024 * static_cast<uint>(tbb::this_task_arena::max_concurrency());
  }

  void choose_pixels(std::span<const uint> chosen) override {
    pixels_.assign(chosen.begin(), chosen.end());
  }

  void trace(Batch batch) override {
    const uint run_pixels = fits_cache_ ? 16 : 64;
    detail::parallel_each(detail::divide_up(batch.pixel_count, run_pixels), 1, [&](size_t run) {
      const uint first = batch.first_pixel + static_cast<uint>(run) * run_pixels;
      const uint end = min(first + run_pixels, batch.first_pixel + batch.pixel_count);
      const auto pixels = std::span(pixels_).subspan(first, end - first);
      if (!fits_cache_)
        return run_with(set_,
                        [&](auto) { PixelRun(scene_, view_, batch, pixels, film_).render(); });
      run_with(set_, [&](auto) {
        for (const uint pixel : pixels)
          render_pixel(&scene_, &view_, batch, pixel, film_.sums.data(), film_.guides.data());
      });
    });
  }

  Film take_film() override { return std::exchange(film_, Film(view_, has(&scene_, GUIDES))); }

 private:
  KernelScene scene_;
  CameraParams view_;
  detail::InstructionSet set_;
  Film film_;
  bool fits_cache_;
  std::vector<uint> pixels_;
};

}  // namespace

std::unique_ptr<RenderBackend> make_cpu_backend(const Job& job, detail::InstructionSet set,
                                                size_t cached_primitives) {
  return std::make_unique<CpuBackend>(job, set, cached_primitives);
}

}  // namespace kernwell::render
