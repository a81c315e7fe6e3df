// What a ray hits. The triangle test is watertight in the way of Woop, Benthin and Wald: corners
// are sheared into the ray's plane, where neighbours decide about a shared edge from the same
// numbers.

struct __attribute__((aligned(16))) Ray {
  Xyz origin;
  float reach;
  Xyz direction;
  uint luck;  // Decides which half-transparent triangles stop it.
};

struct Hit {
  float distance;
  float weight_b, weight_c;
  uint item;  // NONE for a miss.
  uint instance;
};

enum Query { FIRST_HIT, FIRST_SEEN, ANY_HIT };

// Takes offsets from the ray's origin to (0, 0, distance) if they are on the ray.
KW_FUNCTION Frame shear_along(Vec3 d) {
  const Vec3 size = magnitudes(d);
  const bool is_x = size.x > max(size.y, size.z);
  const bool is_y = !is_x && size.y > size.z;
  const Vec3 axis = vec3((float)is_x, (float)is_y, (float)(!is_x && !is_y));
  const Vec3 second = vec3(axis.z, axis.x, axis.y);
  const Vec3 third = vec3(axis.y, axis.z, axis.x);
  const float inverse = 1 / inner(d, axis);
  const Vec3 along = axis * inverse;
  const Frame shear = {(second - along * inner(d, second)) * (inverse < 0 ? -1.0F : 1.0F),
                       third - along * inner(d, third), along};
  return shear;
}

// In a fixed order, so that two triangles take a corner that they share to the same point.
KW_FUNCTION Corners projected(Corners xs, Corners ys, Corners zs, Vec3 axis) {
  return scaled_and_added(zs, axis.z, scaled_and_added(ys, axis.y, xs * axis.x));
}

KW_FUNCTION Spot spot_of(Hit hit) {
  const Spot spot = {hit.item, vec3(1 - hit.weight_b - hit.weight_c, hit.weight_b, hit.weight_c)};
  return spot;
}

KW_FUNCTION bool lets_through(const Stage* stage, FetchedItem item, Hit hit, uint luck) {
  if (!has(stage, TRANSPARENCY) || (item.flags & (IS_MASKED | IS_BLENDED)) == 0) return false;
  const float opacity = opacity_at(stage, stage->materials + item.material, spot_of(hit));
  return share_of(hashed(hashed(luck + hit.instance) + hit.item)) > opacity;
}

// A ray in the coordinates of one tree.
struct Probe {
  Walk walk;
  Frame shear;
  Vec3 direction;
  uint instance, luck;
  enum Query query;
};

KW_FUNCTION void test_triangle(const Stage* stage, const Probe* probe, uint index, Hit* nearest) {
  FetchedItem item = stage->items[index];
  const Corners xs = relative_to(&item.xs, probe->walk.origin.x);
  const Corners ys = relative_to(&item.ys, probe->walk.origin.y);
  const Corners zs = relative_to(&item.zs, probe->walk.origin.z);
  const Corners across = projected(xs, ys, zs, probe->shear.x);
  const Corners up = projected(xs, ys, zs, probe->shear.y);
  // These differ by the area that each edge spans with the ray. They are compared, and not
  // subtracted, since a compiler could fuse just one of them into the subtraction.
  const Corners plus = across * rotated(up);
  const Corners minus = up * rotated(across);
  const bool is_from_behind = any_less(minus, plus);
  if (is_from_behind == any_less(plus, minus)) return;
  if (probe->query == FIRST_SEEN && (item.flags & HIDES_ITS_BACK) != 0 && is_from_behind) return;

  const Vec3 areas = magnitudes(as_vec3(rotated(plus - minus)));
  const Vec3 weights = areas * (1 / max(areas.x + areas.y + areas.z, 1e-37F));
  const Hit hit = {inner(weights, as_vec3(projected(xs, ys, zs, probe->shear.z))), weights.y,
                   weights.z, index, probe->instance};
  if (hit.distance > 0 && hit.distance < nearest->distance &&
      !lets_through(stage, item, hit, probe->luck))
    *nearest = hit;
}

KW_FUNCTION Probe start_probe(Vec3 origin, Vec3 direction, uint root, uint instance, uint luck,
                              enum Query query) {
  const Probe probe = {start_walk(origin, direction, root),
                       shear_along(direction),
                       direction,
                       instance,
                       luck,
                       query};
  return probe;
}

KW_FUNCTION bool is_answered(const Probe* probe, const Hit* hit) {
  return probe->walk.node == NONE || (probe->query == ANY_HIT && hit->item != NONE);
}

KW_FUNCTION void trace_instance(const Stage* stage, const Probe* outer, uint index, Siblings* stack,
                                Hit* hit) {
  __global const Instance* instance = stage->instances + index;
  Probe probe = start_probe(moved_by(instance->to_mesh, outer->walk.origin),
                            turned_by(instance->to_mesh, outer->direction), instance->root, index,
                            outer->luck, outer->query);
  while (!is_answered(&probe, hit)) {
    Items items = visit_node(stage, &probe.walk, hit->distance, stack);
    while (items.waiting != 0) test_triangle(stage, &probe, take_item(&items), hit);
  }
}

// A trace that goes a step at a time, so that the CPU can work on one while memory serves another.
struct Search {
  Probe probe;
  Items items;
  Hit hit;
};

KW_FUNCTION Search start_search(Ray ray, enum Query query) {
  const Search search = {
      start_probe(loaded(ray.origin), loaded(ray.direction), 0, NONE, ray.luck, query),
      {0, 0, 0},
      {ray.reach, 0, 0, NONE, NONE}};
  return search;
}

// Returns whether there is more to do.
KW_FUNCTION bool take_step(const Stage* stage, Search* search, Siblings* stack) {
  while (search->items.waiting != 0) {
    const uint index = take_item(&search->items);
    if (has(stage, INSTANCES) && (stage->items[index].flags & IS_INSTANCE) != 0) {
      trace_instance(stage, &search->probe, stage->items[index].instance,
                     stack + search->probe.walk.depth, &search->hit);
    } else {
      test_triangle(stage, &search->probe, index, &search->hit);
    }
  }
  if (is_answered(&search->probe, &search->hit)) return false;
  search->items = visit_node(stage, &search->probe.walk, search->hit.distance, stack);
  return true;
}

KW_FUNCTION Hit trace(const Stage* stage, Ray ray, enum Query query) {
  Siblings stack[STACK_DEPTH];  // NOLINT(*-avoid-c-arrays)
  Search search = start_search(ray, query);
  while (take_step(stage, &search, stack)) {
  }
  return search.hit;
}
