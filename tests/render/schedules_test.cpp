#include <kernwell/error.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "render/render_loop.hpp"
#include "render/renderer.hpp"
#include "render/scene/camera.hpp"
#include "render/scene/scene_data.hpp"
#include "support/devices.hpp"
#include "support/scenes.hpp"
#include "support/thread_ranks.hpp"

namespace kernwell::render {
namespace {

// A scene that uses every feature but the cutaway, which depends on the view.
struct Everything {
  explicit Everything(uint width, size_t max_copied = 0)
      : world(read_scene(test::scene_with_everything().write(sandbox), {}, {}, max_copied)),
        view(camera_params_of(world.props.cameras.front(), width, width - 1)) {}

  [[nodiscard]] Job job(RenderKernel kernel = RenderKernel::mega) const {
    return {world, sky, view, true, kernel, {}, -2.0F, true, 50};
  }

  [[nodiscard]] Picture on_cpu(uint samples) const {
    return render_alone(*make_cpu_backend(job()), job(), {samples}, {});
  }

  test::Sandbox sandbox;
  SceneData world;
  EnvironmentMap sky = studio({0, 0, -1});
  CameraParams view;
};

// Rounding now and then sends a path another way.
void expect_the_same_but_for_rounding(const Picture& first, const Picture& second) {
  for (const auto pass : {&Picture::colour, &Picture::albedo, &Picture::normal}) {
    ASSERT_EQ((first.*pass).size(), (second.*pass).size());
    size_t differing = 0;
    for (size_t i = 0; i < (first.*pass).size(); ++i)
      differing += fabs((first.*pass)[i] - (second.*pass)[i]) <= 2e-3 ? 0U : 1U;
    EXPECT_LE(differing, 3 + (first.*pass).size() / 50);
  }
}

class DeviceRender : public test::DeviceTest {
 protected:
  void expect_the_cpus_picture_each_time(RenderKernel kernel) {
    const Everything scene(simulated() ? 7 : 23);
    const uint samples = simulated() ? 2 : 8;
    ASSERT_EQ(scene.job().scene().constants.features | CUTAWAY, ALL_FEATURES);
    const auto backend = make_device_backend(scene.job(kernel), device());
    const Picture picture = render_alone(*backend, scene.job(kernel), {samples}, {});
    expect_the_same_but_for_rounding(picture, scene.on_cpu(samples));
    if (simulated()) return;
    EXPECT_EQ(render_alone(*backend, scene.job(kernel), {samples}, {}).colour, picture.colour);
  }
};
KERNWELL_TEST_ON_DEVICES(DeviceRender);

TEST_P(DeviceRender, TheMegakernelGivesTheCpusPicture) {
  expect_the_cpus_picture_each_time(RenderKernel::mega);
}

TEST_P(DeviceRender, TheSplitKernelGivesTheCpusPicture) {
  expect_the_cpus_picture_each_time(RenderKernel::split);
}

// Other neighbours change a warp's votes, and earlier batches change the order of the queue.
TEST_P(DeviceRender, GivesAPixelTheSameSumsAmongAnyOthers) {
  if (simulated()) GTEST_SKIP() << "the simulator has no warps";
  const Everything scene(61);
  const auto backend = make_device_backend(scene.job(), device());
  std::vector<uint> pixels(size_t{61} * 60);
  std::iota(pixels.begin(), pixels.end(), 0);
  backend->choose_pixels(pixels);
  backend->trace({0, 61 * 60, 0, 6});
  const Film whole = backend->take_film();
  std::ranges::shuffle(pixels, std::mt19937(1));
  backend->choose_pixels(pixels);
  for (const Batch batch :
       {Batch{0, 1, 0, 6}, {1, 61 * 60 - 1, 0, 1}, {1, 999, 1, 6}, {1000, 2660, 1, 6}})
    backend->trace(batch);
  EXPECT_EQ(std::memcmp(whole.sums.data(), backend->take_film().sums.data(),
                        whole.sums.size() * sizeof(Sums)),
            0);
}

TEST_P(DeviceRender, SharesAPictureWithRanksOnTheCpu) {
  if (simulated()) GTEST_SKIP() << "the ranks use no kernel of their own";
  const Everything scene(1);
  const RenderOptions options{
      .width = 23, .height = 22, .samples = 300, .environment = "studio", .guides = true};
  const Picture alone = render_scene(scene.world, options, {.selector = "cpu"}, {});
  std::atomic<bool> is_devices_turn = true;
  test::run_on_ranks(3, [&](const mpi::Communicator& ranks) {
    const bool has_device = ranks.rank() == 1;
    RenderOptions own = options;
    // Otherwise the CPU could finish while the device compiles.
    own.monitor.progress = [&](std::string_view, double done) {
      if (has_device && done > 0.1) is_devices_turn = false;
      for (int i = 0; i < 60'000 && !has_device && is_devices_turn; ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    const Picture shared = render_scene(
        scene.world, own, {.selector = has_device ? device().info().id : "cpu"}, ranks);
    EXPECT_EQ(shared.samples, options.samples);
    expect_the_same_but_for_rounding(shared, alone);
  });
  EXPECT_FALSE(is_devices_turn);
}

TEST_P(DeviceRender, NoRayLeavesAClosedRoom) {
  test::Sandbox sandbox;
  test::Gltf gltf;
  gltf.place(gltf.ball(test::matte("0.9,0.9,0.9", R"(,"doubleSided":true)"), simulated() ? 3 : 32));
  const unsigned side = simulated() ? 3 : 128;
  const Picture picture = Scene(gltf.write(sandbox))
                              .render({.width = side,
                                       .height = side,
                                       .samples = 2,
                                       .camera = LookAt{{0, 0, 0}, {0, 1, 0}, 120},
                                       .environment = test::Rgb{1, 1, 1}},
                                      {.selector = device().info().id});
  EXPECT_GT(picture.rays, 10 * side * side);
  EXPECT_THAT(picture.colour, testing::Each(0));
}

TEST(Schedules, GiveOnePictureOnTheCpuHoweverTheWorkIsDivided) {
  const Everything scene(23);
  const auto portable = make_cpu_backend(scene.job(), detail::InstructionSet::portable);
  const auto best = make_cpu_backend(scene.job());
  std::vector<uint> pixels(309);
  std::iota(pixels.begin(), pixels.end(), 0);
  portable->choose_pixels(pixels);
  std::ranges::reverse(pixels);
  best->choose_pixels(pixels);
  for (const Batch batch : {Batch{0, 9, 0, 1}, {0, 9, 1, 5}, {9, 300, 0, 5}})
    portable->trace(batch);
  best->trace({0, 309, 0, 5});
  const Film first = portable->take_film();
  EXPECT_EQ(std::memcmp(first.sums.data(), best->take_film().sums.data(),
                        first.sums.size() * sizeof(Sums)),
            0);
}

TEST(Schedules, GiveOnePictureOnTheCpuWhetherOrNotLanesTakeTurns) {
  test::Sandbox sandbox;
  test::Gltf gltf;
  gltf.place(gltf.ball(test::matte("0.9,0.9,0.9"), 96));
  const SceneData deep(read_scene(gltf.write(sandbox), {}, {}, 0));
  ASSERT_GT(deep.geometry.nodes.size(), 1024U);
  const Everything scene(23);
  const Camera camera{
      .eye = {0, 0, 3}, .forward = {0, 0, -1}, .up = {0, 1, 0}, .half_height = 0.4F};
  for (const Job& job : {scene.job(), Job{deep, scene.sky, camera_params_of(camera, 23, 22)}}) {
    const auto with_cached = [&](size_t primitives) {
      return render_alone(*make_cpu_backend(job, detail::best_instruction_set(), primitives), job,
                          {5}, {});
    };
    const Picture in_turns = with_cached(0);
    EXPECT_GT(in_turns.rays, 23 * 22 * 5 * 3 / 2);
    EXPECT_EQ(in_turns.colour, with_cached(SIZE_MAX).colour);
  }
}

TEST(Schedules, TraceInstancesAsTheyDoCopies) {
  const Everything copied(23, max_copied_triangles);
  ASSERT_TRUE(copied.world.geometry.instances.empty());
  const Picture first = copied.on_cpu(128);
  const Picture second = Everything(23).on_cpu(128);
  // Other numbers of triangles mean other noise at the half-transparent sheet, lower down.
  // A copy blends its normals after they are stretched, and an instance before.
  for (size_t i = 0; i < first.normal.size() / 2; ++i)
    ASSERT_NEAR(first.normal[i], second.normal[i], 0.06);
  EXPECT_THAT(test::mean_of(first.colour), test::is_near(test::mean_of(second.colour), 0.01F));
}

class RenderLoops : public test::SceneTest {};

TEST_F(RenderLoops, AStopGivesThePictureSoFarWithEachPixelsOwnCount) {
  std::stop_source stop;
  gltf.place(gltf.cube(test::emissive("1,1,1")));
  options = {.width = 150, .height = 100, .samples = 1000, .environment = test::Rgb{1, 1, 1}};
  options.monitor.stop = stop.get_token();
  options.monitor.progress = [&](std::string_view, double done) {
    if (done > 0.0025) stop.request_stop();
  };
  const Picture so_far = picture();
  EXPECT_THAT(so_far.samples, testing::AllOf(testing::Ge(2), testing::Le(4)));
  EXPECT_THAT(so_far.colour, testing::Each(1));
  EXPECT_THROW(picture(), Stopped);
}

TEST_F(RenderLoops, LosesNoLightOverManySamplesAndTakesItsSeed) {
  gltf = test::scene_with_everything();
  const Picture first = picture();
  options.seed = 1;
  EXPECT_NE(picture().colour, first.colour);
  gltf = {};
  options = {.width = 1, .height = 1, .samples = 100'001, .environment = test::Rgb{0.1F, 0.7F, 0}};
  EXPECT_THAT(mean_colour(), test::is_near({0.1F, 0.7F, 0}, 1e-5F));
  EXPECT_THAT(warnings, testing::HasSubstr("no triangle"));
}

}  // namespace
}  // namespace kernwell::render
