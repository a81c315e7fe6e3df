#include "render/scene/environment_map.hpp"

#include <array>
#include <numeric>
#include <span>

#include "base/parallel.hpp"
#include "image/image_file.hpp"
#include "io/file_bytes.hpp"
#include "render/integrator.hpp"

namespace kernwell::render {
namespace {

float centre_of(size_t cell, size_t count) {
  return (static_cast<float>(cell) + 0.5F) / static_cast<float>(count);
}

// Writes the CDF of the weights into sums[1] to sums[n], and returns their total.
double write_cdf(std::span<const float> weights, float* sums) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double sum = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    sum += total > 0 ? weights[i] / total : 1.0 / static_cast<double>(weights.size());
    sums[i + 1] = static_cast<float>(sum);
  }
  sums[weights.size()] = 1;
  return total;
}

// The mean brightness over a texel's square, into which bilinear filtering blends its neighbours.
float filtered_level(const std::vector<Xyz>& texels, size_t width, size_t x, size_t y) {
  const auto across = [&](size_t row) {
    const auto level = [&](size_t column) { return average(loaded(texels[row * width + column])); };
    return 0.75F * level(x) + 0.125F * (level((x + width - 1) % width) + level((x + 1) % width));
  };
  const size_t last = texels.size() / width - 1;
  return 0.75F * across(y) + 0.125F * (across(max<size_t>(y, 1) - 1) + across(min(y + 1, last)));
}

struct SoftLight {
  float azimuth, elevation;  // In degrees, from behind the camera and to its right.
  float radius;
  Vec3 radiance;
};

Vec3 studio_radiance(Vec3 direction, float camera_azimuth) {
  constexpr float degree = PI / 180;
  constexpr std::array<SoftLight, 3> lights{{{-50, 48, 22, {5.6F, 5.45F, 5.2F}},   // Key.
                                             {70, 35, 26, {0.36F, 0.4F, 0.44F}},   // Fill.
                                             {160, 68, 20, {1.6F, 1.6F, 1.6F}}}};  // Rim.
  // A light floor, which the camera sees as the backdrop, fades into a dimmer room.
  const float rise = saturated(direction.y / 0.35F);
  Vec3 radiance = vec3(0.98F, 0.985F, 1.0F) * (0.42F - 0.27F * rise * rise * (3 - 2 * rise));
  for (const SoftLight& light : lights) {
    const Vec3 middle = sky_direction(
        {1 - (camera_azimuth + light.azimuth * degree) / (2 * PI), 0.5F - light.elevation / 180});
    const float angle = std::acos(std::clamp(dot3(middle, direction), -1.0F, 1.0F));
    radiance =
        radiance + light.radiance * saturated(4 * (1 - angle / (light.radius * degree)) + 0.5F);
  }
  return radiance;
}

}  // namespace

EnvironmentMap panorama_of(std::vector<Xyz> texels, int width, int height) {
  const auto columns = static_cast<size_t>(width);
  const auto rows = static_cast<size_t>(height);
  const auto solid_angle = [&](size_t y) { return sin(PI * centre_of(y, rows)); };
  double mean = 0;
  for (size_t i = 0; i < texels.size(); ++i)
    mean += average(loaded(texels[i])) * solid_angle(i / columns) * PI / 2;
  mean /= static_cast<double>(texels.size());
  double irradiance = 0;
  for (size_t i = 0; i < texels.size(); ++i) {
    const float cosine = max(cos(PI * centre_of(i / columns, rows)), 0.0F);
    irradiance += average(loaded(texels[i])) * cosine * solid_angle(i / columns) * 2 * PI * PI;
  }
  irradiance /= static_cast<double>(texels.size());

  // MIS compensation (Karlik and others): BSDF sampling finds the uniform part of the light.
  const auto even_part = static_cast<float>(mean / 2);
  std::vector<float> sums(rows * (columns + 1) + rows + 1);
  std::vector<float> row_weights(rows);
  detail::parallel_each(rows, 16, [&](size_t y) {
    std::vector<float> weights(columns);
    for (size_t x = 0; x < columns; ++x)
      weights[x] = max(filtered_level(texels, columns, x, y) - even_part, 0.0F);
    row_weights[y] =
        static_cast<float>(write_cdf(weights, &sums[y * (columns + 1)])) * solid_angle(y);
  });
  write_cdf(row_weights, &sums[rows * (columns + 1)]);
  return {{}, width, height, std::move(texels), std::move(sums), static_cast<float>(irradiance)};
}

EnvironmentMap read_panorama(const std::string& path) {
  const detail::FileBytes bytes(path);
  image::Image stored = image::decode_image(bytes.view(), bytes.name()).image;
  // A panorama holds colours, whatever its format.
  if (image::is_integer(stored.type)) stored.metadata.transfer = image::Transfer::srgb;
  const image::Image floats = converted(stored, SampleType::float32, true, image::Transfer::linear);
  const auto samples = floats.samples<float>();
  const ImageLayout layout = floats.layout;
  std::vector<Xyz> texels(layout.width * layout.height);
  detail::parallel_each(texels.size(), detail::light_grain, [&](size_t i) {
    const auto level = [&](size_t channel) {
      const float value = samples[i * layout.channels + (layout.channels >= 3 ? channel : 0)];
      // An EXR of halves often has an infinite sun.
      if (std::isinf(value) && value > 0) return 65504.0F;
      return value > 0 ? min(value, brightest) : 0;
    };
    texels[i] = {level(0), level(1), level(2)};
  });
  return panorama_of(std::move(texels), static_cast<int>(layout.width),
                     static_cast<int>(layout.height));
}

EnvironmentMap studio(Vec3 forward) {
  constexpr size_t width = 256;
  constexpr size_t height = width / 2;
  const float azimuth = atan2(-forward.x, -forward.z);
  std::vector<Xyz> texels(width * height);
  for (size_t i = 0; i < texels.size(); ++i) {
    const Uv place{centre_of(i % width, width), centre_of(i / width, height)};
    texels[i] = storable(studio_radiance(sky_direction(place), azimuth));
  }
  EnvironmentMap sky = panorama_of(std::move(texels), width, height);
  sky.is_studio = true;
  return sky;
}

}  // namespace kernwell::render
