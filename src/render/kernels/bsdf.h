// How a surface scatters the light towards one view: a sum of lobes, of which a sample takes one.

struct Bsdf {
  Vec3 view;
  Vec3 up;  // The triangle's normal on the viewer's side, which tells reflection from transmission.
  Facets facets, coat_facets;
  Vec3 diffuse, sheen;
  Vec3 head_on, grazing;  // The gloss's reflectances, between which Schlick's formula goes.
  Vec3 thin;              // Passes through unbent.
  Vec3 glass_tint;
  float glass, eta, coat, sheen_roughness;
  // In proportion to which the lobes are sampled. Sheen goes with the diffuse lobe.
  float diffuse_odds, gloss_odds, coat_odds, thin_odds, glass_odds;
  Vec3 albedo;
};

struct Response {
  Vec3 value;  // Times the light's cosine.
  float density;
};

#define COAT_REFLECTANCE 0.04F

KW_FUNCTION float all_odds(const Bsdf* bsdf) {
  return bsdf->diffuse_odds + bsdf->gloss_odds + bsdf->coat_odds + bsdf->thin_odds +
         bsdf->glass_odds;
}

KW_FUNCTION void add_lobe(Response* sum, Vec3 weight, float odds, float density) {
  sum->value = sum->value + weight * density;
  sum->density += odds * density;
}

KW_FUNCTION void add_coat(const Bsdf* bsdf, Vec3 light, Response* sum) {
  const float cosine = inner(bsdf->coat_facets.normal, light);
  if (cosine <= 0) return;
  const Vec3 facet = unit(bsdf->view + light);
  const float reflectance =
      COAT_REFLECTANCE + (1 - COAT_REFLECTANCE) * schlick_share(inner(facet, light));
  add_lobe(sum, grey(bsdf->coat * reflectance * unshadowed(bsdf->coat_facets, cosine)),
           bsdf->coat_odds, mirror_density(bsdf->coat_facets, facet));
}

KW_FUNCTION void add_reflections(const Bsdf* bsdf, Vec3 light, float cosine, Response* sum) {
  add_lobe(sum, bsdf->diffuse, bsdf->diffuse_odds, cosine * (1 / PI));
  const Vec3 facet = unit(bsdf->view + light);
  if (bsdf->sheen_roughness >= 0) {
    sum->value =
        sum->value + bsdf->sheen * sheen_lobe(bsdf->sheen_roughness, bsdf->facets.view_cosine,
                                              cosine, inner(bsdf->facets.normal, facet));
  }
  if (bsdf->gloss_odds + bsdf->glass_odds <= 0) return;
  const float density = mirror_density(bsdf->facets, facet);
  const float lit = unshadowed(bsdf->facets, cosine);
  const float facet_cosine = inner(facet, light);
  add_lobe(sum, blended(bsdf->head_on, bsdf->grazing, schlick_share(facet_cosine)) * lit,
           bsdf->gloss_odds, density);
  if (bsdf->glass_odds > 0)
    add_lobe(sum, grey(bsdf->glass * lit), bsdf->glass_odds,
             density * fresnel(facet_cosine, bsdf->eta));
}

// After Walter and others. Radiance changes with the square of the index.
KW_FUNCTION void add_refraction(const Bsdf* bsdf, Vec3 light, float cosine, Response* sum) {
  const Vec3 halfway = bsdf->view + light * bsdf->eta;
  const Vec3 facet = unit(halfway) * (inner(halfway, bsdf->facets.normal) < 0 ? -1.0F : 1.0F);
  const float before = inner(facet, bsdf->view);
  const float beyond = -inner(facet, light);
  if (before <= 0 || beyond <= 0) return;
  const float eta2 = squared(bsdf->eta);
  const float spread = 4 * before * beyond * eta2 / inner(halfway, halfway);
  add_lobe(sum, bsdf->glass_tint * (bsdf->glass * unshadowed(bsdf->facets, cosine) / eta2),
           bsdf->glass_odds,
           mirror_density(bsdf->facets, facet) * spread * (1 - fresnel(before, bsdf->eta)));
}

KW_FUNCTION Vec3 through_the_surface(const Bsdf* bsdf, Vec3 direction) {
  return -mirrored(direction, bsdf->facets.normal);
}

KW_FUNCTION void add_transmissions(const Bsdf* bsdf, Vec3 light, float cosine, Response* sum) {
  if (bsdf->thin_odds > 0) {
    const Vec3 facet = unit(bsdf->view + through_the_surface(bsdf, light));
    add_lobe(sum, bsdf->thin * unshadowed(bsdf->facets, cosine), bsdf->thin_odds,
             mirror_density(bsdf->facets, facet));
  }
  if (bsdf->glass_odds > 0) add_refraction(bsdf, light, cosine, sum);
}

// Needs odds above 0.
KW_FUNCTION Response respond(const Bsdf* bsdf, Vec3 light) {
  Response sum = {grey(0), 0};
  const float cosine = inner(bsdf->facets.normal, light);
  if (inner(bsdf->up, light) > 0) {
    if (bsdf->coat_odds > 0) add_coat(bsdf, light, &sum);
    if (cosine > 0) add_reflections(bsdf, light, cosine, &sum);
  } else if (cosine < 0) {
    add_transmissions(bsdf, light, -cosine, &sum);
  }
  sum.density /= all_odds(bsdf);
  return sum;
}

// If the lobe with these odds is the chosen one, `u` is stretched to be uniform again.
KW_FUNCTION bool takes(float odds, float* u) {
  const bool is_chosen = odds > 0 && *u < odds;
  *u = is_chosen ? *u / odds : *u - odds;
  return is_chosen;
}

// A lobe loses what it sends to the wrong side of the triangle or of its own normal.
KW_FUNCTION bool leaves_on(float side, const Bsdf* bsdf, Vec3 normal, Vec3 light) {
  return side * inner(bsdf->up, light) > 0 && side * inner(normal, light) > 0;
}

// Picks a direction with the density that respond() gives, from three uniform numbers.
KW_FUNCTION bool scatter(const Bsdf* bsdf, Vec3 random, Vec3* light) {
  float u = random.x * all_odds(bsdf);
  const bool is_coat = takes(bsdf->coat_odds, &u);
  const bool is_thin = !is_coat && takes(bsdf->thin_odds, &u);
  const bool is_glass = !is_coat && !is_thin && takes(bsdf->glass_odds, &u);
  if (!is_coat && !is_thin && !is_glass && !takes(bsdf->gloss_odds, &u)) {
    if (!takes(bsdf->diffuse_odds, &u)) return false;
    *light = cosine_direction(bsdf->facets.normal, u, random.y);
    return leaves_on(1, bsdf, bsdf->facets.normal, *light);
  }
  const Facets facets = is_coat ? bsdf->coat_facets : bsdf->facets;
  const Vec3 facet = visible_facet(facets, bsdf->view, u, random.y);
  const bool refracts = is_glass && random.z > fresnel(inner(facet, bsdf->view), bsdf->eta);
  *light = refracts ? refracted(bsdf->view, facet, bsdf->eta) : mirrored(bsdf->view, facet);
  if (is_thin) *light = through_the_surface(bsdf, *light);
  *light = unit(*light);
  return leaves_on(is_thin || refracts ? -1.0F : 1.0F, bsdf, facets.normal, *light);
}
