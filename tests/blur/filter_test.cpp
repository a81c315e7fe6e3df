// The whole family, on arrays of any shape. tests/python compares it with SciPy.

#include <kernwell/gaussian_filter.hpp>
#include <numeric>

#include "blur/cpu/blur.hpp"
#include "image/image.hpp"
#include "support/devices.hpp"
#include "support/images.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using SampleBytes = std::vector<unsigned char>;

struct FilterCase {
  FilterOptions options;
  blur::Arrays arrays;

  [[nodiscard]] SampleBytes source() const {
    const std::vector<double> values = noise<double>(arrays.samples());
    SampleBytes bytes(values.size() * image::sample_bytes(arrays.source));
    for (std::size_t i = 0; i < values.size(); ++i)
      image::store_sample(300 * values[i] - 40, bytes.data(), arrays.source, i);
    return bytes;
  }

  [[nodiscard]] SampleBytes result(GaussianFilter filter) const {
    SampleBytes bytes(arrays.samples() * image::sample_bytes(arrays.result));
    filter.apply(source().data(), arrays.source, bytes.data(), arrays.result, arrays.shape);
    return bytes;
  }

  [[nodiscard]] SampleBytes on_cpu() const {
    return result(GaussianFilter(options, DeviceRequest{.selector = "cpu"}));
  }
};

std::vector<GaussianAxis> all_axes(std::size_t count, double sigma, Border border) {
  std::vector<GaussianAxis> axes;
  axes.reserve(count);
  for (std::size_t axis = 0; axis < count; ++axis) axes.push_back({axis, sigma, 0, border});
  return axes;
}

// Each takes another kernel or another epilogue. `side` is above the radius of a fused kernel.
std::vector<FilterCase> filter_cases(std::size_t side) {
  using enum SampleType;
  using enum Border;
  const Shape volume{side - 3, side, side + 3};
  return {
      {{.axes = all_axes(3, 1, reflect)}, {volume, uint16, uint16}},
      {{.kind = FilterKind::laplace, .axes = all_axes(3, 1, wrap)}, {volume, float32, float32}},
      {{.kind = FilterKind::unsharp_mask, .axes = {{1, 4.5}, {2, 1}}, .amount = 2},
       {volume, uint8, uint8}},
      {{.kind = FilterKind::gradient_magnitude, .axes = {{0, 1, 0, wrap}, {2, 1.5, 0, mirror}}},
       {volume, uint8, float16}},
      {{.kind = FilterKind::difference, .axes = all_axes(2, 1, nearest), .scale = 0.5},
       {volume, int16, float64}},
      {{.axes = {{0, 1, 3, constant}, {1, 1, 2, constant}}, .cval = 7}, {volume, float16, float32}},
      {{.axes = {{0, 40, 1}}, .rounding = Rounding::floor}, {{side * 30, 3}, int64, int8}},
      {{.axes = all_axes(3, 0.7, mirror), .linear = true, .straight_alpha = true},
       {{6, side, side, 2}, uint8, uint8}}};
}

class DeviceFilters : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(DeviceFilters);

TEST_P(DeviceFilters, GiveTheCpusBytes) {
  for (std::size_t i = 0; const FilterCase& each : filter_cases(simulated() ? 19 : 45))
    EXPECT_TRUE(each.result(GaussianFilter(each.options, queue())) == each.on_cpu()) << i++;
}

TEST_P(DeviceFilters, GiveTheSameBytesInSlabsAndTiles) {
  if (simulated()) GTEST_SKIP() << "Oclgrind is too slow for arrays that need slabs";
  for (const FilterCase& each : filter_cases(110)) {
    const SampleBytes expected = each.on_cpu();
    const DeviceRequest request{.selector = device().info().id};
    EXPECT_TRUE(each.result(GaussianFilter(each.options, request)) == expected);
    if (each.arrays.samples() < 1000000) continue;
    const ScopedVariable limit("KERNWELL_MEMORY_LIMIT", "1800000");
    std::string said;
    FilterOptions options = each.options;
    options.monitor.log = [&](LogLevel, std::string_view line) { said += line; };
    EXPECT_TRUE(each.result(GaussianFilter(options, request)) == expected) << said;
    EXPECT_THAT(said, testing::HasSubstr(" tiles of "));
  }
}

TEST_P(DeviceFilters, WorkBetweenBuffersWithLessThanAFloatCopy) {
  if (simulated()) GTEST_SKIP() << "Oclgrind is too slow for so large an array";
  const Shape shape{160, 161, 163};
  const std::vector<std::uint8_t> samples = noise<std::uint8_t>(std::size_t{160} * 161 * 163);
  const auto source = queue().upload(samples);
  auto result = queue().allocate<float>(samples.size());
  queue().finish();
  const FilterOptions options{.kind = FilterKind::laplace, .axes = all_axes(3, 1, Border::reflect)};
  Queue own(device());
  GaussianFilter filter(options, own);
  filter.apply(source, result, shape);
  own.finish();
  std::vector<float> expected(samples.size());
  GaussianFilter(options, DeviceRequest{.selector = "cpu"})
      .apply(samples.data(), expected.data(), shape);
  EXPECT_TRUE(same_bytes(queue().download(result), expected));
  EXPECT_LT(own.peak_bytes(), samples.size() * sizeof(float));
  EXPECT_THROW(filter.apply(source, result, {161, 161, 163}), UsageError);
  EXPECT_THROW(filter.apply(result, result, shape), UsageError);
}

