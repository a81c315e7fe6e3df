#include <fmt/format.h>
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <kernwell/error.hpp>

#include "image/codecs.hpp"
#include "image/photo_metadata.hpp"

namespace kernwell::image {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

WebPData as_data(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

std::string_view chunk_in(const WebPDemuxer* file, const char* name) {
  WebPChunkIterator found;
  if (WebPDemuxGetChunk(file, name, 1, &found) == 0) return {};
  const std::string_view bytes(reinterpret_cast<const char*>(found.chunk.bytes), found.chunk.size);
  WebPDemuxReleaseChunkIterator(&found);
  return bytes;
}

[[noreturn]] void damaged_webp() { throw Error("it is a damaged or cut-off WebP"); }

}  // namespace

// To the decoder of animations, a still image is an animation of one frame.
Image read_webp(std::string_view bytes) {
  const WebPData data = as_data(bytes);
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK) damaged_webp();
  Image image(static_cast<unsigned>(features.width), static_cast<unsigned>(features.height),
              features.has_alpha != 0 ? 4 : 3, SampleType::uint8);
  const Owned<WebPAnimDecoder> decoder(WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  WebPAnimInfo info;
  std::uint8_t* rgba = nullptr;
  int time = 0;
  if (!decoder || WebPAnimDecoderGetInfo(decoder.get(), &info) == 0 ||
      info.canvas_width != image.layout.width || info.canvas_height != image.layout.height ||
      WebPAnimDecoderGetNext(decoder.get(), &rgba, &time) == 0)
    damaged_webp();
  const std::size_t channels = image.layout.channels;
  for (std::size_t i = 0; i < image.bytes.size(); i += channels, rgba += 4) {
    std::copy_n(rgba, 3, &image.bytes[i]);
    if (channels == 4) image.bytes[i + 3] = rgba[3];
  }

  const WebPDemuxer* const file = WebPAnimDecoderGetDemuxer(decoder.get());
  image.metadata.is_lossless_webp = features.format == 2;
  image.metadata.icc_profile = chunk_in(file, "ICCP");
  PhotoMetadata photo(image.metadata);
  if (info.frame_count > 1)
    photo.leave_out(fmt::format("all but the first of its {} frames", info.frame_count));
  if (const std::string_view exif = chunk_in(file, "EXIF"); !exif.empty()) photo.read_exif(exif);
  if (const std::string_view xmp = chunk_in(file, "XMP "); !xmp.empty()) photo.read_xmp(xmp);
  photo.add_notes(image.notes);
  return image;
}

void write_webp(std::ostream& out, const Image& image, unsigned quality) {
  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
    throw Error("libwebp is not the version that Kernwell was built with");
  config.lossless = image.metadata.is_lossless_webp || quality == 100 ? 1 : 0;
  config.exact = config.lossless;
  if (config.lossless == 0) config.quality = static_cast<float>(quality);
  picture.use_argb = 1;
  picture.width = static_cast<int>(image.layout.width);
  picture.height = static_cast<int>(image.layout.height);
  const Owned<WebPPicture> pixels(&picture, WebPPictureFree);
  if (WebPPictureAlloc(&picture) == 0) throw std::bad_alloc();
  const std::size_t channels = image.layout.channels;
  const std::size_t step = channels >= 3 ? 1 : 0;
  for (std::size_t i = 0; i < image.bytes.size() / channels; ++i) {
    const unsigned char* const pixel = &image.bytes[i * channels];
    const unsigned alpha = image.has_alpha() ? pixel[channels - 1] : 255;
    picture.argb[i] =
        alpha << 24 | unsigned{pixel[0]} << 16 | unsigned{pixel[step]} << 8 | pixel[2 * step];
  }
  WebPMemoryWriter writer;
  WebPMemoryWriterInit(&writer);
  const Owned<WebPMemoryWriter> encoded(&writer, WebPMemoryWriterClear);
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &writer;
  if (WebPEncode(&config, &picture) == 0)
    throw Error(fmt::format("libwebp failed with its error {}; write PNG",
                            static_cast<int>(picture.error_code)));

  const WebPData bare{writer.mem, writer.size};
  const Owned<WebPMux> file(WebPMuxCreate(&bare, 0), WebPMuxDelete);
  const auto add = [&](const char* name, std::string_view bytes) {
    const WebPData data = as_data(bytes);
    return bytes.empty() || WebPMuxSetChunk(file.get(), name, &data, 1) == WEBP_MUX_OK;
  };
  WebPData whole{};
  const Owned<WebPData> assembled(&whole, WebPDataClear);
  // A profile for grey does not suit a WebP, which always has colours.
  if (!file || !add("ICCP", step != 0 ? image.metadata.icc_profile : "") ||
      !add("EXIF", exif_block(image.metadata).erase(0, exif_prefix.size())) ||
      WebPMuxAssemble(file.get(), &whole) != WEBP_MUX_OK)
    throw std::bad_alloc();
  out << std::string_view(reinterpret_cast<const char*>(whole.bytes), whole.size);
}

}  // namespace kernwell::image
