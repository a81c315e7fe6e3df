#include <cmath>

#include "blur/cpu/blur.hpp"
#include "blur/device/fused_separable.hpp"
#include "blur/schedule.hpp"
#include "support/devices.hpp"
#include "support/images.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using std::uint16_t;
using std::uint8_t;

class DeviceBlur : public DeviceTest {
 protected:
  template <class T>
  void expect_the_cpus_bytes(BlurOptions options, const std::vector<ImageLayout>& layouts) {
    for (const ImageLayout& layout : layouts) {
      const std::vector<T> samples = noise<T>(layout);
      options.border = all_borders.at(turn_++ % all_borders.size());
      std::vector<T> result(samples.size());
      GaussianBlur(options, queue()).apply(samples.data(), layout, result.data(), layout);
      EXPECT_TRUE(same_bytes(result, blurred_on_cpu(samples, layout, options)))
          << layout.width << " x " << layout.height << " x " << layout.channels << " of "
          << sizeof(T) << " bytes, sigma " << options.sigma_x << ", border "
          << static_cast<int>(options.border);
    }
  }

  // One for each border. All sides exceed the radii of marches, which are compiled in.
  static std::vector<ImageLayout> layouts(unsigned channels) {
    if (simulated()) return {{44, 25, channels}, {27, 26, channels}};
    return {{64, 40, channels},
            {25, 131, channels},
            {4300, 33, channels},
            {301, 290, channels},
            {26, 25, channels}};
  }

 private:
  std::size_t turn_ = 0;
};
KERNWELL_TEST_ON_DEVICES(DeviceBlur);

TEST(Blur, RefusesARadiusWhoseLoopsTheDriverWouldCutShort) {
  const auto require = [](double sigma, const std::string& name) {
    const blur::Plan plan({.axes = {{0, sigma}}}, {{5000}, SampleType::uint8, SampleType::uint8});
    DeviceInfo device;
    device.name = name;
    blur::require_radii_fit(plan.terms.front().front(), device);
  };
  EXPECT_NO_THROW(require(100, "llvmpipe (LLVM 15.0.6, 256 bits)"));
  EXPECT_THROW(require(101, "llvmpipe (LLVM 15.0.6, 256 bits)"), DeviceError);
  EXPECT_NO_THROW(require(101, "NVIDIA H200"));
}

TEST_P(DeviceBlur, GivesTheCpusBytesForSmallRadii) {
  expect_the_cpus_bytes<uint8_t>({.sigma_x = 1, .sigma_y = 1}, layouts(1));
  expect_the_cpus_bytes<uint8_t>({.sigma_x = 3, .sigma_y = 2.2, .rounding = Rounding::floor},
                                 layouts(3));
  expect_the_cpus_bytes<uint16_t>({.sigma_x = 0.8, .sigma_y = 0}, layouts(4));
  expect_the_cpus_bytes<float>({.sigma_x = 0, .sigma_y = 1.2}, layouts(2));
}

// Rows of whole vectors, and so narrow that several share a group.
TEST_P(DeviceBlur, GivesTheCpusBytesForAlignedRows) {
  for (const unsigned channels : {1U, 3U}) {
    std::vector<ImageLayout> aligned{{48, 27, channels}, {32, 21, channels}};
    if (!simulated())
      aligned.insert(aligned.end(),
                     {{80, 700, channels}, {272, 90, channels}, {1024, 33, channels}});
    for (const double sigma : {1.0, 5.0}) {
      expect_the_cpus_bytes<uint8_t>({.sigma_x = sigma, .sigma_y = sigma}, aligned);
      expect_the_cpus_bytes<uint16_t>({.sigma_x = sigma, .sigma_y = 2}, aligned);
    }
  }
}

// Only NVIDIA's GPUs choose this by themselves.
TEST_P(DeviceBlur, GivesTheSameSumsForLevelsReadAsDenormals) {
  const std::vector<uint16_t> samples = noise<uint16_t>(std::size_t{48} * 30);
  const auto source = queue().upload(samples);
  const auto result = queue().allocate<float>(samples.size());
  for (const auto& [sigma, order] : {std::pair{1.0, 0U}, {0.11, 0U}, {0.2, 2U}}) {
    const blur::Plan plan({.axes = {{0, sigma, order}, {1, sigma, order}}, .truncate = 9},
                          {{30, 48}, SampleType::uint16, SampleType::float32});
    const blur::Launch launch = blur::schedule(plan, {{0, 30}}, blur::Slabs::large).launches.at(0);
    ASSERT_TRUE(blur::can_fuse(*launch.pass));
    blur::FusedSeparable(*launch.pass, queue(),
                         {.group_size = 16, .has_fast_denormals = true, .most_band_rows = 5})
        .launch({KernelArgument(source), KernelArgument(result), KernelArgument(result)},
                launch.region);
    std::vector<float> expected(samples.size());
    blur::filter_on_cpu(plan, {{0, 30}}, samples.data(), expected.data(), {});
    EXPECT_TRUE(same_bytes(queue().download(result), expected)) << sigma;
  }
}

TEST_P(DeviceBlur, GivesTheCpusBytesForWeightsTooLargeToScale) {
  const Shape shape{30, 48};
  const std::vector<uint8_t> samples = noise<uint8_t>(shape[0] * shape[1]);
  const FilterOptions options{
      .axes = {{0, 1}, {.axis = 1, .sigma = 0.04, .order = 2, .radius = 1}}};
  std::vector<float> found(samples.size());
  std::vector<float> expected(samples.size());
  GaussianFilter(options, queue()).apply(samples.data(), found.data(), shape);
  GaussianFilter(options, DeviceRequest{.selector = "cpu"})
      .apply(samples.data(), expected.data(), shape);
  EXPECT_TRUE(same_bytes(found, expected));
}

