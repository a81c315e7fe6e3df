#include "render/model.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>

#include "runtime/host.hpp"

namespace kernwell::render {

// Cofactors serve as the inverse transpose, and exist also where a mesh is flattened.
Affine normals_under(const Transform& transform) {
  const auto row = [&](int i) {
    return Imath::V3d(transform[i][0], transform[i][1], transform[i][2]);
  };
  const double size = max({row(0).length2(), row(1).length2(), row(2).length2(), 1e-200});
  const auto cofactor = [&](int i, int j) { return storable(vec_of(row(i).cross(row(j)) / size)); };
  return {cofactor(1, 2), cofactor(2, 0), cofactor(0, 1), {}};
}

void check_triangle_count(size_t triangles) {
  constexpr size_t peak_bytes_each = 160;
  if (triangles > most_triangles) {
    throw Error(
        fmt::format("it has {} triangles or more, and the limit is {}", triangles, most_triangles));
  }
  check_memory(triangles * peak_bytes_each, "its triangles need at least");
}

void check_memory(size_t bytes, std::string_view what_needs) {
  constexpr size_t always_there = size_t{64} << 20;
  if (bytes <= always_there) return;
  static const std::uint64_t allowed = detail::allowed_memory_bytes();
  if (bytes <= allowed) return;
  throw Error(
      fmt::format("{} {} bytes of memory, and this job may use {}", what_needs, bytes, allowed));
}

}  // namespace kernwell::render
