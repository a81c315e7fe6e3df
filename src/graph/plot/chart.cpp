#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "graph/plot/svg.hpp"

namespace kernwell::graph {
namespace {

// Places values along an axis, and chooses round ones for its ticks.
class Scale {
 public:
  Scale(const Chart::Axis& axis, std::span<const Point> values, double Point::*coordinate)
      : axis_(axis) {
    const auto [least, most] = std::ranges::minmax(values, {}, coordinate);
    const double low = warped(least.*coordinate);
    const double high = warped(most.*coordinate);
    const double range = high > low ? high - low : std::max(std::abs(high), 1.0);
    const double power = std::pow(10, std::floor(std::log10(range / 5)));
    const double steps = range / 5 / power;
    step_ = power * (steps <= 1 ? 1 : steps <= 2 ? 2 : steps <= 5 ? 5 : 10);
    if (axis.is_logarithmic || axis.is_count) step_ = std::max(step_, 1.0);
    first_ = std::floor(low / step_);
    intervals_ = std::max(1, static_cast<int>(std::ceil(high / step_) - first_));
  }

  [[nodiscard]] int intervals() const { return intervals_; }
  [[nodiscard]] double fraction(double value) const {
    return (warped(value) / step_ - first_) / intervals_;
  }

  [[nodiscard]] std::string tick(int index) const {
    const double place = (first_ + index) * step_;
    return text(axis_.is_logarithmic ? std::pow(10, place) : place);
  }

  [[nodiscard]] std::string text(double value) const {
    return axis_.is_count ? with_commas(static_cast<std::uint64_t>(std::llround(value)))
                          : fmt::format("{:.6g}", value);
  }

 private:
  [[nodiscard]] double warped(double value) const {
    return axis_.is_logarithmic ? std::log10(value) : value;
  }

  Chart::Axis axis_;
  double step_;
  double first_;  // The first tick, in steps.
  int intervals_;
};

}  // namespace

void draw_chart(Svg& svg, const Chart& chart, std::span<const Point> values) {
  constexpr std::string_view grid = "#e4e4e4";
  constexpr std::string_view ink = "#2f6db0";
  constexpr std::size_t max_marks = 60;
  const Scale across(chart.x, values, &Point::x);
  const Scale up(chart.y, values, &Point::y);
  const auto place = [&](double x, double y) {
    return Point{chart.corner.x + x * chart.size.x, chart.corner.y + (1 - y) * chart.size.y};
  };
  // Long numbers need more room than narrow intervals have.
  const int labelled = chart.size.x / across.intervals() <
                               7.0 * static_cast<double>(across.tick(across.intervals()).size())
                           ? 2
                           : 1;
  for (int i = 0; i <= across.intervals(); ++i) {
    const double x = static_cast<double>(i) / across.intervals();
    svg.line(place(x, 0), place(x, 1), grid, 1);
    if (i % labelled == 0) svg.text({place(x, 0).x, place(x, 0).y + 16}, across.tick(i), "minor");
  }
  for (int i = 0; i <= up.intervals(); ++i) {
    const double y = static_cast<double>(i) / up.intervals();
    svg.line(place(0, y), place(1, y), grid, 1);
    svg.text({place(0, y).x - 6, place(0, y).y + 4}, up.tick(i), "right");
  }
  svg.text({place(0.5, 0).x, place(0.5, 0).y + 36}, chart.x.title, "");
  svg.text({place(0.5, 1).x, place(0.5, 1).y - 12}, chart.y.title, "number");

  std::vector<Point> points;
  for (const Point value : values)
    points.push_back(place(across.fraction(value.x), up.fraction(value.y)));
  svg.polyline(points, ink);
  for (std::size_t i = 0; values.size() <= max_marks && i < values.size(); ++i)
    svg.circle(points[i], 3, ink, across.text(values[i].x) + ": " + up.text(values[i].y));
}

}  // namespace kernwell::graph
