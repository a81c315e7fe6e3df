#include "render/origin.hpp"

#include <Imath/ImathBoxAlgo.h>
#include <fmt/format.h>

#include <kernwell/error.hpp>

namespace kernwell::render {

void include(Imath::Box3d& bounds, const Imath::V3d& point) {
  if (std::isfinite(point.x + point.y + point.z)) bounds.extendBy(point);
}

Imath::Box3d bounds_of(const Model& model) {
  std::vector<Imath::Box3d> own(model.meshes.size());
  for (size_t i = 0; const Mesh& mesh : model.meshes) {
    for (const uint vertex : mesh.corners) include(own[i], widened(mesh.positions.vec(vertex)));
    ++i;
  }
  Imath::Box3d bounds;
  for (const Placement& placement : model.placements) {
    if (own[placement.mesh].isEmpty()) continue;
    const Imath::Box3d placed = Imath::affineTransform(own[placement.mesh], placement.to_world);
    for (const Imath::V3d& corner : {placed.min, placed.max}) include(bounds, corner);
  }
  return bounds;
}

Imath::V3d origin_for(const Imath::Box3d& bounds) {
  constexpr double least_size = 1e-6;
  constexpr double sizes_away = 16;
  const double size = bounds.size().length();
  if (size > 0 && size < least_size) {
    throw Error(fmt::format("it is {:.2g} units across, and the least is {:g}; use a smaller unit",
                            size, least_size));
  }
  // From the nearest point, no coordinate grows.
  const Imath::V3d zero(0);
  const Imath::V3d nearest = size > 0 ? Imath::closestPointInBox(zero, bounds) : zero;
  return nearest.length() > sizes_away * size ? nearest : zero;
}

}  // namespace kernwell::render
