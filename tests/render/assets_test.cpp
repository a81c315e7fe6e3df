// A scene reads only what lies under its own folder, or under one that the user allows.
#include "support/command.hpp"
#include "support/scenes.hpp"

namespace kernwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Assets : public SceneTest {
 protected:
  Assets() {
    sandbox.write("model's private/a.ppm", "P3 1 1 255 0 255 0");
    sandbox.write("model's private/a.mtl", "newmtl paint\nKd 0 1 0\n");
    sandbox.write("model/a.mtl", "newmtl paint\nKd 1 1 1\nmap_Kd link.ppm\n");
    options.camera = LookAt{{0, 0, 1}, {0, 0, 0}, 10};
  }

  std::string write_model(const std::string& library) {
    return sandbox.write(
        "model/a.obj",
        "mtllib " + library + "\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
  }
  Rgb colour_with(const std::string& library) {
    return mean_of(render_file(write_model(library)).albedo);
  }
  [[nodiscard]] std::string private_folder() const {
    return std::filesystem::canonical(sandbox.path("model's private"));
  }
};

// NOLINTBEGIN(*NewDeleteLeaks): the analyzer loses count of gMock's shared matchers.
TEST_F(Assets, OutsideAreLeftOutByWhateverWayTheyAreNamed) {
  for (const std::string& library :
       {std::string("../model's private/a.mtl"), private_folder() + "/a.mtl",
        std::string(R"(..\MODEL'S private\a.mtl)")}) {
    warnings.clear();
    EXPECT_THAT(colour_with(library), is_near({0.8F, 0.8F, 0.8F})) << library;
    EXPECT_THAT(warnings, HasSubstr("--assets"));
  }
  std::filesystem::create_symlink(private_folder() + "/a.ppm", sandbox.path("model/link.ppm"));
  EXPECT_THAT(colour_with("a.mtl"), is_near({1, 1, 1}));
  const Scene allowed(write_model("a.mtl"), 1, {}, {private_folder()});
  EXPECT_THAT(mean_of(allowed.render(options, {"cpu"}).albedo), is_near({0, 1, 0}));
}
// NOLINTEND(*NewDeleteLeaks)

TEST_F(Assets, AreAdmittedByTheFlagThatTheMessageGives) {
  write_model("../model's private/a.mtl");
  const Outcome outcome = run(sandbox, R"(
    render='kernwell render model/a.obj -o a.png --size 1x1'
    flag=$($render 2>&1 | grep -o -- '--assets .*') && eval "$render $flag")");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  for (const std::string input : {"-", "/dev/stdin"}) {
    EXPECT_THAT(
        run(sandbox, "cd model; kernwell render " + input + " -o a.png --size 1x1 <a.obj").err,
        HasSubstr("--assets"));
  }
}

TEST_F(Assets, ABufferOutsideIsRefusedAndAnImageLeftOut) {
  gltf.place(
      gltf.square(matte("1,1,1", R"(,"emissiveFactor":[1,1,1],"emissiveTexture":{"index":0})")));
  gltf.add("images", R"({"uri":"../model's private/a.ppm"})");
  gltf.add("textures", R"({"source":0})");
  auto document = nlohmann::json::parse(sandbox.read(gltf.write(sandbox)));
  document["buffers"][0]["uri"] = "../scene.bin";
  const std::string path = sandbox.write("model/a.gltf", document.dump());
  EXPECT_THAT(refusal_of(path),
              HasSubstr("--assets " + std::filesystem::canonical(sandbox.folder()).string()));
  std::filesystem::rename(sandbox.path("scene.bin"), sandbox.path("model/scene.bin"));
  EXPECT_THAT(mean_of(render_file(path).colour), is_near({0, 0, 0}));
  EXPECT_THAT(warnings, HasSubstr("left out"));
}

TEST_F(Assets, ThatAreSomethingElseAreNotQuoted) {
  for (const char* text : {"hunter2 is the password\n", "d hunter2\n", "P3 hunter2",
                           "P7\nhunter2 1\n", "#?\nFORMAT=hunter2\n", "{\"a\": hunter2}"}) {
    sandbox.write("model/link.ppm", text);
    for (const char* library : {"link.ppm", "a.mtl"}) {
      write_model(library);
      const Outcome outcome =
          run(sandbox,
              "for f in a.obj link.ppm; do kernwell render model/$f -o a.png --size 1x1; done");
      EXPECT_THAT(outcome.err, HasSubstr("link.ppm"));
      EXPECT_THAT(outcome.err, Not(HasSubstr("hunter2"))) << text;
    }
  }
}

}  // namespace
}  // namespace kernwell::test
