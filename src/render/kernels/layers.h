// From a material to its lobes. Each layer passes on the light that it does not reflect, so a white
// surface neither gains nor loses any. These functions take and return that share.

// Gloss with the light that bounces between facets restored, in Turquin's way.
struct Gloss {
  Vec3 head_on, grazing, albedo;
};

KW_FUNCTION Gloss gloss_of(Vec3 head_on, float grazing, Vec3 albedos) {
  const Vec3 gain = grey(1) + head_on * (1 / (albedos.x + albedos.y) - 1);
  const Gloss gloss = {head_on * gain, gain * grazing,
                       (head_on * albedos.x + grey(grazing * albedos.y)) * gain};
  return gloss;
}

KW_FUNCTION void add_gloss(Bsdf* bsdf, Gloss gloss, float share) {
  bsdf->head_on = bsdf->head_on + gloss.head_on * share;
  bsdf->grazing = bsdf->grazing + gloss.grazing * share;
  bsdf->albedo = bsdf->albedo + gloss.albedo * share;
  bsdf->gloss_odds += average(gloss.albedo) * share;
}

KW_FUNCTION Texel surface_texel(const Stage* stage, const Surface* surface, uint kind) {
  return texel_at(stage, surface->material, kind, surface->spot);
}

KW_FUNCTION Vec3 shading_normal(const Stage* stage, const Surface* surface, const Bsdf* bsdf,
                                uint kind, float scale, Vec3 smooth) {
  if (!has(stage, SMOOTH_SHADING | NORMAL_MAPS)) return bsdf->up;
  const Vec3 normal = mapped_normal(stage, surface, kind, scale, smooth);
  return usable_normal(normal * inner(bsdf->up, surface->front), bsdf->up, bsdf->view);
}

KW_FUNCTION float lay_coat(const Stage* stage, const Surface* surface, Vec3 smooth, Bsdf* bsdf) {
  __global const Material* material = surface->material;
  const float roughness =
      material->coat_roughness * surface_texel(stage, surface, COAT_ROUGHNESS_MAP).colour.y;
  const Vec3 normal =
      shading_normal(stage, surface, bsdf, COAT_NORMAL_MAP, material->coat_normal_scale, smooth);
  bsdf->coat = material->coat * surface_texel(stage, surface, COAT_MAP).colour.x;
  bsdf->coat_facets = facets_of(normal, roughness, bsdf->view);
  const Vec3 albedos = albedos_at(stage->tables->albedos, bsdf->coat_facets.view_cosine, roughness);
  bsdf->coat_odds = bsdf->coat * (COAT_REFLECTANCE * albedos.x + albedos.y);
  bsdf->albedo = grey(bsdf->coat_odds);
  return saturated(1 - bsdf->coat_odds);
}

KW_FUNCTION float lay_sheen(const Stage* stage, const Surface* surface, float share, Bsdf* bsdf) {
  __global const Material* material = surface->material;
  const Vec3 colour = loaded(material->sheen) * surface_texel(stage, surface, SHEEN_MAP).colour;
  bsdf->sheen_roughness =
      material->sheen_roughness * surface_texel(stage, surface, SHEEN_ROUGHNESS_MAP).alpha;
  const float raw =
      albedos_at(stage->tables->albedos, bsdf->facets.view_cosine, bsdf->sheen_roughness).z;
  // At a grazing view the bare lobe would reflect more than it gets.
  bsdf->sheen = colour * (share / max(raw, 1.0F));
  bsdf->albedo = bsdf->albedo + bsdf->sheen * raw;
  bsdf->diffuse_odds = average(bsdf->sheen) * max(raw, 0.01F);
  return share * saturated(1 - largest(colour) * min(raw, 1.0F));
}

KW_FUNCTION float lay_solid_glass(const Stage* stage, const Surface* surface, Vec3 base,
                                  float roughness, float glass, float share, Bsdf* bsdf) {
  const float ior = surface->material->ior;
  bsdf->eta = inner(bsdf->up, surface->front) > 0 ? ior : 1 / ior;
  bsdf->glass = share * glass;
  bsdf->glass_odds = bsdf->glass;
  // The way in and the way out tint it by the base colour together.
  bsdf->glass_tint = vec3(root_or_zero(base.x), root_or_zero(base.y), root_or_zero(base.z));
  bsdf->albedo = bsdf->albedo + base * bsdf->glass;
  if (surface->material->glass_table != NONE) {
    const Vec3 kept = albedos_at(stage->glass_albedos + surface->material->glass_table,
                                 bsdf->facets.view_cosine, roughness);
    bsdf->glass /= bsdf->eta > 1 ? kept.x : kept.y;
  }
  return share * (1 - glass);
}

