// The step that all schedules share: mega.cl and split.cl on devices, and cpu/backend.cpp.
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
