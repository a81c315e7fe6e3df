// The geometry at a point of a triangle, in the world's coordinates.

struct Surface {
  Spot spot;
  uint instance, flags;
  __global const Material* material;
  Vec3 point;
  Vec3 to_b, to_c;  // The edges from the first corner.
  Vec3 front;       // The triangle's own normal.
  float clearance;  // How far rounding may have put the point off the triangle.
};

KW_FUNCTION bool is_instanced(const Stage* stage, const Surface* surface) {
  return has(stage, INSTANCES) && surface->instance != NONE;
}

KW_FUNCTION float handedness_of(const Stage* stage, const Surface* surface) {
  return is_instanced(stage, surface) ? stage->instances[surface->instance].handedness : 1;
}

KW_FUNCTION Surface surface_at(const Stage* stage, Spot spot, uint instance) {
  const Item item = stage->items[spot.item];
  Surface surface;
  surface.spot = spot;
  surface.instance = instance;
  surface.flags = item.flags;
  surface.material = stage->materials + item.material;
  surface.to_b = corner_b(item) - corner_a(item);
  surface.to_c = corner_c(item) - corner_a(item);
  surface.point = corner_a(item) + (surface.to_b * spot.weights.y + surface.to_c * spot.weights.z);
  float size =
      largest(magnitudes(corner_a(item)) + magnitudes(surface.to_b) + magnitudes(surface.to_c));
  if (is_instanced(stage, &surface)) {
    const Affine to_world = stage->instances[instance].to_world;
    surface.point = moved_by(to_world, surface.point);
    surface.to_b = turned_by(to_world, surface.to_b);
    surface.to_c = turned_by(to_world, surface.to_c);
    size = largest(combined(magnitudes(loaded(to_world.x)), magnitudes(loaded(to_world.y)),
                            magnitudes(loaded(to_world.z)), grey(size)) +
                   magnitudes(loaded(to_world.origin)));
  }
  surface.front = unit(crossed(surface.to_b, surface.to_c)) * handedness_of(stage, &surface);
  surface.clearance = 5e-7F * size;
  if (is_instanced(stage, &surface)) return surface;
  // A triangle that lies along two axes needs far less: see is_behind().
  const Vec3 reach = (magnitudes(surface.to_b) + magnitudes(surface.to_c)) * 2.0F +
                     magnitudes(corner_a(item)) * 5e-7F;
  surface.clearance =
      min(surface.clearance, inner(magnitudes(surface.front), reach) + 1e-10F * size);
  return surface;
}

// Where a ray in this direction may start without hitting the surface itself.
KW_FUNCTION Vec3 lifted(const Surface* surface, Vec3 direction) {
  const float side = inner(surface->front, direction) < 0 ? -1.0F : 1.0F;
  return surface->point + surface->front * (side * surface->clearance);
}

// From two 16-bit coordinates on an unfolded octahedron.
KW_FUNCTION Vec3 unpacked_direction(uint bits) {
  const float x = (float)(short)bits * (1.0F / 32767);
  const float y = (float)(short)(bits >> 16) * (1.0F / 32767);
  const float z = 1 - fabs(x) - fabs(y);
  const float fold = max(-z, 0.0F);
  return unit(vec3(x - copysign(fold, x), y - copysign(fold, y), z));
}

KW_FUNCTION Vec3 direction_at(__global const uint* corners, Spot spot) {
  __global const uint* own = corners + (size_t)spot.item * 3;
  return combined(unpacked_direction(own[0]), unpacked_direction(own[1]),
                  unpacked_direction(own[2]), spot.weights);
}

// On the side of the triangle's front, whichever way the file has it.
KW_FUNCTION Vec3 smooth_normal(const Stage* stage, const Surface* surface) {
  if (!has(stage, SMOOTH_SHADING) || (surface->flags & HAS_NORMALS) == 0) return surface->front;
  Vec3 normal = direction_at(stage->normals, surface->spot);
  if (is_instanced(stage, surface)) {
    const Affine to_mesh = stage->instances[surface->instance].to_mesh;
    const Frame columns = {loaded(to_mesh.x), loaded(to_mesh.y), loaded(to_mesh.z)};
    normal = into_frame(columns, normal);
  }
  normal = unit(normal) * (inner(normal, surface->front) < 0 ? -1.0F : 1.0F);
  return is_unit(normal) ? normal : surface->front;
}

// The directions in which a normal map's red and green point. Green is up, against v.
KW_FUNCTION Frame tangent_frame(const Stage* stage, const Surface* surface, __global const Map* map,
                                Vec3 normal) {
  const Spot spot = surface->spot;
  Vec3 tangent;
  float handedness = handedness_of(stage, surface);
  if ((surface->flags & HAS_TANGENTS) != 0) {
    tangent = direction_at(stage->tangents, spot);
    if ((stage->tangents[(size_t)spot.item * 3] & 1) != 0) handedness = -handedness;
    if (is_instanced(stage, surface))
      tangent = turned_by(stage->instances[surface->instance].to_world, tangent);
  } else {
    const Uv a = mapped(map, uv_of_corner(stage, spot.item, map->uv_set, 0));
    const Uv b = mapped(map, uv_of_corner(stage, spot.item, map->uv_set, 1));
    const Uv c = mapped(map, uv_of_corner(stage, spot.item, map->uv_set, 2));
    const float turn = (b.u - a.u) * (c.v - a.v) < (c.u - a.u) * (b.v - a.v) ? -1.0F : 1.0F;
    tangent = (surface->to_b * (c.v - a.v) - surface->to_c * (b.v - a.v)) * turn;
    handedness *= -turn;
  }
  tangent = unit(tangent - normal * inner(normal, tangent));
  const Frame frame = {tangent, crossed(normal, tangent) * handedness, normal};
  return frame;
}

KW_FUNCTION Vec3 mapped_normal(const Stage* stage, const Surface* surface, uint kind, float scale,
                               Vec3 smooth) {
  if (!has(stage, NORMAL_MAPS) || surface->material->maps[kind] == NONE) return smooth;
  __global const Map* map = stage->maps + surface->material->maps[kind];
  const Vec3 tilt = look_up(stage, map, surface->spot, false).colour * 2.0F - grey(1);
  const Vec3 normal =
      unit(out_of_frame(tangent_frame(stage, surface, map, smooth), tilt * vec3(scale, scale, 1)));
  return is_unit(normal) ? normal : smooth;
}

// Bends a shading normal just so far that it mirrors the view above the triangle, whose normal on
// the viewer's side is `up`. Otherwise outlines and strong bumps would have black fringes.
KW_FUNCTION Vec3 usable_normal(Vec3 normal, Vec3 up, Vec3 view) {
  const Vec3 reflection = mirrored(view, normal);
  const float shortfall = min(0.01F, 0.9F * inner(view, up)) - inner(reflection, up);
  if (shortfall <= 0 && inner(view, normal) > 0) return normal;
  const Vec3 bent = unit(view + unit(reflection + up * max(shortfall, 0.0F)));
  return is_unit(bent) ? bent : up;
}
