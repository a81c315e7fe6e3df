// The queue from which the megakernel's lanes take their pixels. A warp is slowed by every kind of
// work that any of its lanes has, so the pixels are grouped by the rays that their last samples
// took: glass and the like, other surfaces, the ground, and the background. The costliest go first,
// which also shortens the wait for the last lanes.

KW_FUNCTION uchar cost_class_of(uint rays, uint samples) {
  return (uchar)((uint)(rays > samples) + (uint)(rays > 2 * samples) + (uint)(rays > 12 * samples));
}

// Each class has room in `queued` for the whole batch. `counts` must start at 0.
KW_KERNEL void queue_pixels(Batch batch, __global const uint* pixels,
                            __global const uchar* cost_classes, __global uint* queued,
                            __global uint* counts) {
  if (get_global_id(0) >= batch.pixel_count) return;
  const uint pixel = pixels[batch.first_pixel + get_global_id(0)];
  // With a fixed address, a warp's additions become one, and its pixels stay together.
#pragma unroll
  for (uint group = 0; group < COST_CLASSES; ++group) {
    if (cost_classes[pixel] == group)
      queued[(size_t)group * batch.pixel_count + atomic_add(counts + group, 1U)] = pixel;
  }
}

// Returns NONE once all are taken. The last of `counts` is the number that has been asked for.
KW_FUNCTION uint take_pixel(Batch batch, __global const uint* queued, __global uint* counts) {
  uint place = atomic_add(counts + COST_CLASSES, 1U);
  if (place >= batch.pixel_count) return NONE;
  uint group = COST_CLASSES - 1;
  for (; place >= counts[group]; --group) place -= counts[group];
  return queued[(size_t)group * batch.pixel_count + place];
}
