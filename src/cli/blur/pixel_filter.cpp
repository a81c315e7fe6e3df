#include "cli/blur/pixel_filter.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "image/tiff/details.hpp"

namespace kernwell::cli {
namespace {

using image::Header;

// Whether the result is in the source's units and about its range, unlike a derivative.
bool keeps_values(const FilterOptions& options) {
  return blur::is_plain_blur(options) || options.kind == FilterKind::unsharp_mask;
}

std::string letters_of(const PixelArray& array) {
  std::string letters;
  for (const image::PageAxis& axis : array.page_axes) letters += axis.name;
  return letters;
}

// The derivative of an opaque image's alpha would make it transparent.
void copy_alpha(const Header& page, const blur::Arrays& arrays, const unsigned char* source,
                unsigned char* result, blur::Range wanted) {
  const std::size_t channels = page.layout.channels;
  const std::size_t skipped = wanted.first * arrays.samples(1);
  detail::parallel_each(
      wanted.count * arrays.samples(1) / channels, detail::light_grain, [&](std::size_t pixel) {
        const std::size_t alpha = pixel * channels + page.colour_channels();
        image::store_sample(image::sample_at(source, arrays.source, skipped + alpha), result,
                            arrays.result, alpha);
      });
}

}  // namespace

SampleType PixelFilter::result_type(const Header& source) const {
  if (flags_.filter.type) return *flags_.filter.type;
  if (keeps_values(flags_.filter.options)) return source.type;
  const bool is_wide = source.sample_bytes() > 2 && source.type != SampleType::float32;
  return is_wide ? SampleType::float64 : SampleType::float32;
}

Header PixelFilter::result_for(const Header& source) const {
  const FilterOptions& options = flags_.filter.options;
  Header result = source;
  result.type = result_type(source);
  image::Metadata& metadata = result.metadata;
  if (options.linear && image::is_integer(source.type) &&
      (result.type != source.type || metadata.maxval != 0))
    throw UsageError("--linear needs samples of 8 or 16 bits, and no other --type");
  // Samples keep their values, so in a wider type they still need their own scale.
  if (result.type != source.type) {
    const bool is_wider =
        image::is_integer(source.type) && source.full_scale() < image::range_of(result.type).second;
    metadata.maxval = is_wider ? source.full_scale() : 0;
  }
  if (flags_.filter.type) metadata.keeps_exr_halves = false;
  if (flags_.skips_srgb_curve || !keeps_values(options)) metadata.transfer = image::Transfer::none;
  if (!keeps_values(options) && metadata.colours == image::Colours::white_is_zero)
    metadata.colours = image::Colours::grey;
  image::describe_again(source, result, keeps_values(options));
  return result;
}

bool PixelFilter::weighs_by_alpha(const Header& source) const {
  return source.has_alpha() && !source.metadata.is_premultiplied &&
         !flags_.filter.separates_channels && blur::is_plain_blur(flags_.filter.options);
}

std::vector<std::string> PixelFilter::cautions_for(const Header& source) const {
  std::vector<std::string> cautions;
  if (weighs_by_alpha(source) && (source.other_channels() != 0 || source.layout.channels > 4))
    cautions.emplace_back("with more channels than RGBA, colours are not weighed by their alpha");
  if (source.metadata.tiff && !source.metadata.tiff->no_data.empty())
    cautions.push_back(fmt::format("its mark of missing data, {}, is filtered as any other number",
                                   detail::in_quotes(source.metadata.tiff->no_data)));
  const SampleType type = result_type(source);
  if (type != source.type && source.metadata.tiff && !source.metadata.tiff->lookup_table.empty())
    cautions.emplace_back("left out the colours of the lookup table");
  if (type != source.type && source.has_alpha())
    cautions.push_back(fmt::format("its alpha keeps its values, so in a TIFF, {} is still opaque",
                                   source.full_scale()));
  const auto [least, most] = image::range_of(type);
  const auto [source_least, source_most] = image::range_of(source.type);
  if (least > source_least || most < source_most ||
      (least == 0 && !keeps_values(flags_.filter.options)))
    cautions.push_back(fmt::format("as {}, results are rounded, and cut off at {} and {}",
                                   image::to_string(type), least, most));
  else if (!image::is_integer(type) &&
           image::sample_bytes(type) <
               source.sample_bytes() * (image::is_integer(source.type) ? 2 : 1))
    cautions.push_back(
        fmt::format("as {}, results have less precision than its samples", image::to_string(type)));
  return cautions;
}

void PixelFilter::warn(const std::string& file, const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings)
    detail::log(flags_.filter.options.monitor, LogLevel::warning,
                fmt::format("{}: {}", file, warning));
}

FilterOptions PixelFilter::options_for(const PixelArray& array) const {
  FilterOptions options = flags_.filter.options;
  options.axes.clear();
  const std::string letters = letters_of(array);
  for (std::size_t index = 0; index < letters.size() + 2; ++index) {
    const std::size_t letter =
        index < letters.size() ? axis_letters.find(letters[index], 2) : letters.size() + 1 - index;
    if (letter == std::string_view::npos) continue;
    const GaussianAxis axis = flags_.filter.along(letter, index);
    if (axis.sigma != 0 || axis.high_sigma.value_or(0) != 0) options.axes.push_back(axis);
  }
  options.straight_alpha = weighs_by_alpha(array.page) && array.page.other_channels() == 0;
  if (array.page.metadata.maxval != 0 && result_type(array.page) == array.page.type)
    options.most = array.page.metadata.maxval;
  if (const auto progress = options.monitor.progress) {
    options.monitor.progress = [this, progress](std::string_view stage, double done) {
      if (reports_progress_) progress(stage, done);
    };
  }
  return options;
}

blur::Arrays PixelFilter::arrays_for(const PixelArray& array) const {
  Shape shape;
  for (const image::PageAxis& axis : array.page_axes) shape.push_back(axis.length);
  shape.insert(shape.end(), {array.rows, array.page.layout.width, array.page.layout.channels});
  return {shape, array.page.type, result_type(array.page)};
}

blur::Reach PixelFilter::reach(const PixelArray& array) const {
  const FilterOptions options = options_for(array);
  blur::check_arrays(options, arrays_for(array));
  return blur::Plan(options, arrays_for(array)).reaches.front();
}

void PixelFilter::apply(const PixelArray& array, const unsigned char* source, unsigned char* result,
                        blur::Range wanted, BlurOutcome& outcome) {
  const FilterOptions options = options_for(array);
  const blur::Arrays arrays = arrays_for(array);
  blur::check_arrays(options, arrays);
  auto& engine = engines_[{letters_of(array), options.straight_alpha, options.most}];
  if (!engine) engine = std::make_unique<blur::Engine>(options, flags_.device);
  detail::Stopwatch clock;
  engine->on_host(source, result, arrays, {wanted});
  outcome.blur_seconds += clock.lap();
  outcome.device = engine->device();
  if (flags_.verifies) {
    blur::Verification found = outcome.verification.value_or(blur::Verification());
    blur::verify(options, arrays, wanted, source, result, found);
    outcome.verification = found;
  }
  if (array.page.has_alpha() && !blur::is_plain_blur(options) && !flags_.filter.separates_channels)
    copy_alpha(array.page, arrays, source, result, wanted);
}

}  // namespace kernwell::cli
