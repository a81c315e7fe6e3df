// The megakernel. Rays differ so much in length that a warp which waited for its longest would
// leave five lanes in six idle. So the lanes trace step by step, and a lane whose ray has ended
// gets its next one, or its next pixel, while the others are still under way. That is known as
// dynamic fetch, here with the shading in the same loop.
//
// Shading for one lane costs as much as for all. So ended lanes wait until the steps that they
// have missed are worth as much as the others would lose by the shading. Votes decide only when a
// lane takes its steps, and never which, so a pixel does not depend on its neighbours.

#define HAS_COSTLY_SHADING ((FEATURES & (GLOSS | TEXTURES | ENVIRONMENT_MAP)) != 0)

// More warps hide more latency, which is worth a few spilled registers.
#ifdef __CUDACC_RTC__
#undef KW_KERNEL
#define KW_KERNEL                                        \
  extern "C" __global__ __launch_bounds__(KW_GROUP_SIZE, \
                                          (HAS_COSTLY_SHADING ? 512 : 640) / KW_GROUP_SIZE)
#endif

// What the warp's work costs, in steps of a trace.
enum { SHADING_COST = HAS_COSTLY_SHADING ? 32 : 6, NEW_RAY_COST = 1 };

// A further round of primitives is worth it for so many lanes.
enum { LEAST_AT_PRIMITIVES = 10 };

// A bit for each lane of the warp for which this holds. Other devices would need barriers for that,
// so there each work-item answers for itself alone.
KW_FUNCTION uint lanes_where(bool holds) {
#if defined(KW_EMULATED_LANES)
  return (uint)holds;
#elif defined(__CUDACC_RTC__)
  return __ballot_sync(~0U, holds);
#else
  uint lanes;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                   : "=r"(lanes)
                   : "r"((uint)holds));
  return lanes;
#endif
}

// Traces until it pays to serve the lanes whose rays have ended. Returns whether it pays to shade
// too. `missed_steps` adds up what the lanes that wait for that have missed.
KW_FUNCTION bool trace_together(const KernelScene* scene, Tracer* tracer, Siblings* stack,
                                enum Stage stage, uint* missed_steps) {
  const uint on_path = lanes_where(stage == ON_PATH);
  const uint others = lanes_where(stage == ON_SHADOW || stage == WITHOUT_PIXEL);
  for (uint missed_by_others = 0;;) {
    if (is_at_node(tracer)) take_node_step(scene, tracer, stack);
    do {
      if (is_at_primitive(scene, tracer)) take_primitive_step(scene, tracer);
    } while (popcount(lanes_where(is_at_primitive(scene, tracer))) >= LEAST_AT_PRIMITIVES);
    const uint tracing = lanes_where(is_tracing(scene, tracer));
    *missed_steps += popcount(on_path & ~tracing);
    missed_by_others += popcount(others & ~tracing);
    const bool shades = *missed_steps >= SHADING_COST * popcount(tracing | others);
    if (shades || missed_by_others >= NEW_RAY_COST * popcount(tracing)) return shades;
  }
}

KW_KERNEL void render_pixels(__global const uchar* shapes, __global const uchar* images,
                             KernelSceneLayout layout, CameraParams view, Batch batch,
                             __global const uint* queued, __global uint* counts,
                             __global uchar* cost_classes, __global Sums* film,
                             __global GuideSums* guides) {
  const KernelScene scene = scene_in(shapes, images, layout);
  Siblings stack[STACK_DEPTH];
  Tracer tracer;
  PixelWork work;
  start_idle(&work, &tracer);
  for (uint missed_steps = 0; lanes_where(work.stage != RETIRED) != 0;) {
    const bool shades = trace_together(&scene, &tracer, stack, work.stage, &missed_steps);
    if (shades) missed_steps = 0;
    if (is_tracing(&scene, &tracer) || work.stage == RETIRED || (work.stage == ON_PATH && !shades))
      continue;

    if (!end_ray(&scene, &view, batch, &tracer, &work, guides)) {
      if (work.stage != WITHOUT_PIXEL) {
        cost_classes[work.pixel] = cost_class_of(work.sums.rays - film[work.pixel].rays,
                                                 batch.end_sample - batch.first_sample);
        film[work.pixel] = work.sums;
#ifdef KW_EMULATED_LANES
        // Without votes, more pixels gain nothing, and Mesa's llvmpipe ends a work-item's loops
        // after 65,535 rounds in all.
        return;
#endif
      }
      work.stage = RETIRED;
      const uint pixel = take_pixel(batch, queued, counts);
      if (pixel == NONE) continue;
      start_pixel(&view, batch, pixel, film[pixel], &work);
    }
    start_ray(&work, &tracer);
  }
}