TEST_P(DeviceBlur, GivesTheCpusBytesForLargeRadii) {
  for (const double sigma : {5.0, 33.0, 1000.0}) {
    if (simulated() && sigma != 5) continue;
    expect_the_cpus_bytes<uint8_t>({.sigma_x = sigma, .sigma_y = sigma}, layouts(1));
    expect_the_cpus_bytes<float>({.sigma_x = sigma, .sigma_y = 6}, layouts(3));
    expect_the_cpus_bytes<uint16_t>({.sigma_x = 1, .sigma_y = sigma, .linear = true}, layouts(4));
  }
  expect_the_cpus_bytes<float>({.sigma_x = 40, .sigma_y = 40}, {{170, 2, 3}, {1, 170, 3}});
}

TEST_P(DeviceBlur, GivesTheCpusBytesForAnyFloats) {
  const ImageLayout layout{60, 30, 2};
  std::vector<float> samples = noise<float>(layout);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] *= i < 1200 ? -1e-39F : 1e5F;
  samples[1900] = -NAN;
  samples[3590] = INFINITY;
  for (const double sigma : {1.0, 4.5}) {
    const BlurOptions options{.sigma_x = sigma, .sigma_y = 1};
    std::vector<float> result(samples.size());
    GaussianBlur(options, queue()).apply(samples.data(), layout, result.data(), layout);
    EXPECT_TRUE(same_bytes(result, blurred_on_cpu(samples, layout, options))) << sigma;
  }
}

TEST_P(DeviceBlur, WorksOnPartsOfBuffersAndLeavesTheRest) {
  const std::vector<uint8_t> samples = noise<uint8_t>(3000);
  const auto source = queue().upload(samples);
  for (const double sigma : {1.0, 5.0}) {
    const BlurOptions options{.sigma_x = sigma, .sigma_y = sigma};
    GaussianBlur blur(options, queue());
    for (const auto& [from, to] :
         {std::pair<ImageLayout, ImageLayout>{{48, 30, 1, 52, 4}, {48, 30, 1, 64, 16}},
          {{48, 30, 1, 64, 32}, {48, 30, 1, 56, 8}},
          {{50, 30, 1, 64, 8}, {50, 30, 1, 71, 3}},
          {{50, 30, 1, 67, 1}, {50, 30, 1, 52, 4}}}) {
      std::vector<uint8_t> expected(samples.size(), 7);
      auto result = queue().upload(expected);
      blur.apply(source, from, result, to);
      GaussianBlur(options, DeviceRequest{.selector = "cpu"})
          .apply(samples.data(), from, expected.data(), to);
      EXPECT_EQ(queue().download(result), expected);
      EXPECT_THROW(blur.apply(source, {50, 61}, result, {50, 61}), UsageError);
      EXPECT_THROW(blur.apply(result, to, result, to), UsageError);
    }
  }
}

TEST_P(DeviceBlur, GivesTheSameBytesInTiles) {
  const ScopedVariable limit("KERNWELL_MEMORY_LIMIT", simulated() ? "14000" : "150000");
  const ImageLayout layout = simulated() ? ImageLayout{70, 61} : ImageLayout{403, 290};
  const std::vector<uint8_t> samples = noise<uint8_t>(layout);
  for (std::size_t i = 0; i < (simulated() ? 2 : 10); ++i) {
    std::string said;
    const BlurOptions options{
        .sigma_x = i % 2 == 0 ? 1 : 4.5,
        .sigma_y = 1,
        .border = all_borders.at(i % 5),
        .monitor = {.log = [&](LogLevel, std::string_view line) { said += line; }}};
    std::vector<uint8_t> result(samples.size());
    GaussianBlur(options, DeviceRequest{.selector = device().info().id})
        .apply(samples.data(), layout, result.data(), layout);
    EXPECT_THAT(said, testing::HasSubstr(" tiles of "));
    EXPECT_TRUE(result == blurred_on_cpu(samples, layout, options)) << i;
  }
  GaussianBlur too_wide({.sigma_x = 100, .sigma_y = 100},
                        DeviceRequest{.selector = device().info().id});
  std::vector<uint8_t> result(samples.size());
  EXPECT_THROW(too_wide.apply(samples.data(), layout, result.data(), layout), OutOfMemoryError);
}

TEST_P(DeviceBlur, GivesTheCpusBytesForDoubles) {
  expect_the_cpus_bytes<double>({.sigma_x = 1, .sigma_y = 2.2}, layouts(3));
  expect_the_cpus_bytes<double>({.sigma_x = simulated() ? 1.0 : 40.0, .sigma_y = 0.7}, layouts(2));
}

TEST_P(DeviceBlur, GivesTheCpusBytesForAnyDoublesInTilesAndAfterFloats) {
  const ScopedVariable limit("KERNWELL_MEMORY_LIMIT", "40000");
  const ImageLayout layout{60, 40};
  std::vector<double> samples = noise<double>(layout);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] *= i < 1200 ? -1e-310 : 1e300;
  samples[1500] = -NAN;
  samples[2390] = INFINITY;
  const BlurOptions options{.sigma_x = 1, .sigma_y = 1};
  GaussianBlur blur(options, DeviceRequest{.selector = device().info().id});
  std::vector<float> floats(samples.size());
  blur.apply(floats.data(), layout, floats.data(), layout);
  std::vector<double> result(samples.size());
  blur.apply(samples.data(), layout, result.data(), layout);
  EXPECT_TRUE(same_bytes(result, blurred_on_cpu(samples, layout, options)));
}

}  // namespace
}  // namespace kernwell::test