KW_FUNCTION float lay_varnish(const Stage* stage, const Surface* surface, Vec3 albedos, float share,
                              Bsdf* bsdf) {
  __global const Material* material = surface->material;
  const float strength = material->specular * surface_texel(stage, surface, SPECULAR_MAP).alpha;
  const Vec3 colour =
      loaded(material->specular_colour) * surface_texel(stage, surface, SPECULAR_COLOUR_MAP).colour;
  const float head_on = head_on_reflectance(material->ior);
  const Gloss gloss = gloss_of(at_most_one(colour * head_on) * strength,
                               grazing_reflectance(head_on) * strength, albedos);
  add_gloss(bsdf, gloss, share);
  return share * saturated(1 - largest(gloss.albedo));
}

KW_FUNCTION float lay_glossy_layers(const Stage* stage, const Surface* surface, Vec3 base,
                                    float share, Bsdf* bsdf) {
  __global const Material* material = surface->material;
  const Vec3 rough = surface_texel(stage, surface, ROUGHNESS_MAP).colour;
  const bool is_packed = material->maps[METAL_MAP] == material->maps[ROUGHNESS_MAP];
  const float metal =
      material->metal * (is_packed ? rough : surface_texel(stage, surface, METAL_MAP).colour).z;
  const float roughness = material->roughness * rough.y;
  bsdf->facets = facets_of(bsdf->facets.normal, roughness, bsdf->view);
  const Vec3 albedos = albedos_at(stage->tables->albedos, bsdf->facets.view_cosine, roughness);
  add_gloss(bsdf, gloss_of(base, 1, albedos), share * metal);
  share *= saturated(1 - metal);

  float clear = 0;
  if (has(stage, THIN_GLASS | SOLID_GLASS))
    clear = saturated(material->transmission *
                      surface_texel(stage, surface, TRANSMISSION_MAP).colour.x);
  const bool is_solid = has(stage, SOLID_GLASS) && (surface->flags & IS_SOLID) != 0;
  if (is_solid) share = lay_solid_glass(stage, surface, base, roughness, clear, share, bsdf);
  share = lay_varnish(stage, surface, albedos, share, bsdf);
  if (is_solid || !has(stage, THIN_GLASS)) return share;
  const Vec3 passed = base * (share * clear);
  bsdf->thin = passed * (1 / (albedos.x + albedos.y));
  bsdf->thin_odds = average(passed);
  bsdf->albedo = bsdf->albedo + passed;
  return share * (1 - clear);
}

KW_FUNCTION Bsdf black_bsdf(Vec3 view, Vec3 up) {
  Bsdf bsdf;
  bsdf.view = view;
  bsdf.up = up;
  bsdf.facets = bsdf.coat_facets = facets_of(up, 1, view);
  bsdf.diffuse = bsdf.sheen = bsdf.head_on = bsdf.grazing = bsdf.thin = grey(0);
  bsdf.glass_tint = bsdf.albedo = grey(0);
  bsdf.glass = bsdf.eta = bsdf.coat = 0;
  bsdf.diffuse_odds = bsdf.gloss_odds = bsdf.coat_odds = bsdf.thin_odds = bsdf.glass_odds = 0;
  bsdf.sheen_roughness = -1;
  return bsdf;
}

KW_FUNCTION Bsdf bsdf_at(const Stage* stage, const Surface* surface, Vec3 view) {
  __global const Material* material = surface->material;
  Bsdf bsdf = black_bsdf(view, surface->front * (inner(surface->front, view) < 0 ? -1.0F : 1.0F));
  const Vec3 smooth = smooth_normal(stage, surface);
  bsdf.facets = facets_of(
      shading_normal(stage, surface, &bsdf, NORMAL_MAP, material->normal_scale, smooth), 1, view);
  const Vec3 base = base_colour_at(stage, material, surface->spot);
  float share = 1;
  if (has(stage, COATS) && material->coat > 0) share = lay_coat(stage, surface, smooth, &bsdf);
  if (has(stage, SHEEN) && largest(loaded(material->sheen)) > 0)
    share = lay_sheen(stage, surface, share, &bsdf);
  if (has(stage, GLOSS) && material->metal + material->specular + material->transmission > 0)
    share = lay_glossy_layers(stage, surface, base, share, &bsdf);
  bsdf.diffuse = base * share;
  bsdf.diffuse_odds += average(bsdf.diffuse);
  bsdf.albedo = bsdf.albedo + bsdf.diffuse;
  return bsdf;
}
