// What a ray hits. The triangle test is watertight in the way of Woop, Benthin and Wald: corners are
// sheared into the ray's plane, where neighbours decide about a shared edge from the same numbers.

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

// The two products whose difference is the area that an edge spans with the ray. They are compared
// and not subtracted, since a compiler could fuse one of them into the subtraction.
struct Edge {
  float plus, minus;
};

KW_FUNCTION Edge edge_between(Vec3 from, Vec3 to) {
  const Edge edge = {from.x * to.y, from.y * to.x};
  return edge;
}

KW_FUNCTION uint sides_of(Edge edge) {
  return (uint)(edge.plus > edge.minus) | (uint)(edge.plus < edge.minus) << 1;
}

enum { SEEN_FROM_BEHIND = 1, SEEN_FROM_THE_FRONT = 2 };

KW_FUNCTION Spot spot_of(Hit hit) {
  const Spot spot = {hit.item, vec3(1 - hit.weight_b - hit.weight_c, hit.weight_b, hit.weight_c)};
  return spot;
}

KW_FUNCTION bool lets_through(const Stage* stage, const Item* item, Hit hit, uint luck) {
  if (!has(stage, TRANSPARENCY) || (item->flags & (IS_MASKED | IS_BLENDED)) == 0) return false;
  const float opacity = opacity_at(stage, stage->materials + item->material, spot_of(hit));
  return share_of(hashed(hashed(luck + hit.instance) + hit.item)) > opacity;
}

// A ray in the coordinates of one tree.
struct Probe {
  Walk walk;
  Frame shear;
  uint instance, luck;
  enum Query query;
};

KW_FUNCTION void test_triangle(const Stage* stage, const Probe* probe, const Item* item, uint index,
                               Hit* nearest) {
  const Vec3 a = into_frame(probe->shear, loaded(item->a) - probe->walk.origin);
  const Vec3 b = into_frame(probe->shear, loaded(item->b) - probe->walk.origin);
  const Vec3 c = into_frame(probe->shear, loaded(item->c) - probe->walk.origin);
  const Edge bc = edge_between(b, c);
  const Edge ca = edge_between(c, a);
  const Edge ab = edge_between(a, b);
  const uint sides = sides_of(bc) | sides_of(ca) | sides_of(ab);
  if (sides != SEEN_FROM_BEHIND && sides != SEEN_FROM_THE_FRONT) return;
  if (probe->query == FIRST_SEEN && sides == SEEN_FROM_BEHIND &&
      (item->flags & HIDES_ITS_BACK) != 0)
    return;

  const Vec3 areas = magnitudes(vec3(bc.plus - bc.minus, ca.plus - ca.minus, ab.plus - ab.minus));
  const Vec3 weights = areas * (1 / max(areas.x + areas.y + areas.z, 1e-37F));
  const Hit hit = {inner(weights, vec3(a.z, b.z, c.z)), weights.y, weights.z, index,
                   probe->instance};
  if (hit.distance > 0 && hit.distance < nearest->distance &&
      !lets_through(stage, item, hit, probe->luck))
    *nearest = hit;
}

KW_FUNCTION bool is_answered(const Probe* probe, const Hit* hit) {
  return probe->query == ANY_HIT && hit->item != NONE;
}

KW_FUNCTION void trace_instance(const Stage* stage, Ray ray, enum Query query, uint index,
                                Siblings* stack, Hit* hit) {
  __global const Instance* instance = stage->instances + index;
  const Vec3 origin = moved_by(instance->to_mesh, loaded(ray.origin));
  const Vec3 direction = turned_by(instance->to_mesh, loaded(ray.direction));
  Probe probe = {start_walk(origin, direction, instance->root), shear_along(direction), index,
                 ray.luck, query};
  do {
    Items items = visit_next_node(stage, &probe.walk, hit->distance, stack);
    while (items.waiting != 0) {
      const uint taken = take_item(&items);
      const Item item = stage->items[taken];
      test_triangle(stage, &probe, &item, taken, hit);
    }
  } while (!is_answered(&probe, hit) && resume(&probe.walk, stack));
}

KW_FUNCTION Hit trace(const Stage* stage, Ray ray, enum Query query) {
  Siblings stack[STACK_DEPTH];  // NOLINT(*-avoid-c-arrays)
  Hit hit = {ray.reach, 0, 0, NONE, NONE};
  Probe probe = {start_walk(loaded(ray.origin), loaded(ray.direction), 0),
                 shear_along(loaded(ray.direction)), NONE, ray.luck, query};
  do {
    Items items = visit_next_node(stage, &probe.walk, hit.distance, stack);
    while (items.waiting != 0) {
      const uint taken = take_item(&items);
      const Item item = stage->items[taken];
      if (has(stage, INSTANCES) && (item.flags & IS_INSTANCE) != 0)
        trace_instance(stage, ray, query, item.instance, stack + probe.walk.depth, &hit);
      else
        test_triangle(stage, &probe, &item, taken, &hit);
    }
  } while (!is_answered(&probe, &hit) && resume(&probe.walk, stack));
  return hit;
}
