#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "blur/verification.hpp"
#include "image/image_file.hpp"
#include "support/command.hpp"
#include "support/images.hpp"

namespace kernwell::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class BlurCommand : public testing::Test {
 protected:
  void SetUp() override { sandbox.write("dot.pgm", "P2 3 3 255  0 0 0  0 200 0  0 0 0"); }
  Outcome run(const std::string& script) { return test::run(sandbox, script); }
  std::vector<int> pixels(const std::string& flags) {
    const std::string file = run("kernwell blur - -o - " + flags + " <dot.pgm").out;
    EXPECT_THAT(file, testing::StartsWith("P5\n3 3\n255\n"));
    std::vector<int> levels;
    for (const char level : file.substr(11)) levels.push_back(static_cast<unsigned char>(level));
    return levels;
  }

  Sandbox sandbox;
};

TEST_F(BlurCommand, PassesItsOptionsOn) {
  using Levels = std::vector<int>;
  EXPECT_EQ(pixels("--sigma 0"), (Levels{0, 0, 0, 0, 200, 0, 0, 0, 0}));
  // 200 / (1 + 2 exp(-1/2)) is 90.4.
  EXPECT_EQ(pixels("--sigma 1,0 --truncate 1 --border Constant"),
            (Levels{0, 0, 0, 55, 90, 55, 0, 0, 0}));
  // 200 exp(-d^2 / 4) / (4 pi) is 15.9, 12.4 and 9.7.
  EXPECT_EQ(pixels("--variance 2 --unnormalized --border constant --rounding floor"),
            (Levels{9, 12, 9, 12, 15, 12, 9, 12, 9}));
  EXPECT_THAT(pixels("--sigma 1000"), testing::Each(22));
  EXPECT_THAT(pixels("--sigma 1000 --linear"), testing::Each(72));
}

TEST_F(BlurCommand, AppliesTheSrgbCurveOnlyBetweenFormatsOfColours) {
  // A grey of 128 with an alpha of 51, and the same without alpha.
  sandbox.write(
      "a.pam",
      "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\x80\x33");
  sandbox.write("a.pgm", "P2 1 1 255 128");
  sandbox.write("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x7E");
  // Converts "a" through each format in turn, and returns its samples from 0 to 1.
  const auto after = [&](const std::string& formats, const std::string& last_flags = "") {
    const std::vector<std::string> steps = detail::split(formats, " ");
    std::string name = "a." + steps[0];
    for (std::size_t i = 1; i < steps.size(); ++i) {
      const std::string input = std::exchange(name, std::to_string(i) + "." + steps[i]);
      EXPECT_EQ(run(fmt::format("kernwell blur {} --sigma 0 -o {} {}", input, name,
                                i + 1 == steps.size() ? last_flags : ""))
                    .status,
                0);
    }
    const image::Image stored = image::decode_image(sandbox.read(name), name).image;
    const image::Image floats =
        converted(stored, SampleType::float32, stored.metadata.is_premultiplied);
    const auto samples = floats.samples<float>();
    return std::vector<float>(samples.begin(), samples.end());
  };
  const auto are = [](const std::vector<float>& levels) {
    return testing::Pointwise(testing::FloatNear(0.002F), levels);
  };
  EXPECT_THAT(after("pgm png exr"), are({0.216F}));
  EXPECT_THAT(after("pgm jpg exr"), are({0.216F}));
  EXPECT_THAT(after("pgm exr png"), are({0.737F}));
  EXPECT_THAT(after("hdr png"), are({0.389F, 0.389F, 0.389F}));
  EXPECT_THAT(after("pam png exr"), are({0.216F * 0.2F, 0.2F}));
  EXPECT_THAT(after("pam png exr png"), are({0.502F, 0.2F}));
  EXPECT_THAT(after("pgm png exr", "--no-srgb"), are({0.502F}));
  for (const char* formats : {"pgm exr", "pgm png pfm", "pgm pfm png", "pgm exr pgm"})
    EXPECT_THAT(after(formats), are({0.502F})) << formats;
}

