#include "graph/plot/svg.hpp"

#include <fmt/format.h>

#include "graph/io/text_output.hpp"

namespace kernwell::graph {

Svg::Svg(Point size, std::string_view title, std::string_view subtitle)
    : text_(fmt::format(
          R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<style>
text {{ font-family: sans-serif; font-size: 12px; fill: #222; text-anchor: middle }}
.title {{ font-size: 18px; font-weight: bold; text-anchor: start }}
.note {{ fill: #666; text-anchor: start }}
.right {{ fill: #666; text-anchor: end }}
.minor {{ fill: #666; font-size: 11px }}
.number {{ font-weight: bold }}
</style>
<rect width="{0}" height="{1}" fill="white"/>
)",
          size.x, size.y)) {
  text({20, 30}, title, "title");
  text({20, 50}, subtitle, "note");
}

void Svg::text(Point at, std::string_view words, std::string_view style) {
  text_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">)", at.x, at.y, style);
  append_xml(text_, words);
  text_ += "</text>\n";
}

void Svg::line(Point from, Point to, std::string_view colour, double width) {
  text_ +=
      fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{:.1f}"/>)"
                  "\n",
                  from.x, from.y, to.x, to.y, colour, width);
}

void Svg::polyline(std::span<const Point> points, std::string_view colour) {
  text_ += "<polyline points=\"";
  for (const Point point : points) text_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  text_ += fmt::format(R"(" fill="none" stroke="{}" stroke-width="2"/>)"
                       "\n",
                       colour);
}

void Svg::circle(Point centre, double radius, std::string_view colour, std::string_view tooltip) {
  text_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}"><title>)", centre.x,
                       centre.y, radius, colour);
  append_xml(text_, tooltip);
  text_ += "</title></circle>\n";
}

std::string with_commas(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}  // namespace kernwell::graph
