#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace kernwell::graph {

// In pixels, from the top left.
struct Point {
  double x = 0;
  double y = 0;
};

// A picture on a white ground. Styles are the classes that the constructor defines.
class Svg {
 public:
  Svg(Point size, std::string_view title, std::string_view subtitle);

  void text(Point at, std::string_view words, std::string_view style);
  void line(Point from, Point to, std::string_view colour, double width);
  void polyline(std::span<const Point> points, std::string_view colour);
  // A viewer shows `tooltip` under the pointer.
  void circle(Point centre, double radius, std::string_view colour, std::string_view tooltip);

  [[nodiscard]] std::string finish() const { return text_ + "</svg>\n"; }

 private:
  std::string text_;
};

struct Chart {
  struct Axis {
    std::string_view title;
    bool is_logarithmic = false;
    bool is_count = false;  // Its ticks are whole numbers.
  };

  Point corner;
  Point size;
  Axis x;
  Axis y;
};

// Draws axes, and a line through the values. Those on a logarithmic axis must be positive.
void draw_chart(Svg& svg, const Chart& chart, std::span<const Point> values);

// As in 1,234,567.
std::string with_commas(std::uint64_t count);

}  // namespace kernwell::graph
