// The step that all schedules share: mega.cl and split.cl on devices, and those in cpu/.
// In each, a pixel has one path at a time, and starts its next sample as soon as that ends. So its
// light is summed in a fixed order, without atomics, however the work is divided.

// Calls shade(), and if the path ends, starts the pixel's next sample and adds CONTINUES.
// `pixel` is numbered as in pixel_at().
KW_FUNCTION uint advance(const KernelScene* scene, const CameraParams* view, Batch batch,
                         uint pixel, Hit hit, Path* path, Shadow* shadow, Sums* sums,
                         __global GuideSums* guides) {
  const uint outcome =
      shade(scene, view, hit, path, shadow, sums, has(scene, GUIDES) ? guides + pixel : guides);
  if ((outcome & CONTINUES) != 0 || path->sample + 1 == batch.end_sample) return outcome;
  *path = start_path(view, pixel, path->sample + 1);
  return outcome | CONTINUES;
}

enum Stage { ON_PATH, ON_SHADOW, WITHOUT_PIXEL, RETIRED };

// What a lane works on, besides its trace. Lanes take pixel after pixel, in mega.cl and on the CPU.
typedef struct PixelWork {
  Path path;
  Shadow shadow;
  Sums sums;
  uint pixel;
  uint outcome;  // Of the last advance().
  enum Stage stage;
} PixelWork;

KW_FUNCTION void start_idle(PixelWork* work, Tracer* tracer) {
  end_trace(tracer);
  tracer->found.hit.primitive = NONE;
  work->outcome = 0;
  work->stage = WITHOUT_PIXEL;
}

KW_FUNCTION void start_pixel(const CameraParams* view, Batch batch, uint pixel, Sums sums,
                             PixelWork* work) {
  work->pixel = pixel;
  work->sums = sums;
  work->path = start_path(view, pixel, batch.first_sample);
  work->outcome = CONTINUES;
}

// Takes in what the lane's ray has found. Returns whether the pixel needs another ray.
KW_FUNCTION bool end_ray(const KernelScene* scene, const CameraParams* view, Batch batch,
                         const Tracer* tracer, PixelWork* work, __global GuideSums* guides) {
  if (work->stage == ON_SHADOW) add_if_unblocked(scene, work->shadow, tracer->found, &work->sums);
  work->shadow = no_shadow();
  work->outcome &= CONTINUES;
  if (work->stage == ON_PATH)
    work->outcome = advance(scene, view, batch, work->pixel, tracer->found.hit, &work->path,
                            &work->shadow, &work->sums, guides);
  return work->outcome != 0;
}

KW_FUNCTION void start_ray(PixelWork* work, Tracer* tracer) {
  const bool is_shadow = (work->outcome & CASTS_SHADOW) != 0;
  work->stage = is_shadow ? ON_SHADOW : ON_PATH;
  Ray ray = work->path.ray;
  if (is_shadow) ray = work->shadow.ray;
  start_trace(tracer, ray, is_shadow ? query_for(work->shadow) : query_after(work->path.bounces));
}
