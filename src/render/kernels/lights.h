// Picks one light for a point: first the sky, the lamps or the emitters, then one of those by
// power.

struct Light {
  Vec3 direction;
  Vec3 radiance;  // For a lamp, the irradiance.
  Vec3 end;       // Of the shadow ray, unless the light is distant.
  float density;  // For a lamp, the chance. 0 if there is no light.
  bool is_lamp, is_distant;
};

KW_FUNCTION Light no_light() {
  const Light light = {grey(0), grey(0), grey(0), 0, false, false};
  return light;
}

KW_FUNCTION uint choose_from(__global const Choice* choices, uint count, uint random) {
  uint place = 0;
  for (uint left = count; left > 1; left -= left / 2)
    place += choices[place + left / 2 - 1].last < random ? left / 2 : 0;
  return place;
}

KW_FUNCTION Light light_of_sky(const Stage* stage, float u, float v) {
  const SkyLight sky = sample_sky(stage, u, v);
  const Light light = {sky.direction, sky.radiance, grey(0), sky.density, false, true};
  return light;
}

// With the cone and the range of glTF's punctual lights.
KW_FUNCTION Light light_of_lamp(const Stage* stage, Vec3 point, uint random) {
  __global const Choice* choices = stage->lamp_choices;
  const uint place = choose_from(choices, stage->facts.lamp_count, random);
  const uint before = place > 0 ? choices[place - 1].last : NONE;
  const float chance = ((float)(choices[place].last - before - 1) + 1) * (1 / 4294967296.0F);
  const Lamp lamp = stage->lamps[choices[place].index];
  Light light = {-loaded(lamp.direction),
                 loaded(lamp.intensity),
                 loaded(lamp.position),
                 stage->facts.kind_chance * chance,
                 true,
                 lamp.is_distant != 0};
  if (light.is_distant) return light;
  const Vec3 offset = light.end - point;
  const float distance2 = max(inner(offset, offset), 1e-30F);
  light.direction = unit(offset);
  const float cone = saturated(lamp.cone_offset -
                               lamp.cone_scale * inner(loaded(lamp.direction), light.direction));
  const float window = lamp.range > 0 ? saturated(1 - squared(distance2 / squared(lamp.range))) : 1;
  light.radiance = light.radiance * (cone * cone * window / distance2);
  return light;
}

// The cosine at which an emitter shines in a direction, or 0.
KW_FUNCTION float glow_cosine(const Surface* surface, Vec3 direction) {
  const float cosine = inner(surface->front, direction);
  return (surface->flags & GLOWS_AT_ITS_BACK) != 0 ? fabs(cosine) : max(cosine, 0.0F);
}

KW_FUNCTION float emitter_density(const Stage* stage, const Surface* surface, float distance2,
                                  float cosine) {
  return stage->facts.emitter_density * surface->material->brightness * distance2 / cosine;
}

// Heitz's map from the square, which keeps samples well apart.
KW_FUNCTION Vec3 triangle_weights(float u, float v) {
  const float b = v > u ? 0.5F * u : u - 0.5F * v;
  const float c = v > u ? v - 0.5F * u : 0.5F * v;
  return vec3(1 - b - c, b, c);
}

KW_FUNCTION Light light_of_emitter(const Stage* stage, Vec3 point, uint random, float u, float v) {
  __global const Choice* choices = stage->emitter_choices;
  const Spot spot = {choices[choose_from(choices, stage->facts.emitter_count, random)].index,
                     triangle_weights(u, v)};
  const Surface surface = surface_at(stage, spot, NONE);
  const Vec3 offset = surface.point - point;
  Light light = no_light();
  light.direction = unit(offset);
  const float cosine = glow_cosine(&surface, -light.direction);
  if (cosine < 1e-6F) return light;
  light.radiance =
      emission_at(stage, surface.material, spot) * opacity_at(stage, surface.material, spot);
  light.end = lifted(&surface, -light.direction);
  light.density = emitter_density(stage, &surface, inner(offset, offset), cosine);
  return light;
}

// `pick` chooses the light, and `place` the point on it. Power tells nothing of which kind of light
// reaches what is seen, so each kind has the same chance.
KW_FUNCTION Light sample_light(const Stage* stage, Vec3 point, uint pick, Draw place) {
  const uint kinds = popcount(stage->facts.features & LIGHT_KINDS);
  const uint kind = (uint)((ulong)pick * kinds >> 32);
  if (has(stage, SKY_MAP) && kind == 0)
    return light_of_sky(stage, share_of(place.x), share_of(place.y));
  if (has(stage, EMITTERS) && kind == kinds - 1)
    return light_of_emitter(stage, point, pick * kinds, share_of(place.x), share_of(place.y));
  return has(stage, LAMPS) ? light_of_lamp(stage, point, pick * kinds) : no_light();
}
