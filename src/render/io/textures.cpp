#include "render/io/textures.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "image/image_file.hpp"
#include "render/io/decoding.hpp"

namespace kernwell::render {
namespace {

using image::Image;

// Unset for the formats that kernwell-decode is not needed for.
std::optional<Codec> codec_of(const Textures::Source& source) {
  const std::string_view bytes = source.bytes;
  if (image::is_webp(bytes)) return Codec::webp;
  if (image::is_tiff(bytes)) return Codec::tiff;
  if (bytes.starts_with("GIF8") || bytes.starts_with("BM") ||
      (source.is_tga && !image::has_known_signature(bytes)))
    return Codec::tga_bmp_or_gif;
  return std::nullopt;
}

Image image_from(const Parts& parts, const std::string& name) {
  if (parts.empty()) return {};
  const auto sides = values_in<std::uint64_t>(parts[0]);
  if (parts.size() != 2 || sides.size() != 2 || 4 * sides[0] * sides[1] != parts[1].size())
    throw Error(name + ": it is damaged");
  Image image(sides[0], sides[1], 4, SampleType::uint8);
  std::memcpy(image.row(0), parts[1].data(), parts[1].size());
  return image;
}

// An image whose format is not read stays empty.
std::vector<Image> decoded_textures(const std::vector<Textures::Source>& sources,
                                    const Monitor& monitor) {
  std::vector<Image> images(sources.size());
  detail::parallel_each(images.size(), 1, [&](size_t i) {
    const Textures::Source& source = sources[i];
    if (!image::has_known_signature(source.bytes)) return;
    images[i] = image::decode_image(source.bytes, source.name, image::Orientation::as_stored).image;
    if (images[i].type == SampleType::float32)
      throw Error(source.name + ": a texture cannot hold floats; save it as PNG");
    if (images[i].metadata.maxval != 0 || images[i].metadata.colours == image::Colours::cmyk)
      images[i] = converted(images[i], images[i].type, false);
  });
  std::vector<NamedJob> jobs;
  std::vector<size_t> numbers;
  const std::uint64_t most_pixels = min(image::max_pixels, detail::allowed_memory_bytes() / 20);
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::optional<Codec> codec = codec_of(sources[i]);
    if (!codec) continue;
    jobs.push_back({{*codec, {most_pixels}, sources[i].bytes}, sources[i].name});
    numbers.push_back(i);
  }
  std::vector<Parts> results = decode_apart(jobs, monitor);
  for (size_t i = 0; i < jobs.size(); ++i)
    images[numbers[i]] = image_from(std::exchange(results[i], {}), jobs[i].name);
  return images;
}

// For 16-bit samples, a texel's upper bytes are followed by a word of its lower ones.
template <class Level>
void write_texels(const Image& image, const Textures::Source& source, uint* texels) {
  constexpr uint top = std::numeric_limits<Level>::max();
  const size_t channels = image.layout.channels;
  const size_t step = channels >= 3 ? 1 : 0;
  const auto samples = image.samples<Level>();
  const auto alpha_at = [&](size_t i) {
    return image.has_alpha() ? samples[i + channels - 1] : top;
  };
  bool red_is_alpha = source.is_opacity;
  for (size_t i = 0; red_is_alpha && i < samples.size(); i += channels)
    red_is_alpha = alpha_at(i) == top;
  for (size_t i = 0; i < samples.size(); i += channels) {
    std::array<uint, 4> levels{samples[i], samples[i + step], samples[i + 2 * step],
                               red_is_alpha ? samples[i] : alpha_at(i)};
    if (source.glossiness)
      levels[1] =
          top - static_cast<uint>(std::lrint(*source.glossiness * static_cast<float>(levels[3])));
    for (uint shift = 8 * sizeof(Level); shift != 0; ++texels) {
      shift -= 8;
      *texels = 0;
      for (uint channel = 0; channel < 4; ++channel)
        *texels |= (levels[channel] >> shift & 0xFF) << 8 * channel;
    }
  }
}

// The material goes on as if it had no such texture.
void drop_map(Material& material, uint kind, const Textures::Source& source) {
  material.maps[kind] = NONE;
  // Or the whole surface would emit.
  if (kind == EMISSION_MAP) material.emission = {};
  if (source.glossiness) material.roughness = 1 - *source.glossiness;
}

}  // namespace

