#include "cli/render/passes.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>

#include "image/levels.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

bool is_linear(image::Format format) {
  return format == image::Format::exr || format == image::Format::pfm;
}

// `channels` values for each pixel, and then its alpha, if there is any.
template <class Stored, class Value>
image::Image image_of(const Picture& picture, const std::vector<Value>& values, unsigned channels,
                      const std::vector<Stored>& alpha = {}) {
  image::Image made(picture.width, picture.height, channels + (alpha.empty() ? 0 : 1),
                    sample_type_of<Stored>);
  Stored* next = made.samples<Stored>().data();
  for (std::size_t pixel = 0; pixel < values.size() / channels; ++pixel) {
    for (unsigned i = 0; i < channels; ++i)
      *next++ = static_cast<Stored>(values[pixel * channels + i]);
    if (!alpha.empty()) *next++ = alpha[pixel];
  }
  return made;
}

template <class Level>
std::vector<std::uint8_t> bytes_of(const std::vector<float>& values, const Level& level) {
  std::vector<std::uint8_t> bytes(values.size());
  std::ranges::transform(values, bytes.begin(), [&](float value) {
    return static_cast<std::uint8_t>(std::lrint(255 * std::clamp<double>(level(value), 0, 1)));
  });
  return bytes;
}

image::Image colour_image(const Picture& picture, image::Format format, float exposure) {
  if (is_linear(format)) {
    image::Image linear = image_of<float>(picture, picture.colour, 3, picture.alpha);
    linear.metadata.is_premultiplied = true;
    return linear;
  }
  return image_of(picture, tone_mapped(picture.colour, picture.alpha, exposure), 3,
                  bytes_of(picture.alpha, std::identity()));
}

image::Image guide_image(const Picture& picture, const RenderOutput& output) {
  const bool is_normal = output.pass == Pass::normal;
  const std::vector<float>& values = is_normal ? picture.normal : picture.albedo;
  if (is_linear(output.format)) return image_of<float>(picture, values, 3);
  const auto level = [&](float value) {
    return is_normal ? (value + 1) / 2 : image::linear_to_srgb(value);
  };
  return image_of<std::uint8_t>(picture, bytes_of(values, level), 3);
}

image::Image image_for(const Picture& picture, const RenderOutput& output, float exposure) {
  if (output.pass == Pass::depth) return image_of<float>(picture, picture.depth, 1);
  if (output.pass == Pass::ids) {
    return is_linear(output.format) ? image_of<float>(picture, picture.ids, 1)
                                    : image_of<std::uint16_t>(picture, picture.ids, 1);
  }
  image::Image made = output.pass == Pass::colour ? colour_image(picture, output.format, exposure)
                                                  : guide_image(picture, output);
  made.metadata.png_chunks.push_back({"sRGB", std::string(1, 0)});
  return made;
}

}  // namespace

void check_format(const RenderOutput& output, bool is_transparent, std::size_t objects) {
  const auto refuse = [&](std::string_view what, std::string_view formats) {
    throw UsageError(fmt::format("'{}' cannot hold {}; end it in {}", output.path, what, formats));
  };
  const image::Format format = output.format;
  if (output.pass == Pass::depth && !is_linear(format)) refuse("depths", "exr or pfm");
  if (output.pass == Pass::ids && format == image::Format::jpeg) refuse("ids", "png, exr or pfm");
  if (output.pass == Pass::ids && !is_linear(format) && objects > UINT16_MAX)
    refuse(fmt::format("the ids of {} objects", objects), "exr or pfm");
  if (output.pass == Pass::colour && is_transparent && format != image::Format::png &&
      format != image::Format::exr && format != image::Format::pam)
    refuse("an alpha channel", "png or exr");
}

void write_pass(const Picture& picture, const RenderOutput& output, float exposure) {
  constexpr unsigned jpeg_quality = 95;
  io::OutputFile file(output.path);
  image::encode_image(file.stream(), image_for(picture, output, exposure), output.format,
                      jpeg_quality);
  file.commit();
}

}  // namespace kernwell::cli
