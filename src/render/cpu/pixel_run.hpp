#pragma once

#include <array>
#include <span>

#include "render/backend.hpp"
#include "render/integrator.hpp"

namespace kernwell::render {

// Renders a run of pixels on one thread. In a large scene, a lone ray would wait for memory nearly
// half of the time. So the thread has several lanes, as a GPU does. A lane that needs data from
// deep in the BVH prefetches it, and the next lane takes over.
class PixelRun {
 public:
  PixelRun(const KernelScene& scene, const CameraParams& view, Batch batch,
           std::span<const uint> pixels, Film& film)
      : scene_(scene), view_(view), batch_(batch), waiting_(pixels), film_(film) {}

  void render() {
    std::array<Lane, 8> lanes;
    for (Lane& lane : lanes) start_idle(&lane.work, &lane.tracer);
    for (size_t live = lanes.size(), turn = 0; live != 0; ++turn) {
      Lane& lane = lanes[turn % lanes.size()];
      while (lane.work.stage != RETIRED && trace_on(lane)) {
        if (!serve(lane)) --live;
      }
    }
  }

 private:
  struct Lane {
    Tracer tracer;
    PixelWork work;
    std::array<Siblings, STACK_DEPTH> stack;
  };

  template <class T>
  static void prefetch(const T* first, size_t count = 1) {
    __builtin_prefetch(first);
    __builtin_prefetch(reinterpret_cast<const char*>(first + count) - 1);
  }

  // Returns true at the end of the ray, or false to wait for memory.
  bool trace_on(Lane& lane) const {
    // Nodes lie level by level. The first ones, and their primitives, stay in the cache.
    constexpr uint cached_nodes = 512;
    Tracer& tracer = lane.tracer;
    for (;;) {
      const uint old_hit = tracer.found.hit.primitive;
      while (is_at_primitive(&scene_, &tracer)) take_primitive_step(&scene_, &tracer);
      if (const size_t hit = tracer.found.hit.primitive;
          hit != old_hit && lane.work.stage == ON_PATH && has(&scene_, SMOOTH_SHADING))
        prefetch(scene_.normals + 3 * hit, 3);
      const uint node = tracer.probe.traversal.node;
      if (node == NONE) return true;
      take_node_step(&scene_, &tracer, lane.stack.data());
      const uint next = tracer.probe.traversal.node;
      // NONE wraps around to 0.
      if (max(node, next + 1) <= cached_nodes) continue;
      if (next != NONE) prefetch(scene_.nodes + next);
      for (LeafPrimitives leaves = tracer.leaves; leaves.waiting != 0;)
        prefetch(scene_.primitives + next_primitive(&leaves));
      return false;
    }
  }

  // Gives the lane its next ray. Returns false if no pixel is left for it.
  bool serve(Lane& lane) {
    PixelWork& work = lane.work;
    if (!end_ray(&scene_, &view_, batch_, &lane.tracer, &work, film_.guides.data())) {
      if (work.stage != WITHOUT_PIXEL) film_.sums[work.pixel] = work.sums;
      work.stage = RETIRED;
      if (waiting_.empty()) return false;
      start_pixel(&view_, batch_, waiting_.front(), film_.sums[waiting_.front()], &work);
      waiting_ = waiting_.subspan(1);
    }
    start_ray(&work, &lane.tracer);
    return true;
  }

  KernelScene scene_;
  const CameraParams& view_;
  Batch batch_;
  std::span<const uint> waiting_;
  Film& film_;
};

}  // namespace kernwell::render
