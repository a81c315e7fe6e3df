#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <fmt/format.h>

#include <algorithm>
#include <kernwell/error.hpp>
#include <optional>

#include "base/text.hpp"
#include "image/codecs.hpp"

namespace kernwell::image {

struct ExrDetails {
  Imf::Header header;
  std::vector<std::string> channels;  // In the image's order.
};

namespace {

class MemoryStream final : public Imf::IStream {
 public:
  explicit MemoryStream(std::string_view bytes) : Imf::IStream(""), bytes_(bytes) {}

  bool read(char* to, int count) override {
    const auto size = static_cast<std::size_t>(count);
    if (place_ > bytes_.size() || bytes_.size() - place_ < size)
      throw Iex::InputExc("the file is cut off");
    place_ += bytes_.copy(to, size, place_);
    return place_ < bytes_.size();
  }
  std::uint64_t tellg() override { return place_; }
  void seekg(std::uint64_t place) override { place_ = place; }

 private:
  std::string_view bytes_;
  std::uint64_t place_ = 0;
};

std::uint64_t length_of(int least, int most) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(std::int64_t{most} - least + 1, 0));
}

// Reads only the header, since opening the file allocates for as many rows as that claims.
Imf::Header header_of(std::string_view bytes) {
  MemoryStream stream(bytes);
  int magic = 0;
  int version = 0;
  Imf::Xdr::read<Imf::StreamIO>(stream, magic);
  Imf::Xdr::read<Imf::StreamIO>(stream, version);
  if (Imf::isMultiPart(version) || Imf::isNonImage(version))
    throw Error("it is a multi-part or deep EXR; save the part as a flat image");
  Imf::Header header;
  header.readFrom(stream, version);
  return header;
}

// The prefix of the layer that holds the picture: none, or else a renderer's "Combined", or else
// the first with colours.
std::optional<std::string> layer_with_colours(const Imf::ChannelList& list) {
  std::optional<std::string> best;
  for (auto channel = list.begin(); channel != list.end(); ++channel) {
    const std::string name = channel.name();
    if (name != "R" && !name.ends_with(".R")) continue;
    std::string layer = name.substr(0, name.size() - 1);
    if (list.findChannel(layer + "G") == nullptr || list.findChannel(layer + "B") == nullptr)
      continue;
    if (layer.empty()) return layer;
    if (!best || (layer.ends_with("Combined.") && !best->ends_with("Combined."))) best = layer;
  }
  return best;
}

// RGB or one grey channel, then any alpha, then all others.
std::vector<std::string> ordered_channels(const Imf::ChannelList& list, Metadata& metadata) {
  std::vector<std::string> others;
  for (auto channel = list.begin(); channel != list.end(); ++channel) {
    if (channel.channel().xSampling != 1 || channel.channel().ySampling != 1)
      throw Error("it has subsampled channels; save it as RGB");
    others.emplace_back(channel.name());
  }
  if (others.empty()) throw Error("it has no channels");
  const std::optional<std::string> layer = layer_with_colours(list);
  const std::string alpha = layer.value_or("") + "A";
  metadata.has_alpha = others.size() > 1 && std::erase(others, alpha) != 0;
  std::vector<std::string> ordered{list.findChannel("Y") != nullptr ? "Y" : others.front()};
  if (layer) ordered = {*layer + "R", *layer + "G", *layer + "B"};
  metadata.colours = layer ? Colours::rgb : Colours::grey;
  // A channel of another name, such as Z, holds no colour.
  if (layer || detail::is_one_of(ordered.front(), {"R", "G", "B", "Y"}))
    metadata.transfer = Transfer::linear;
  for (const std::string& name : ordered) std::erase(others, name);
  if (metadata.has_alpha) ordered.push_back(alpha);
  ordered.insert(ordered.end(), others.begin(), others.end());
  return ordered;
}

// The first two are standard attributes, and the others are those of OpenImageIO.
constexpr std::array<std::pair<Credit, const char*>, 5> credit_attributes{
    {{Credit::copyright, "owner"},
     {Credit::comment, "comments"},
     {Credit::artist, "Artist"},
     {Credit::title, "DocumentName"},
     {Credit::description, "ImageDescription"}}};

// Takes what other formats can keep, and removes what no output may.
void read_attributes(Imf::Header& header, Image& image) {
  for (const auto& [credit, name] : credit_attributes) {
    if (const auto* text = header.findTypedAttribute<Imf::StringAttribute>(name))
      image.metadata.add(credit, text->value());
  }
  if (Imf::hasXDensity(header)) {
    const double across = Imf::xDensity(header);
    image.metadata.resolution = {across, across * header.pixelAspectRatio(),
                                 Resolution::Unit::inch};
  }
  image.metadata.has_exr_colours = header.find("chromaticities") != header.end();
  std::vector<std::string> position;
  for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
    const std::string name = detail::lower_case(attribute.name());
    if (detail::is_one_of(name, {"longitude", "latitude", "altitude"}) ||
        detail::contains(name, "gps"))
      position.emplace_back(attribute.name());
  }
  std::vector<std::string> left_out;
  if (!position.empty()) left_out.emplace_back("the GPS position");
  if (header.find("preview") != header.end()) left_out.emplace_back("the preview");
  for (const std::string& name : position) header.erase(name);
  note_left_out(left_out, image.notes);
}