TEST_P(DeviceFilters, TakeLessThanAFloatCopyOfRowsThatAreNotAligned) {
  if (simulated()) GTEST_SKIP() << "Oclgrind is too slow for so large an array";
  for (const Shape& shape : {Shape{9000, 65}, Shape{700, 701}, Shape{200, 151, 151}}) {
    const std::vector<float> samples =
        noise<float>(std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{}));
    const auto source = queue().upload(samples);
    auto result = queue().allocate<float>(samples.size());
    queue().finish();
    const FilterOptions options{.axes = all_axes(shape.size(), 3, Border::wrap)};
    Queue own(device());
    GaussianFilter(options, own).apply(source, result, shape);
    own.finish();
    std::vector<float> expected(samples.size());
    GaussianFilter(options, DeviceRequest{.selector = "cpu"})
        .apply(samples.data(), expected.data(), shape);
    EXPECT_TRUE(same_bytes(queue().download(result), expected));
    EXPECT_LT(own.peak_bytes(), samples.size() * sizeof(float)) << shape.front();
  }
}

TEST_P(DeviceFilters, NeedNoMoreMemoryForAShorterLastTile) {
  if (simulated()) GTEST_SKIP() << "Oclgrind is too slow for so large an array";
  const ScopedVariable limit("KERNWELL_MEMORY_LIMIT", "64000000");
  const Shape shape{2000, 32, 512};
  const std::vector<std::uint8_t> samples = noise<std::uint8_t>(shape[0] * shape[1] * shape[2]);
  const auto on = [&](const std::string& selector) {
    std::vector<std::uint8_t> result(samples.size());
    GaussianFilter({.kind = FilterKind::laplace, .axes = all_axes(3, 0.5, Border::reflect)},
                   DeviceRequest{.selector = selector})
        .apply(samples.data(), result.data(), shape);
    return result;
  };
  EXPECT_TRUE(on(device().info().id) == on("cpu"));
}

TEST(Filters, ShareTheFirstPassOfTermsThatStartAlike) {
  const auto reads_of_source = [](const std::vector<GaussianAxis>& axes) {
    const blur::Plan plan({.kind = FilterKind::laplace, .axes = axes},
                          {{40, 40, 40}, SampleType::float32, SampleType::float32});
    return std::ranges::count(blur::schedule(plan, {{0, 40}}, blur::Slabs::large).launches,
                              blur::source_array, &blur::Launch::from);
  };
  std::vector<GaussianAxis> axes = all_axes(3, 1, Border::reflect);
  EXPECT_EQ(reads_of_source(axes), 2);
  axes.back().border = Border::wrap;  // Each term takes its derivative's border on all axes.
  EXPECT_EQ(reads_of_source(axes), 3);
}

TEST(Filters, GiveTheSameBytesWithEveryInstructionSetAndInAnyWindow) {
  for (const FilterCase& each : filter_cases(45)) {
    const SampleBytes whole = each.on_cpu();
    const std::size_t row_bytes = whole.size() / each.arrays.shape.front();
    const SampleBytes expected(&whole[2 * row_bytes], &whole[5 * row_bytes]);
    for (const blur::InstructionSet set : detail::instruction_sets()) {
      SampleBytes found(expected.size());
      blur::filter_on_cpu({each.options, each.arrays}, {{2, 3}}, each.source().data(), found.data(),
                          {}, set);
      EXPECT_TRUE(found == expected) << static_cast<int>(set);
    }
  }
}

TEST(Filters, NeedAtMostOneCopyOfSumsWhateverTheShape) {
  for (const Shape& shape :
       {Shape{512, 512, 512}, {1, 1, 1, 3000, 3000}, {1, 2, 3000, 3000}, Shape(26, 2)}) {
    for (const FilterKind kind :
         {FilterKind::gaussian, FilterKind::laplace, FilterKind::unsharp_mask}) {
      if (shape.size() > 5 && kind != FilterKind::gaussian) continue;
      const blur::Plan plan({.kind = kind, .axes = all_axes(shape.size(), 2, Border::reflect)},
                            {shape, SampleType::uint8, SampleType::uint8});
      const auto sums = schedule(plan, {{0, shape.front()}}, blur::Slabs::large).sums;
      EXPECT_LE(std::reduce(sums.begin(), sums.end()), plan.arrays.samples()) << shape.size();
    }
  }
}

TEST(Filters, KeepEveryHalfAndRoundToHalvesAsImathDoes) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const Half half{static_cast<std::uint16_t>(bits)};
    const auto value = static_cast<float>(image::sample_at(&half, SampleType::float16, 0));
    if (std::isnan(value) || value == 0) continue;
    ASSERT_EQ(blur::float_from_half(bits), value);
    for (const float near : {value, value * (1 + 0x1p-11F), value * (1 - 0x1p-12F), value * 1.5F}) {
      Half expected;
      image::store_sample(near, &expected, SampleType::float16, 0);
      ASSERT_EQ(blur::half_from_float(near), expected.bits) << near;
    }
  }
}

TEST(Filters, RefuseAxesThatTheArrayLacks) {
  const std::vector<float> samples(4);
  std::vector<float> result(4);
  GaussianFilter filter({.axes = {{2, 1}}}, DeviceRequest{.selector = "cpu"});
  EXPECT_THROW(filter.apply(samples.data(), result.data(), {2, 2}), UsageError);
  EXPECT_THROW(filter.apply(samples.data(), result.data(), {SIZE_MAX, 2, 2}), UsageError);
  EXPECT_THROW(GaussianFilter({}).apply(samples.data(), result.data(), {(1ULL << 32) + 4}),
               UsageError);
  EXPECT_THROW(GaussianFilter({.axes = {{0, 1}, {0, 2}}}), UsageError);
}

}  // namespace
}  // namespace kernwell::test