uint Textures::add(TextureMap map, Source source) {
  source.is_tga |= detail::lower_case(source.name).ends_with(".tga");
  const auto [known, is_new] =
      source_numbers_.try_emplace({source.bytes.data(), source.is_opacity, source.glossiness},
                                  static_cast<uint>(sources_.size()));
  if (is_new) sources_.push_back(std::move(source));
  map.first_texel = known->second;
  const auto [same, is_new_map] =
      map_numbers_.try_emplace(std::string(reinterpret_cast<const char*>(&map), sizeof map),
                               static_cast<uint>(maps_.size()));
  if (is_new_map) maps_.push_back(map);
  return same->second;
}

void Textures::decode_into(SceneAssets& props) {
  const std::vector<Image> images = decoded_textures(sources_, files_.monitor());
  std::vector<size_t> starts{0};
  for (size_t i = 0; const Image& image : images) {
    starts.push_back(starts.back() +
                     image.layout.width * image.layout.height * image.sample_bytes());
    const Source& source = sources_[i++];
    if (image.layout.width != 0) continue;
    files_.warn(fmt::format(
        "left out {}, {}", source.name,
        codec_of(source) ? "since TGA, BMP and GIF need a build with stb (Debian: libstb-dev)"
                         : "which is no PNG, JPEG, WebP, TIFF, TGA, BMP, GIF or PNM image"));
  }
  if (starts.back() > NONE) {
    throw Error(
        fmt::format("its textures have {} pixels, where 16 bits count twice, and the limit is {}",
                    starts.back(), NONE));
  }
  detail::require_memory(2 * starts.back() * sizeof(uint), "its textures need");
  props.texels = detail::HostArray<uint>(starts.back());
  detail::parallel_each(images.size(), 1, [&](size_t i) {
    (images[i].type == SampleType::uint8
         ? write_texels<uchar>
         : write_texels<ushort>)(images[i], sources_[i], props.texels.data() + starts[i]);
  });
  for (TextureMap map : maps_) {
    const Image& image = images[map.first_texel];
    map.width = static_cast<int>(image.layout.width);
    map.height = static_cast<int>(image.layout.height);
    map.is_deep = image.type == SampleType::uint16 ? 1 : 0;
    map.first_texel = static_cast<uint>(starts[map.first_texel]);
    props.maps.push_back(map);
  }
  for (Material& material : props.materials) {
    for (uint kind = 0; kind < MAP_KINDS; ++kind) {
      const uint map = material.maps[kind];
      if (map != NONE && props.maps[map].width == 0)
        drop_map(material, kind, sources_[maps_[map].first_texel]);
    }
  }
}

Vec3 mean_colour(const SceneAssets& props, const TextureMap& map, bool is_srgb) {
  const auto count = static_cast<size_t>(map.width) * static_cast<size_t>(map.height);
  const size_t taken = min<size_t>(count, 4093);
  const auto level = [&](uint byte) {
    return is_srgb ? shared_tables().from_srgb[byte & 0xFF] : static_cast<float>(byte & 0xFF) / 255;
  };
  Vec3 sum{};
  for (size_t i = 0; i < taken; ++i) {
    const uint texel = props.texels[map.first_texel + (i * count / taken << map.is_deep)];
    sum = sum + vec3(level(texel), level(texel >> 8), level(texel >> 16));
  }
  return sum * (1 / static_cast<float>(taken));
}

}  // namespace kernwell::render