template <class T>
Imf::Slice slice_of(std::span<const T> samples, std::size_t channel, const Image& image,
                    const Imath::Box2i& window) {
  return Imf::Slice::Make(sizeof(T) == sizeof(float) ? Imf::FLOAT : Imf::HALF, &samples[channel],
                          window, image.layout.channels * sizeof(T));
}

// Copies the source's attributes, except those that describe how its pixels were stored.
Imf::Header header_for(const Image& image) {
  Imf::Header header(static_cast<int>(image.layout.width), static_cast<int>(image.layout.height));
  const Resolution& resolution = image.metadata.resolution;
  if (!image.metadata.exr) {
    for (const auto& [credit, name] : credit_attributes) {
      if (image.metadata.credits.contains(credit))
        header.insert(name, Imf::StringAttribute(image.metadata.credits.at(credit)));
    }
    const double inch = resolution.unit == Resolution::Unit::inch ? 1 : 2.54;
    if (resolution.is_known() && resolution.unit != Resolution::Unit::none)
      Imf::addXDensity(header, static_cast<float>(resolution.x * inch));
    if (resolution.is_known())
      header.pixelAspectRatio() =
          static_cast<float>(std::clamp(resolution.y / resolution.x, 1e-5, 1e5));
    return header;
  }
  const Imf::Header& source = image.metadata.exr->header;
  const auto storage =
      detail::split("channels chunkCount compression lineOrder preview tiles type", " ");
  for (auto attribute = source.begin(); attribute != source.end(); ++attribute) {
    if (std::ranges::count(storage, attribute.name()) == 0)
      header.insert(attribute.name(), attribute.attribute());
  }
  return header;
}

}  // namespace

std::vector<std::string> channel_names(const Header& header) {
  if (header.metadata.exr) return header.metadata.exr->channels;
  std::vector<std::string> names{"R", "G", "B"};
  if (header.colour_channels() == 1) names = {"Y"};
  if (header.has_alpha()) names.emplace_back("A");
  while (names.size() < header.layout.channels)
    names.push_back(fmt::format("channel{}", names.size() + 1));
  return names;
}

Image read_exr(std::string_view bytes) try {
  const auto details = std::make_shared<ExrDetails>(ExrDetails{header_of(bytes), {}});
  Metadata metadata;
  details->channels = ordered_channels(details->header.channels(), metadata);
  const Imath::Box2i window = details->header.dataWindow();
  Image image(Header{{length_of(window.min.x, window.max.x), length_of(window.min.y, window.max.y),
                      static_cast<unsigned>(details->channels.size())},
                     SampleType::float32,
                     std::move(metadata)});
  check_exr_chunks(bytes);
  MemoryStream stream(bytes);
  Imf::InputFile file(stream, 0);
  if (!file.isComplete()) throw Iex::InputExc("the file is cut off");
  Imf::FrameBuffer frame;
  bool has_integers = false;
  for (std::size_t i = 0; const std::string& name : details->channels) {
    frame.insert(name, slice_of(std::as_const(image).samples<float>(), i++, image, window));
    has_integers |= details->header.channels()[name].type == Imf::UINT;
  }
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  if (has_integers)
    image.notes.emplace_back("took its whole numbers as floats, which are exact up to 2^24");
  read_attributes(details->header, image);
  image.metadata.exr = details;
  image.metadata.is_premultiplied = true;
  return image;
} catch (const Iex::BaseExc& error) {
  throw Error("it is a damaged EXR: " + detail::printable(error.what()));
}

void write_exr(std::ostream& out, const Image& image) try {
  const ExrDetails* const source = image.metadata.exr.get();
  const std::vector<std::string> channels = channel_names(image);
  const auto is_half = [&](const std::string& name) {
    return image.type == SampleType::float16 ||
           (source != nullptr && image.metadata.keeps_exr_halves &&
            source->header.channels()[name].type == Imf::HALF);
  };
  const bool rounds = image.type == SampleType::float32 && std::ranges::any_of(channels, is_half);
  const std::span<const float> floats = image.samples<float>();
  const std::vector<Imath::half> rounded(floats.begin(), rounds ? floats.end() : floats.begin());
  const auto halves = rounds
                          ? std::span(reinterpret_cast<const Half*>(rounded.data()), rounded.size())
                          : image.samples<Half>();
  Imf::Header header = header_for(image);
  Imf::FrameBuffer frame;
  for (std::size_t i = 0; i < image.layout.channels; ++i) {
    const std::string& name = channels[i];
    header.channels().insert(name, Imf::Channel(is_half(name) ? Imf::HALF : Imf::FLOAT));
    frame.insert(name, is_half(name) ? slice_of(halves, i, image, header.dataWindow())
                                     : slice_of(floats, i, image, header.dataWindow()));
  }
  Imf::StdOSStream stream;  // Buffered: the offset table is written last, and a pipe cannot seek.
  {
    Imf::OutputFile file(stream, header, 0);
    file.setFrameBuffer(frame);
    file.writePixels(static_cast<int>(image.layout.height));
  }
  out << stream.str();
} catch (const Iex::BaseExc& error) {
  throw Error("OpenEXR: " + detail::printable(error.what()));
}

}  // namespace kernwell::image