TEST_F(BlurCommand, NamesAFileInAFolderForTheFormatThatItGets) {
  sandbox.write("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x80");
  EXPECT_EQ(run("kernwell blur -q sky.hdr -o out/ --sigma 1; ls out; head -1 out/*").out,
            "sky.pfm\nPF\n");
}

TEST_F(BlurCommand, ReadsStandardInputFromWhereItStands) {
  const Outcome outcome =
      run("(echo title; cat dot.pgm) >in; (read -r; kernwell blur - -o - --sigma 0) <in");
  EXPECT_THAT(outcome.out, testing::StartsWith("P5\n3 3\n255\n"));
}

TEST_F(BlurCommand, TakesSeveralFilesAndGoesOnPastABadOne) {
  const Outcome outcome =
      run("echo junk >bad.png; cp dot.pgm two.pgm; kernwell blur dot.pgm bad.png two.pgm -o out/ "
          "--format png --sigma 1 --verify --json");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("bad.png: it is not a PNG"));
  EXPECT_EQ(json::parse(outcome.out).at("images").at(1).at("verify").at("passed"), true);
  EXPECT_EQ(run("ls -A out").out, "dot.png\ntwo.png\n");
}

TEST_F(BlurCommand, RefusesWhatIsUnclearOrWouldLoseAFile) {
  sandbox.write("other/dot.pgm", "kept");
  for (const char* words : {"-o a.png",
                            "--sigma 1",
                            "-o a.png --sigma -1",
                            "-o a.png --sigma 1000001",
                            "-o a.png --sigma nan",
                            "-o a.png --sigma 1,2,3",
                            "-o a.png --sigma 1,",
                            "-o a.png --sigma 3x",
                            "-o a.png --sigma 1 --variance 1",
                            "-o a.gif --sigma 1",
                            "-o a.tif --sigma 1,1,0,0,0",
                            "-o a.png --sigma 1 --cval 3",
                            "-o a.png --sigma 1 --amount 2",
                            "-o a.png --sigma 1,0 --order 1",
                            "-o a.png --sigma 1 --order 0.5",
                            "-o a.png --sigma 1 --filter laplace --order 1",
                            "-o a.png --sigma 1 --filter laplace --linear",
                            "-o a.png --sigma 2 --filter difference --high-sigma 1",
                            "-o a.png --sigma 1 --type byte",
                            "-o dot.pgm --sigma 1",
                            "-o . --sigma 1",
                            "other/dot.pgm -o out/ --sigma 1",
                            "other/dot.pgm -o a.png --sigma 1",
                            "-o - --json --sigma 1"}) {
    const Outcome outcome = run("kernwell blur dot.pgm " + std::string(words));
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_EQ(run("ls -A; head -c 2 dot.pgm").out, "dot.pgm\nother\nP2") << words;
  }
}

TEST(BlurVerification, CountsWrongPixels) {
  const ImageLayout layout{50, 40, 4};
  const BlurOptions options{.sigma_x = 2, .sigma_y = 30, .linear = true};
  const auto samples = noise<std::uint8_t>(layout);
  auto result = blurred_on_cpu(samples, layout, options);
  const auto verified = [&] {
    blur::Verification found;
    blur::verify(blur::as_filter_options(options),
                 {{40, 50, 4}, SampleType::uint8, SampleType::uint8}, {0, 40}, samples.data(),
                 result.data(), found);
    return found;
  };
  const blur::Verification right = verified();
  EXPECT_TRUE(right.within_tolerance());
  result[5] ^= 4;
  const blur::Verification wrong = verified();
  EXPECT_EQ(wrong.differing, right.differing + 1);
  EXPECT_EQ(wrong.worst(), 4);
  EXPECT_FALSE(wrong.within_tolerance() || wrong.matches_cpu);
}

}  // namespace
}  // namespace kernwell::test
