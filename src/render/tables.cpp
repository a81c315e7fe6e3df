#include "render/tables.hpp"

#include "image/plan.hpp"
#include "render/integrator.hpp"

namespace kernwell::render {
namespace {

Xyz integrated_albedos(float cosine, float roughness) {
  constexpr uint count = 256;
  const Vec3 normal{0, 0, 1};
  const Vec3 view = on_sphere(cosine, 0.5F);
  const Facets facets = facets_of(normal, roughness, view);
  Vec3 sum{};
  for (uint i = 0; i < count; ++i) {
    // Hammersley's points. The lobes are symmetric, so half a turn will do.
    const float u = (static_cast<float>(i) + 0.5F) / count;
    const float turn = (share_of(reversed_bits(i)) + 0.5F / count) / 2;
    const Vec3 facet = visible_facet(facets, view, u, turn);
    const Vec3 light = mirrored(view, facet);
    const float lit = light.z > 0 ? unshadowed(facets, light.z) : 0;
    const float grazing = schlick_share(inner(view, facet));
    // Sheen is brightest near the horizon, so more points go there.
    const Vec3 low = on_sphere(u * u, turn);
    const float sheen = sheen_lobe(roughness, cosine, low.z, unit(view + low).z) * 4 * PI * u;
    sum = sum + vec3(lit * (1 - grazing), lit * grazing, sheen);
  }
  return storable(sum * (1.0F / count));
}

Tables made_tables() {
  Tables tables{};
  const auto share = [](uint index) { return static_cast<float>(index) / (TABLE_SIDE - 1); };
  for (uint i = 0; i < TABLE_SIDE * TABLE_SIDE; ++i) {
    tables.albedos[i] =
        integrated_albedos(max(squared(share(i % TABLE_SIDE)), 1e-4F), share(i / TABLE_SIDE));
  }
  for (uint i = 0; i < SRGB_LEVELS; ++i)
    tables.from_srgb[i] = static_cast<float>(image::light_of_srgb(i / 255.0));
  return tables;
}

}  // namespace

const Tables& shared_tables() {
  static const Tables tables = made_tables();
  return tables;
}

}  // namespace kernwell::render
