#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <kernwell/error.hpp>
#include <sstream>

#include "image/image_file.hpp"
#include "io/file_bytes.hpp"
#include "support/command.hpp"
#include "support/images.hpp"

namespace kernwell::test {
namespace {

using namespace std::string_literals;
using image::Format;
using image::Image;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Image decoded(std::string_view bytes) { return image::decode_image(bytes, "file").image; }

std::string encoded(const Image& image, Format format) {
  std::ostringstream out;
  image::encode_image(out, image, format, 100);
  return out.str();
}

std::vector<double> samples_of(const Image& image) {
  std::vector<double> samples(image.bytes.size() / image.sample_bytes());
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = image::sample_at(image.bytes.data(), image.type, i);
  return samples;
}

Image noisy(unsigned channels, SampleType type) {
  Image image(13, 7, channels, type);
  const std::vector<float> values = noise<float>(image.layout);
  for (std::size_t i = 0; i < values.size(); ++i)
    image::store_sample(values[i] * image.full_scale(), image.bytes.data(), type, i);
  image.metadata.is_premultiplied = type == SampleType::float32;
  return image;
}

TEST(ImageFile, KeepsEverySampleThatItsFormatHolds) {
  for (unsigned channels = 1; channels <= 4; ++channels) {
    for (const auto& [type, format] : {std::pair(SampleType::uint8, Format::png),
                                       {SampleType::uint16, Format::png},
                                       {SampleType::uint8, Format::pnm},
                                       {SampleType::uint16, Format::pnm},
                                       {SampleType::uint16, Format::pam},
                                       {SampleType::float32, Format::pfm},
                                       {SampleType::uint8, Format::tiff},
                                       {SampleType::int32, Format::tiff},
                                       {SampleType::float16, Format::tiff},
                                       {SampleType::float32, Format::exr}}) {
      const Image image = noisy(channels, type);
      if (image.has_alpha() && (format == Format::pnm || format == Format::pfm)) {
        EXPECT_THROW(image::check_writable(image, format), UsageError);
        continue;
      }
      EXPECT_EQ(samples_of(decoded(encoded(image, format))), samples_of(image))
          << channels << " " << static_cast<int>(format);
    }
  }
  const Image grey = noisy(1, SampleType::uint8);
  EXPECT_THAT(samples_of(decoded(encoded(grey, Format::jpeg))),
              testing::Pointwise(testing::DoubleNear(2), samples_of(grey)));
}

TEST(ImageFile, ConvertsRangesAndAlphaBetweenFormats) {
  const Image straight = decoded("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nENDHDR\n\xFF\x33");
  const Image floats = decoded(encoded(straight, Format::exr));
  EXPECT_THAT(samples_of(floats), ElementsAre(0.2F, 0.2F));
  EXPECT_THAT(image::check_writable(floats, Format::png), ElementsAre(HasSubstr("16-bit")));
  EXPECT_THAT(samples_of(decoded(encoded(floats, Format::png))), ElementsAre(65535, 13107));
}

TEST(ImageFile, ReadsNetpbmHoweverItWasSaved) {
  for (const std::string& bytes :
       {"P2 2 2 255 0 255 255 0"s,
        "\uFEFFP2\r\n# a title\r\n2 2\r\n\r\n255\r\n0\t255 # aside\r\n255 0\r\n\r\n"s,
        "P1\n2 2\n10\n01"s, "P4 2 2\n\x80\x40"s, "P5 2 2 255\n\0\xFF\xFF\0"s,
        "P5\r\n2 2\r\n255\r\n\0\xFF\xFF\0"s, "P5 2 2 255#note\n\0\xFF\xFF\0\n"s,
        "P7\nWIDTH 2\nHEIGHT 2\nDEPTH 1\nMAXVAL 1\nTUPLTYPE BLACKANDWHITE\nENDHDR\n\0\1\1\0"s}) {
    EXPECT_THAT(samples_of(decoded(bytes)), ElementsAre(0, 255, 255, 0)) << bytes;
  }
  EXPECT_THAT(samples_of(decoded("P5 2 1 255\r\n\t")), ElementsAre('\n', '\t'));
  EXPECT_THAT(samples_of(decoded("P5 1 1 65535\n\1\2")), ElementsAre(258));
  EXPECT_THAT(samples_of(decoded("Pf\n1 2\n1.0\n\x3F\x80\0\0\x40\0\0\0"s)), ElementsAre(2, 1));
}

TEST(ImageFile, RefusesNetpbmThatItCouldMisread) {
  for (const auto& fault : {std::pair("", "empty"),
                            {"GIF89a", "not a PNG"},
                            {"P5 2 2 255\nabc", "cut off"},
                            {"P5\r\n2 2\r\n255\r\nabc", "cut off"},
                            {"P5 1 1 255\naP5 1 1 255\nb", "several images"},
                            {"P2 1 1 9 10", "above its maxval"},
                            {"P2 1 1 9 1 2", "more samples"},
                            {"P2 2 1 9 1,2", "'1,2'"},
                            {"P2 0 1 9", "no pixels"},
                            {"P5 1 1 70000\nab", "maxval"},
                            {"P1 1 1 2", "above"},
                            {"Pf 1 1 0\nabcd", "scale"},
                            {"P6 40000 40000 255\n", "limit"},
                            {"P6 4294967296 4294967296 255\n", "limit"}}) {
    EXPECT_THAT([&] { return decoded(fault.first); },
                ThrowsMessage<FileError>(HasSubstr(fault.second)));
  }
}

constexpr std::array all_formats{Format::png, Format::jpeg, Format::pnm,  Format::pam,
                                 Format::pfm, Format::exr,  Format::tiff, Format::webp};

TEST(ImageFile, RefusesAFileThatIsCutOffAnywhere) {
  for (const Format format : all_formats) {
    const std::string bytes = encoded(noisy(3, SampleType::uint8), format);
    for (std::size_t size = 0; size < bytes.size(); ++size)
      ASSERT_THROW(decoded(bytes.substr(0, size)), FileError)
          << static_cast<int>(format) << " " << size;
  }
}

TEST(ImageFile, SurvivesAnyChangedByteAndNoticesItInAPng) {
  EXPECT_TRUE(rc::check([] {
    const Format format = *rc::gen::elementOf(all_formats);
    std::string bytes = encoded(noisy(3, SampleType::uint8), format);
    char& byte = bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))];
    byte = static_cast<char>(byte ^ *rc::gen::resize(100, rc::gen::inRange(1, 256)));
    try {
      decoded(bytes);
    } catch (const FileError&) {
      return;
    }
    RC_ASSERT(format != Format::png);
  }));
}

