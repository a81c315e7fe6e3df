#include "render/origin.hpp"

#include <Imath/ImathBoxAlgo.h>
#include <fmt/format.h>

#include <kernwell/error.hpp>

namespace kernwell::render {

void add_if_finite(Imath::Box3d& bounds, const Imath::V3d& point) {
  if (std::isfinite(point.x + point.y + point.z)) bounds.extendBy(point);
}

Imath::Box3d bounds_of(const Model& model) {
  std::vector<Imath::Box3d> own(model.meshes.size());
  for (size_t i = 0; const Mesh& mesh : model.meshes) {
    for (const uint vertex : mesh.corners)
      add_if_finite(own[i], widened(mesh.positions.vec(vertex)));
    ++i;
  }
  Imath::Box3d bounds;
  for (const Placement& placement : model.placements) {
    const Imath::Box3d placed = Imath::affineTransform(own[placement.mesh], placement.to_world);
    if (placed.isEmpty()) continue;
    for (const Imath::V3d& corner : {placed.min, placed.max}) add_if_finite(bounds, corner);
  }
  return bounds;
}

Imath::V3d origin_for(const Imath::Box3d& bounds) {
  constexpr double least_size = 1e-6;
  constexpr double sizes_away = 16;
  const double size = bounds.size().length();
  if (size == 0) return Imath::V3d(0);
  if (size < least_size) {
    throw Error(fmt::format("it is {:.2g} units across, and the least is {:g}; use a smaller unit",
                            size, least_size));
  }
  // From the nearest point, no coordinate grows.
  const Imath::V3d nearest = Imath::closestPointInBox(Imath::V3d(0), bounds);
  return nearest.length() > sizes_away * size ? nearest : Imath::V3d(0);
}

}  // namespace kernwell::render
