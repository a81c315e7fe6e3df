#include "blur/plan.hpp"

#include <algorithm>
#include <kernwell/error.hpp>
#include <span>

namespace kernwell::blur {
namespace {

using image::is_integer;
using image::top_level;

// With more taps, the weights in the tails would be lost beside a float's sum.
constexpr int widest_radius_in_floats = 9000;

struct Term {
  std::vector<GaussianAxis> axes;
  int combination = TAKE;
};

std::vector<Term> derivative_terms(const std::vector<GaussianAxis>& axes, unsigned order, int first,
                                   int later) {
  std::vector<Term> terms;
  for (const GaussianAxis& along : axes) {
    Term& term = terms.emplace_back(Term{axes, terms.empty() ? first : later});
    for (GaussianAxis& axis : term.axes) {
      axis.order = axis.axis == along.axis ? order : 0;
      axis.border = along.border;
    }
  }
  if (terms.empty()) terms.emplace_back();
  return terms;
}

std::vector<Term> terms_of(const FilterOptions& options) {
  std::vector<GaussianAxis> other = options.axes;
  switch (options.kind) {
    case FilterKind::gradient_magnitude:
      return derivative_terms(options.axes, 1, TAKE_SQUARE, ADD_SQUARE);
    case FilterKind::laplace: return derivative_terms(options.axes, 2, TAKE, ADD);
    case FilterKind::difference:
      for (GaussianAxis& axis : other) axis.sigma = axis.high_sigma.value_or(1.6 * axis.sigma);
      return {{options.axes}, {other, SUBTRACT}};
    case FilterKind::unsharp_mask: return {{}, {options.axes, SHARPEN}};
    case FilterKind::gaussian: break;
  }
  return {{options.axes}};
}

struct AxisFilter {
  std::size_t axis;
  Filter filter;
};

double cval_of(const FilterOptions& options) {
  return std::ranges::count(options.axes, Border::constant, &GaussianAxis::border) != 0
             ? options.cval
             : 0;
}

// Those that change anything, by ascending axis. One that only multiplies, as along an axis of
// length 1, joins another, unless a border value would be multiplied too.
std::vector<AxisFilter> filters_of(const Term& term, const FilterOptions& options,
                                   const Shape& shape) {
  std::vector<AxisFilter> filters;
  for (const GaussianAxis& axis : term.axes) {
    Filter filter(axis, shape[axis.axis], options);
    if (!filter.is_identity) filters.push_back({axis.axis, std::move(filter)});
  }
  std::ranges::sort(filters, {}, &AxisFilter::axis);
  for (std::size_t i = 0; i < filters.size() && filters.size() > 1 && cval_of(options) == 0;) {
    const Filter& filter = filters[i].filter;
    if (filter.axis.radius != 0 && filter.axis.length != 1) {
      ++i;
      continue;
    }
    double factor = 0;
    for (int place = -filter.axis.radius; const double weight : filter.weights)
      factor += !filter.is_odd && pixel_at(place++, filter.axis) == 0 ? weight : 0;
    filters.erase(filters.begin() + static_cast<std::ptrdiff_t>(i));
    for (double& weight : filters.back().filter.weights) weight *= factor;
  }
  return filters;
}

bool suits_floats(SampleType type) {
  return top_level(type) != 0 || type == SampleType::float16 || type == SampleType::float32;
}

std::vector<float> make_linear_table(unsigned top, bool floors) {
  std::vector<float> linear_table(2 * (std::size_t{top} + 1));
  for (unsigned level = 1; level <= top; ++level) {
    const double light = image::srgb_to_linear(static_cast<double>(level) / top);
    linear_table[level] = static_cast<float>(light);
    linear_table[top + 1 + level] = static_cast<float>(
        floors ? light / raised_for_floor(1) : image::srgb_to_linear((level - 0.5) / top));
  }
  return linear_table;
}

// Makes the passes of one term.
class PassMaker {
 public:
  PassMaker(const FilterOptions& options, const Plan& plan)
      : options_(options), arrays_(plan.arrays), in_doubles_(plan.in_doubles) {
    const std::size_t channels = arrays_.shape.back();
    const bool blurs =
        std::ranges::any_of(options.axes, [](const auto& axis) { return axis.sigma != 0; });
    has_alpha_ = options.straight_alpha && blurs && (channels == 2 || channels == 4);
    is_linear_ = options.linear && is_integer(arrays_.source);
    cval_ = cval_of(options);
    if (cval_ != 0 && (has_alpha_ || is_linear_))
      throw UsageError("a cval other than 0 needs separate channels, and no linear light");
  }

  [[nodiscard]] std::vector<Pass> passes(std::vector<AxisFilter> filters, int combination,
                                         bool is_last_term) const {
    const SampleType result = is_last_term ? arrays_.result : sum_type();
    std::vector<Pass> made;
    for (std::size_t i = 0; i < filters.size(); ++i) {
      const SampleType source = i == 0 ? arrays_.source : sum_type();
      const bool is_last = i + 1 == filters.size();
      made.push_back(along(filters[i], source, is_last ? result : sum_type(), is_last));
      if (i + 2 == filters.size() && joins(made.back(), filters.back(), result)) break;
    }
    if (made.empty()) made.push_back(copying(result));
    if (!in_doubles_ && (arrays_.source == SampleType::float32 || std::abs(cval_) > 1e30)) {
      for (Pass& pass : made)
        pass.epilogue.headroom = pass.x.make_headroom() * pass.y.make_headroom();
    }
    begin(made.front());
    made.back().epilogue.combination = combination;
    made.back().epilogue.amount = options_.amount;
    made.back().has_epilogue = combination != TAKE;
    if (is_last_term) end(made.back());
    return made;
  }