TEST(ImageFile, RefusesAnExrWhoseRowsAreShorterThanItsHeaderSays) {
  std::string bytes = encoded(Image(50, 40, 3, SampleType::float32), Format::exr);
  const std::string attribute = "dataWindow\0box2i\0"s;
  ++bytes[bytes.find(attribute) + attribute.size() +
          12];  // Past its size, and the top left corner.
  EXPECT_THROW(decoded(bytes), FileError);
}

TEST(ImageFile, TakesPaddingBetweenAJpegsHeadersAndKeepsItsDensity) {
  Image image = noisy(1, SampleType::uint8);
  image.metadata.resolution = {300, 150, image::Resolution::Unit::inch};
  std::string bytes = encoded(image, Format::jpeg);
  bytes.insert(bytes.find("\xFF\xDB"), 2, '\0');
  EXPECT_EQ(decoded(bytes).metadata.resolution.y, 150);
}

// What each orientation shows of "123 above 456", from the EXIF standard's table.
TEST(ImageFile, TurnsAJpegAsItsExifSays) {
  const std::string plain = encoded(decoded("P2 3 2 255 40 80 120 160 200 240"), Format::jpeg);
  char orientation = 1;
  for (const char* expected : {"123/456/", "321/654/", "654/321/", "456/123/", "14/25/36/",
                               "41/52/63/", "63/52/41/", "36/25/14/"}) {
    const std::string exif =
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s +
        orientation++ + "\0\0\0\0\0\0"s;
    const Image image = decoded(plain.substr(0, 2) + exif + plain.substr(2));
    std::string shown;
    for (std::size_t y = 0; y < image.layout.height; ++y, shown += '/') {
      for (std::size_t x = 0; x < image.layout.width; ++x)
        shown += std::to_string((image.row(y)[x] + 20) / 40);
    }
    EXPECT_EQ(shown, expected);
  }
}

