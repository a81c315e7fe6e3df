#include <kernwell/error.hpp>

#include "image/image_file.hpp"
#include "support/command.hpp"
#include "support/scenes.hpp"

namespace kernwell::test {
namespace {

class RenderCommand : public SceneTest {
 protected:
  RenderCommand() {
    gltf.place(gltf.cube(matte("0.5,0.25,1")));
    gltf.write(sandbox);
  }

  Outcome render(const std::string& flags) {
    return run(sandbox, "kernwell render scene.gltf --device cpu " + flags);
  }

  template <class T>
  std::vector<T> samples_in(const std::string& name) {
    const image::Image image = image::decode_image(sandbox.read(name), name).image;
    EXPECT_EQ(image.type, sample_type_of<T>);
    const auto array = image.samples<T>();
    return {array.begin(), array.end()};
  }
};

TEST_F(RenderCommand, WritesLinearAndToneMappedPicturesAndGuides) {
  const std::string shot = " --size 1x1 --camera=-0.5,0,5:-0.5,0,0:5 --env 0.5,0.5,0.25";
  const Outcome outcome =
      render("-o a.exr --albedo b.PFM --normal c.exr --samples 3 --kernel Split --json" + shot);
  const auto report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(report.at("rays"), 6);
  EXPECT_EQ(report.at("kernel"), "mega");  // The flag is accepted, but the CPU has one kernel.
  EXPECT_THAT(mean_of(samples_in<float>("a.exr")), is_near({0.25F, 0.125F, 0.25F}));
  EXPECT_THAT(mean_of(samples_in<float>("b.PFM")), is_near({0.5F, 0.25F, 1}));
  EXPECT_THAT(mean_of(samples_in<float>("c.exr")), is_near({0, 0, 1}));
  EXPECT_THAT(render("-o - -v --exposure 1 >a.png" + shot).err,
              testing::HasSubstr("the mega kernel renders on cpu: "));
  EXPECT_THAT(samples_in<std::uint8_t>("a.png"), testing::ElementsAre(188, 137, 188));
}

TEST_F(RenderCommand, WritesThePictureSoFarWhenItsTimeIsUpOrItIsInterrupted) {
  const std::string flags = "--size 8x8 --env 1 --samples 16000000 --json -o a.pfm ";
  EXPECT_LT(nlohmann::json::parse(render(flags + "--time 0.05").out).at("samples"), 16000000);
  // The line on the kernel comes just before the first batch.
  const Outcome outcome = render(flags +
                                 "-v 2>log & rm a.pfm; until grep -qs 'kernel renders' log; do "
                                 "sleep 0.1; done; sleep 2; kill $!; wait $!");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(nlohmann::json::parse(outcome.out).at("interrupted"), true);
  EXPECT_THAT(pixel_of(samples_in<float>("a.pfm"), 0), is_near({1, 1, 1}, 0.3F));
}

TEST_F(RenderCommand, WritesATurntableWithItsCamerasAndLabels) {
  gltf.document["nodes"][0]["name"] = "the \"box\"";
  gltf.write(sandbox);
  const auto report =
      nlohmann::json::parse(render("-o a.png --ids i.png --depth d.exr --turntable 4 --size 1x1 "
                                   "--camera 0,0,5:0,0,0:5 --transparent --json")
                                .out);
  EXPECT_EQ(report.at("objects"), nlohmann::json({"the \"box\""}));
  EXPECT_EQ(report.at("frames").at(3).at("output"), "a_003.png");
  EXPECT_NEAR(report.at("frames").at(1).at("to_world").at(0).at(3), 5, 1e-5);
  EXPECT_THAT(samples_in<float>("d_002.exr"), testing::ElementsAre(testing::FloatNear(4, 1e-5F)));
  EXPECT_THAT(samples_in<std::uint16_t>("i_001.png"), testing::ElementsAre(1));
  EXPECT_EQ(samples_in<std::uint8_t>("a_000.png").at(3), 255);
}

TEST_F(RenderCommand, SaysHowToGetTheDenoiser) {
  const Outcome outcome =
      run(sandbox, "KERNWELL_OIDN=/lost.so kernwell render scene.gltf -o a.png --denoise");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("conda-forge openimagedenoise"));
}

TEST_F(RenderCommand, RefusesWhatIsUnclearAndLosesNoFile) {
  sandbox.write("a.png", "kept");
  sandbox.write("cut.hdr", "#?RADIANCE\n\n-Y 2 +X 2\n1234");
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "name the output"},
           {"-o a.tiff", "cannot tell a format"},
           {"-o a.png --size 640", "WxH"},
           {"-o a.png --size 60000x60000", "a picture has from 1"},
           {"-o a.png --samples 99999999", "at most 16777216 samples"},
           {"-o a.png --time nan", "seconds"},
           {"-o a.png --time 0", "seconds above 0"},
           {"-o a.png --env 1,2", "R,G,B"},
           {"-o a.png --env 1,-2,1", "radiance is from 0"},
           {"-o a.png --env lost.hdr", "lost.hdr"},
           {"-o a.png --env cut.hdr", "cut.hdr: the file is cut off"},
           {"-o a.png --env a.png", "names the input"},
           {"-o a.png --camera 1,2,3", "an eye, a target"},
           {"-o a.png --camera 1,2,3:1,2,3", "a target apart"},
           {"-o a.png --camera front", "no camera 'front'"},
           {"-o a.jpg --transparent", "cannot hold an alpha channel"},
           {"-o a.exr --depth a.png", "cannot hold depths"},
           {"-o - --turntable 2", "not to standard output"},
           {"-o a.png --clamp 0", "above 0"},
           {"-o a.png --up w", "--up takes one of"},
           {"-o a.png --variant red", "no variant 'red'; it has none"},
           {"-o a.png --albedo ./a.png", "both be written"},
           {"-o lost/a.png", "cannot write lost/a.png"}}) {
    const Outcome outcome = render(flags);
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err, testing::HasSubstr(message));
  }
  gltf.add("images", R"({"uri":"a.png"})");
  gltf.write(sandbox);
  EXPECT_THAT(render("-o a.png").err, testing::HasSubstr("names the input"));
  EXPECT_EQ(sandbox.read("a.png"), "kept");
}