 private:
  [[nodiscard]] SampleType sum_type() const {
    return in_doubles_ ? SampleType::float64 : SampleType::float32;
  }

  [[nodiscard]] bool is_pixel(std::size_t samples) const {
    return has_alpha_ ? samples == arrays_.shape.back() : samples <= max_channels;
  }

  [[nodiscard]] Pass along(const AxisFilter& filter, SampleType source, SampleType result,
                           bool is_last) const {
    Pass pass{.x = Filter(),
              .y = Filter(),
              .length = arrays_.shape[filter.axis],
              .inner = arrays_.samples(filter.axis + 1),
              .source = source,
              .result = result,
              .in_doubles = in_doubles_,
              .cval = cval_,
              .has_alpha = has_alpha_};
    // A pass along x takes its axis to be packed, which an image's padded rows are not.
    const bool may_be_padded = filter.axis == 0 && arrays_.has_padded_rows;
    pass.is_across = is_last && is_pixel(pass.inner) && !may_be_padded;
    pass.is_batch = !pass.is_across && pass.length * pass.inner < arrays_.samples();
    pass.channels = static_cast<unsigned>(pass.is_across ? pass.inner
                                          : has_alpha_   ? arrays_.shape.back()
                                                         : 1);
    (pass.is_across ? pass.x : pass.y) = filter.filter;
    return pass;
  }

  // Adds the last filter to the pass before it, if their axes are an image's.
  bool joins(Pass& pass, const AxisFilter& last, SampleType result) const {
    const std::size_t channels = arrays_.samples(last.axis + 1);
    Pass both = pass;
    both.x = last.filter;
    both.result = result;
    both.channels = static_cast<unsigned>(channels);
    if (!is_pixel(channels) || pass.inner != arrays_.samples(last.axis) || !both.is_plain())
      return false;
    pass = std::move(both);
    return true;
  }

  // A term without a filter is cut into the same slabs as the others.
  [[nodiscard]] Pass copying(SampleType result) const {
    const auto first = std::ranges::min_element(options_.axes, {}, [&](const GaussianAxis& axis) {
      return std::pair(arrays_.shape[axis.axis] == 1 && !arrays_.has_padded_rows, axis.axis);
    });
    const std::size_t axis = first != options_.axes.end() ? first->axis : 0;
    return along({axis, Filter(arrays_.shape[axis])}, arrays_.source, result, true);
  }

  [[nodiscard]] bool floors() const { return options_.rounding == Rounding::floor; }

  void begin(Pass& pass) const {
    pass.premultiplies = has_alpha_;
    pass.decodes_srgb = is_linear_;
    if (is_linear_) pass.linear_table = make_linear_table(top_level(arrays_.source), floors());
  }

  void end(Pass& pass) const {
    pass.unpremultiplies = has_alpha_;
    pass.encodes_srgb = is_linear_ && is_integer(pass.result);
    if (pass.encodes_srgb && pass.linear_table.empty())
      pass.linear_table = make_linear_table(top_level(pass.result), floors());
    fp64::Epilogue& epilogue = pass.epilogue;
    const auto [least, most] = image::range_of(pass.result);
    epilogue.least = std::clamp(options_.least.value_or(least), least, most);
    epilogue.most = std::clamp(options_.most.value_or(most), least, most);
    epilogue.scale = options_.scale;
    epilogue.takes_root =
        epilogue.combination == TAKE_SQUARE || epilogue.combination == ADD_SQUARE ? 1 : 0;
    epilogue.is_integer = is_integer(pass.result) ? 1 : 0;
    epilogue.floors = floors() ? 1 : 0;
    epilogue.floor_slack = image::sample_bytes(pass.result) <= 2 ? 0x1p-20 : 0x1p-48;
    const bool is_never_negative =
        !in_doubles_ && is_integer(arrays_.source) && is_plain_blur(options_) && cval_ == 0;
    pass.has_epilogue |= options_.scale != 1 || options_.least || options_.most ||
                         (is_integer(pass.result) && !is_never_negative);
  }

  const FilterOptions& options_;
  const Arrays& arrays_;
  bool in_doubles_;
  bool has_alpha_;
  bool is_linear_;
  double cval_;
};

}  // namespace

Plan::Plan(const FilterOptions& options, Arrays given)
    : arrays(std::move(given)),
      in_doubles(!suits_floats(arrays.source) || !suits_floats(arrays.result)),
      reaches(arrays.shape.size()) {
  const std::vector<Term> wanted = terms_of(options);
  std::vector<std::vector<AxisFilter>> filters;
  for (const Term& term : wanted) {
    for (const auto& [axis, filter] :
         filters.emplace_back(filters_of(term, options, arrays.shape))) {
      Reach& reach = reaches[axis];
      reach.radius = std::max(reach.radius, static_cast<std::size_t>(filter.axis.radius));
      (filter.axis.slope > 0 ? reach.wraps : reach.has_edges) = true;
      in_doubles |= filter.axis.radius > widest_radius_in_floats;
    }
  }
  const PassMaker maker(options, *this);
  for (std::size_t i = 0; i < wanted.size(); ++i)
    terms.push_back(
        maker.passes(std::move(filters[i]), wanted[i].combination, i + 1 == wanted.size()));
}

double Plan::cpu_seconds() const {
  const double taps_per_second = in_doubles ? 10e9 : 25e9;
  std::size_t taps = 0;
  for (const std::vector<Pass>& passes : terms) {
    for (const Pass& pass : passes) taps += pass.x.span() + pass.y.span();
  }
  return static_cast<double>(taps) * static_cast<double>(arrays.samples()) / taps_per_second;
}

}  // namespace kernwell::blur
