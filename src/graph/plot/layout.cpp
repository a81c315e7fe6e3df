// A force-directed layout after Fruchterman and Reingold, "Graph drawing by force-directed
// placement" (1991), followed by pushing overlapping boxes apart. It uses no random numbers.
#include "graph/plot/layout.hpp"

#include <algorithm>
#include <cmath>

namespace kernwell::graph {
namespace {

// Each link over the geometric mean of its ends' heaviest, so that small communities' links count
// too.
std::vector<double> relative_links(std::span<const double> links, std::size_t count) {
  std::vector<double> scales(count);
  for (std::size_t i = 0; i < count; ++i)
    scales[i] = std::sqrt(std::ranges::max(links.subspan(i * count, count)));
  std::vector<double> relative(links.size());
  for (std::size_t i = 0; i < links.size(); ++i)
    relative[i] = links[i] > 0 ? links[i] / scales[i / count] / scales[i % count] : 0;
  return relative;
}

std::vector<Point> settle_forces(std::span<const double> links, std::size_t count) {
  constexpr int steps = 400;
  constexpr double golden_angle = 2.39996;
  constexpr double gravity = 0.6;
  std::vector<Point> points(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto turn = static_cast<double>(i);
    points[i] = {std::sqrt(turn) * std::cos(golden_angle * turn),
                 std::sqrt(turn) * std::sin(golden_angle * turn)};
  }
  for (int step = steps; step > 0; --step) {
    for (std::size_t i = 0; i < count; ++i) {
      Point force{-gravity * points[i].x, -gravity * points[i].y};
      for (std::size_t j = 0; j < count; ++j) {
        const Point away{points[i].x - points[j].x, points[i].y - points[j].y};
        const double squared = std::max(away.x * away.x + away.y * away.y, 1e-6);
        const double push = 1 / squared - links[i * count + j] * links[i * count + j];
        force = {force.x + push * away.x, force.y + push * away.y};
      }
      const double length = std::max(std::hypot(force.x, force.y), 1e-9);
      const double move = std::min(length, static_cast<double>(step) / steps) / length;
      points[i] = {points[i].x + move * force.x, points[i].y + move * force.y};
    }
  }
  return points;
}

void stretch(std::vector<Point>& points, std::span<const Point> sizes, Point room,
             double Point::*axis) {
  const auto [least, most] = std::ranges::minmax(points, {}, axis);
  const double range = most.*axis - least.*axis;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double fraction = range > 0.1 ? (points[i].*axis - least.*axis) / range : 0.5;
    points[i].*axis = sizes[i].*axis / 2 + fraction * (room.*axis - sizes[i].*axis);
  }
}

// Returns whether any boxes overlapped.
bool push_apart(std::vector<Point>& points, std::span<const Point> sizes, Point room) {
  bool has_overlap = false;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const auto overlap = [&](double Point::*axis) {
        return (sizes[i].*axis + sizes[j].*axis) / 2 - std::abs(points[i].*axis - points[j].*axis);
      };
      if (std::min(overlap(&Point::x), overlap(&Point::y)) <= 0) continue;
      has_overlap = true;
      // The lesser push along the other axis lets a row that is too long for the room buckle.
      const auto nearer = overlap(&Point::x) < overlap(&Point::y) ? &Point::x : &Point::y;
      for (const auto axis : {&Point::x, &Point::y}) {
        const double push = std::copysign(axis == nearer ? overlap(axis) / 2 + 1 : 1,
                                          points[i].*axis - points[j].*axis);
        points[i].*axis =
            std::clamp(points[i].*axis + push, sizes[i].*axis / 2, room.*axis - sizes[i].*axis / 2);
        points[j].*axis =
            std::clamp(points[j].*axis - push, sizes[j].*axis / 2, room.*axis - sizes[j].*axis / 2);
      }
    }
  }
  return has_overlap;
}

}  // namespace

std::vector<Point> lay_out(std::span<const Point> sizes, std::span<const double> links,
                           Point room) {
  constexpr int max_pushes = 2000;
  std::vector<Point> points = settle_forces(relative_links(links, sizes.size()), sizes.size());
  stretch(points, sizes, room, &Point::x);
  stretch(points, sizes, room, &Point::y);
  for (int push = 0; push < max_pushes; ++push) {
    if (!push_apart(points, sizes, room)) return points;
  }
  return {};
}

}  // namespace kernwell::graph