TEST_F(RenderCommand, ReadsRadiancePicturesFlatOrInRuns) {
  using namespace std::string_literals;
  sandbox.write("flat.hdr",
                "#?RADIANCE\r\nEXPOSURE=2\r\n\r\n+Y 2 +X 1\r\n\x80\x40\0\x82\x01\x01\x01\0"s);
  EXPECT_THAT(samples_in<float>("flat.hdr"), testing::ElementsAre(0, 0, 0, 1, 0.5, 0));
  const std::string header = "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\x08"s;
  sandbox.write("runs.hdr", header + "\x86\x10\x02\x20\x30\x88\x08\x88\0\x88\x88"s);
  EXPECT_THAT(mean_of(samples_in<float>("runs.hdr")), is_near({22, 8, 0}));
  EXPECT_THROW(image::decode_image(header + "\x89\x10", "long run"), FileError);
}

TEST_F(RenderCommand, ShowsTheExampleAndEachPublishedSceneWithNoOptions) {
  const auto expect_a_picture = [&](const std::string& path) {
    const Picture seen = Scene(path).render(
        {.width = 32, .height = 24, .samples = 4, .guides = true}, {.selector = "cpu"});
    EXPECT_THAT(std::ranges::max(mean_of(seen.colour)),
                testing::AllOf(testing::Gt(0.05), testing::Lt(1.5)))
        << path;
    EXPECT_GT(mean_of(seen.normal)[2], 0.05) << path;
  };
  expect_a_picture("examples/room.obj");
  const std::filesystem::path folder = "../shared/data/scenes";
  if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() == ".glb" || path.extension() == ".obj") expect_a_picture(path);
  }
}

}  // namespace
}  // namespace kernwell::test
