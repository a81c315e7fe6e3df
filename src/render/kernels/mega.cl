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

enum Stage { ON_PATH, ON_SHADOW, WITHOUT_PIXEL, RETIRED };

// What a lane works on, besides its trace.
typedef struct PixelWork {
  Path path;
  Shadow shadow;
  Sums sums;
  uint pixel;
  uint outcome;  // Of the last advance().
  enum Stage stage;
} PixelWork;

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
  end_trace(&tracer);
  PixelWork work;
  work.outcome = 0;
  work.stage = WITHOUT_PIXEL;
  for (uint missed_steps = 0; lanes_where(work.stage != RETIRED) != 0;) {
    const bool shades = trace_together(&scene, &tracer, stack, work.stage, &missed_steps);
    if (shades) missed_steps = 0;
    if (is_tracing(&scene, &tracer) || work.stage == RETIRED || (work.stage == ON_PATH && !shades))
      continue;

    if (work.stage == ON_SHADOW) add_if_unblocked(&scene, work.shadow, tracer.found, &work.sums);
    work.shadow = no_shadow();
    work.outcome &= CONTINUES;
    if (work.stage == ON_PATH)
      work.outcome = advance(&scene, &view, batch, work.pixel, tracer.found.hit, &work.path,
                             &work.shadow, &work.sums, guides);
    if (work.outcome == 0) {
      if (work.stage != WITHOUT_PIXEL) {
        cost_classes[work.pixel] = cost_class_of(work.sums.rays - film[work.pixel].rays,
                                                 batch.end_sample - batch.first_sample);
        film[work.pixel] = work.sums;
      }
      work.stage = RETIRED;
      work.pixel = take_pixel(batch, queued, counts);
      if (work.pixel == NONE) continue;
      work.sums = film[work.pixel];
      work.path = start_path(&view, work.pixel, batch.first_sample);
    }
    work.stage = (work.outcome & CASTS_SHADOW) != 0 ? ON_SHADOW : ON_PATH;
    Ray ray = work.path.ray;
    if (work.stage == ON_SHADOW) ray = work.shadow.ray;
    start_trace(&tracer, ray,
                work.stage == ON_SHADOW ? query_for(work.shadow) : query_after(work.path.bounces));
  }
}