const std::filesystem::path shared_data = "../shared/data";

TEST(ImageFile, KeepsColourProfiles) {
  if (!exists(shared_data)) GTEST_SKIP() << shared_data << " is absent";
  for (const char* name : {"photos/astronaut.png", "photos/rocket.jpg"}) {
    const Image image = decoded(detail::FileBytes(shared_data / name).view());
    EXPECT_THAT(image.metadata.icc_profile, HasSubstr("acsp"));
    for (const Format format : {Format::png, Format::jpeg})
      EXPECT_EQ(decoded(encoded(image, format)).metadata.icc_profile, image.metadata.icc_profile);
    EXPECT_THAT(image::check_writable(image, Format::pnm), ElementsAre(HasSubstr("profile")));
    Image other = noisy(3, SampleType::uint8);
    other.metadata.icc_profile = image.metadata.icc_profile + std::string(4, '\0');
    EXPECT_EQ(decoded(encoded(other, Format::png)).metadata.icc_profile,
              image.metadata.icc_profile);
    other.layout.channels = 1;
    other.metadata.colours = image::Colours::grey;
    EXPECT_THAT(image::check_writable(other, Format::png), ElementsAre(HasSubstr("profile")));
  }
  const Image image = decoded(detail::FileBytes(shared_data / "pngsuite/ccwn3p08.png").view());
  EXPECT_THAT(encoded(image, Format::png), testing::AllOf(HasSubstr("gAMA"), HasSubstr("cHRM")));
}

TEST(ImageFile, ReadsThePngSuiteAsNetpbmDoes) {
  if (!exists(shared_data)) GTEST_SKIP() << shared_data << " is absent";
  const Sandbox sandbox;
  if (run(sandbox, "command -v pngtopam").status != 0) GTEST_SKIP() << "Netpbm is not installed";
  const auto as_floats = [](const Image& image) {
    return samples_of(converted(image, SampleType::float32, false));
  };
  for (const auto& entry :
       std::filesystem::directory_iterator(absolute(shared_data / "pngsuite"))) {
    const detail::FileBytes bytes(entry.path());
    if (entry.path().extension() != ".png") continue;
    const Image ours = decoded(bytes.view());
    // Netpbm 11 misses an RGB image's transparent colour, which is white in these.
    if (entry.path().stem().string().starts_with("tb") && bytes.view()[25] == 2) {
      const std::vector<double> samples = as_floats(ours);
      EXPECT_THAT(std::vector(samples.begin(), samples.begin() + 4), ElementsAre(1, 1, 1, 0));
      continue;
    }
    const std::string flag = ours.has_alpha() ? "-alphapam '" : "'";
    const Image theirs =
        decoded(run(sandbox, "pngtopam " + flag + entry.path().string() + "'").out);
    // Netpbm drops the bits that an sBIT chunk calls insignificant.
    const double tolerance = bytes.view().find("sBIT") != std::string::npos ? 0.005 : 0;
    EXPECT_TRUE(testing::Value(
        as_floats(ours), testing::Pointwise(testing::DoubleNear(tolerance), as_floats(theirs))))
        << entry.path();
  }
}

}  // namespace
}  // namespace kernwell::test
