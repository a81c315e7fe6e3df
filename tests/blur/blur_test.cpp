#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <kernwell/error.hpp>

#include "blur/cpu/blur.hpp"
#include "support/images.hpp"
#include "support/reference_blur.hpp"

namespace kernwell::test {
namespace {

using std::uint16_t;
using std::uint8_t;
using testing::Each;
using testing::ElementsAre;

struct Errors {
  double worst = 0;
  double fraction = 0;  // Of the pixels.
};

template <class T>
Errors errors_of(const std::vector<T>& samples, const ImageLayout& layout,
                 const BlurOptions& options) {
  const std::vector<T> result = blurred_on_cpu(samples, layout, options);
  const auto exact = reference_blur({samples.begin(), samples.end()}, layout, options, top_of<T>);
  Errors errors;
  for (std::size_t first = 0; first < exact.size(); first += layout.channels) {
    double worst = 0;
    for (std::size_t i = first; i < first + layout.channels; ++i) {
      const double rounded =
          options.rounding == Rounding::floor ? std::floor(exact[i]) : std::nearbyint(exact[i]);
      worst = std::max(
          worst, std::abs(result[i] - (top_of<T> != 0 ? std::min(rounded, top_of<T>) : exact[i])));
    }
    errors.worst = std::max(errors.worst, worst);
    errors.fraction += worst != 0 ? 1.0 / static_cast<double>(layout.width * layout.height) : 0;
  }
  return errors;
}

BlurOptions any_options() {
  const auto sigma = rc::gen::element(0.0, 0.1, 0.6, 1.0, 2.5, 7.0, 40.0, 150.0);
  return {.sigma_x = *sigma,
          .sigma_y = *sigma,
          .border = *rc::gen::elementOf(all_borders),
          .truncate = *rc::gen::element(4.0, 4.0, 0.0, 1.5, 6.0),
          .rounding = *rc::gen::element(Rounding::nearest, Rounding::floor),
          .linear = *rc::gen::arbitrary<bool>(),
          .straight_alpha = *rc::gen::arbitrary<bool>()};
}

ImageLayout any_layout() {
  const auto side = rc::gen::element<std::size_t>(1, 2, 3, 8, 9, 17, 33, 70);
  return {*side, *side, *rc::gen::element(1U, 2U, 3U, 4U)};
}

TEST(Blur, IsNeverMoreThanALevelFromThePlainSumInDoubles) {
  EXPECT_TRUE(rc::check([] {
    const BlurOptions options = any_options();
    const ImageLayout layout = any_layout();
    RC_ASSERT(errors_of(noise<uint8_t>(layout), layout, options).worst <= 1);
    RC_ASSERT(errors_of(noise<uint16_t>(layout), layout, options).worst <= 1);
    RC_ASSERT(errors_of(noise<float>(layout), layout, options).worst < 2e-6);
  }));
}

TEST(Blur, RarelyRoundsEightBitsOtherwiseThanDoublesDo) {
  const ImageLayout layout{310, 270, 3};
  for (const double sigma : {1.0, 3.0, 10.0, 50.0, 1000.0}) {
    const BlurOptions options{.sigma_x = sigma, .sigma_y = sigma, .linear = sigma == 3};
    EXPECT_LE(errors_of(noise<uint8_t>(layout), layout, options).fraction, 0.0005) << sigma;
  }
}

// From scipy.ndimage.gaussian_filter1d([1., 2, 8], 1.5, mode=...).
TEST(Blur, HasSciPysBorders) {
  const std::vector<std::vector<float>> expected{{2.6534252F, 3.6546715F, 4.6919033F},
                                                 {3.0320057F, 3.2499504F, 3.4680936F},
                                                 {2.2913199F, 3.8350894F, 5.6438424F},
                                                 {1.5666287F, 2.4486363F, 2.6629903F},
                                                 {3.6474744F, 3.6546715F, 3.6978541F}};
  for (std::size_t i = 0; i < all_borders.size(); ++i) {
    EXPECT_THAT(
        blurred_on_cpu<float>({1, 2, 8}, {3, 1}, {.sigma_x = 1.5, .border = all_borders.at(i)}),
        testing::Pointwise(testing::FloatNear(2e-6F), expected[i]));
  }
}

TEST(Blur, UnnormalizedIsTheTextbookSumOverAllPixels) {
  const ImageLayout layout{150, 120};
  for (const double variance : {0.01, 0.1, 0.5, 2.0, 30.0, 5000.0}) {
    const BlurOptions options{.sigma_x = std::sqrt(variance),
                              .sigma_y = std::sqrt(variance),
                              .border = Border::constant,
                              .truncate = 1,
                              .normalized = false,
                              .rounding = Rounding::floor};
    const Errors errors = errors_of(noise<uint8_t>(layout), layout, options);
    EXPECT_LE(errors.worst, 1) << variance;
    EXPECT_LE(errors.fraction, 0.0005) << variance;
    EXPECT_LE(errors_of(std::vector<uint16_t>(layout.width * layout.height, 60000), layout, options)
                  .worst,
              1)
        << variance;
  }
}

TEST(Blur, LeavesAFlatImageFlat) {
  for (const double sigma : {0.7, 2.0, 9.0, 60.0, 1000.0}) {
    for (const Rounding rounding : {Rounding::nearest, Rounding::floor}) {
      for (const uint8_t level : std::array<uint8_t, 4>{1, 77, 200, 255}) {
        const BlurOptions options{
            .sigma_x = sigma, .sigma_y = sigma, .rounding = rounding, .linear = level == 200};
        EXPECT_THAT(blurred_on_cpu(std::vector(std::size_t{300} * 20, level), {300, 20}, options),
                    Each(level))
            << sigma;
      }
    }
  }
}

TEST(Blur, LetsNoColourBleedFromTransparentPixels) {
  const std::vector<uint8_t> pixels{200, 0, 0, 254, 0, 255, 0, 0};
  EXPECT_THAT(blurred_on_cpu(pixels, {2, 1, 4}, {.sigma_x = 50}),
              ElementsAre(200, 0, 0, 127, 200, 0, 0, 127));
}

TEST(Blur, InLinearLightMixesBlackAndWhiteTo188) {
  EXPECT_THAT(blurred_on_cpu<uint8_t>({0, 255}, {2, 1}, {.sigma_x = 50, .linear = true}),
              Each(188));
}

TEST(Blur, SpreadsANanNoFurtherThanItsRadius) {
  std::vector<float> row(41, 1);
  row[20] = NAN;
  const auto result = blurred_on_cpu(row, {41, 1}, {.sigma_x = 1.25});
  EXPECT_EQ(std::ranges::count_if(result, [](float value) { return std::isnan(value); }), 11);
}

template <class T>
void expect_same_bytes_from_every_instruction_set(const BlurOptions& options,
                                                  const ImageLayout& layout) {
  const std::vector<T> samples = noise<T>(layout);
  const std::vector<T> expected = blurred_on_cpu(samples, layout, options, 3);
  const blur::Plan plan(
      blur::as_filter_options(options),
      {{layout.height, layout.width, layout.channels}, sample_type_of<T>, sample_type_of<T>});
  for (const blur::InstructionSet set : detail::instruction_sets()) {
    std::vector<T> result(samples.size());
    blur::filter_on_cpu(plan, {{0, layout.height}}, samples.data(), result.data(), {}, set);
    EXPECT_TRUE(same_bytes(result, expected)) << static_cast<int>(set);
  }
}

TEST(Blur, GivesTheSameBytesWithEveryInstructionSetAndNumberOfThreads) {
  expect_same_bytes_from_every_instruction_set<float>({.sigma_x = 1, .sigma_y = 2}, {1100, 300});
  expect_same_bytes_from_every_instruction_set<float>({.sigma_x = 40, .sigma_y = 20},
                                                      {171, 190, 2});
  expect_same_bytes_from_every_instruction_set<uint8_t>(
      {.sigma_x = 3, .sigma_y = 3, .linear = true}, {301, 99, 4});
  expect_same_bytes_from_every_instruction_set<uint16_t>(
      {.sigma_x = 2, .sigma_y = 5, .rounding = Rounding::floor}, {301, 99, 3});
}

TEST(Blur, WorksInPlaceOnAPartOfAnImageAndLeavesTheRest) {
  const BlurOptions options{.sigma_x = 2, .sigma_y = 2};
  std::vector<uint8_t> whole = noise<uint8_t>({40, 30});
  std::vector<uint8_t> expected = whole;
  const ImageLayout part{20, 10, 1, 40, 85};
  std::vector<uint8_t> packed;
  const auto place = [&](std::size_t i) {
    return part.first + i / part.width * part.row_stride + i % part.width;
  };
  packed.reserve(200);
  for (std::size_t i = 0; i < 200; ++i) packed.push_back(whole[place(i)]);
  packed = blurred_on_cpu(packed, {20, 10}, options);
  for (std::size_t i = 0; i < 200; ++i) expected[place(i)] = packed[i];
  GaussianBlur(options).apply(whole.data(), part, whole.data(), part);
  EXPECT_EQ(whole, expected);
}

TEST(Blur, RefusesWhatIsOutOfRangeAndStopsOnRequest) {
  const std::vector<float> pixels(4);
  for (const double sigma : {-1.0, 1000000.5, std::nan("")})
    EXPECT_THROW(blurred_on_cpu(pixels, {2, 2}, {.sigma_y = sigma}), UsageError);
  EXPECT_THROW(blurred_on_cpu(pixels, {2, 2}, {.truncate = -1}), UsageError);
  for (const ImageLayout& layout :
       {ImageLayout{1, 1, 5}, {1, 1, 0}, {2, 2, 1, 1}, {2, 2, 1, SIZE_MAX}, {1U << 29, 1}})
    EXPECT_THROW(blurred_on_cpu(pixels, layout, {}), UsageError);
  EXPECT_THAT(blurred_on_cpu<float>({}, {0, 5}, {.sigma_x = 1}), testing::IsEmpty());
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(blurred_on_cpu(pixels, {2, 2}, {.monitor = {.stop = stop.get_token()}}), Stopped);
}

TEST(Blur, SumsDoublesInDoublesWithEveryInstructionSet) {
  EXPECT_TRUE(rc::check([] {
    const BlurOptions options = any_options();
    ImageLayout layout = any_layout();
    layout.width *= *rc::gen::element(1U, 7U);
    const std::vector<double> samples = noise<double>(layout);
    RC_ASSERT(errors_of(samples, layout, options).worst < 1e-13);

    expect_same_bytes_from_every_instruction_set<double>(options, layout);
  }));
}

}  // namespace
}  // namespace kernwell::test
