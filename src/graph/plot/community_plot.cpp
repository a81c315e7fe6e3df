#include "graph/plot/community_plot.hpp"

#include <fmt/format.h>

#include <numbers>

#include "graph/io/text_output.hpp"
#include "graph/plot/layout.hpp"

namespace kernwell::graph {
namespace {

constexpr std::uint32_t max_drawn = 30;
constexpr double header_height = 70;
constexpr double margin = 20;
constexpr double caption_height = 32;

struct Bubble {
  double radius;
  std::string name;
  double text_width;

  [[nodiscard]] Point box() const {
    return {std::max(2 * radius, text_width) + 12, 2 * radius + caption_height + 6};
  }
};

// Cuts a long name short, and guesses its width, since the viewer chooses the font.
Bubble named_bubble(std::string_view name) {
  constexpr double max_width = 112;
  double width = 0;
  std::size_t kept = 0;
  while (kept < name.size() && width < max_width) {
    const std::size_t length = std::max<std::size_t>(xml_character_length(name.substr(kept)), 1);
    width += length > 2 ? 12 : name[kept] >= 'A' && name[kept] <= 'Z' ? 8.5 : 7;
    kept += length;
  }
  return {0, std::string(name.substr(0, kept)) + (kept < name.size() ? "…" : ""), width + 8};
}

std::string size_text(const CommunitySummary& community) {
  return "size " + with_commas(community.size);
}

class CommunityMap {
 public:
  CommunityMap(const ScaledGraph& graph, const VertexIds& ids, const Communities& found)
      : ids_(ids),
        count_(std::min(found.count, max_drawn)),
        summaries_(summarise_first(graph, found.labels, count_)),
        links_(links_among_first(graph, found.labels, count_)),
        room_(count_ <= 8 ? Point{620, 380} : Point{800, 640}) {
    for (const CommunitySummary& community : summaries_) {
      bubbles_.push_back(named_bubble(ids.caption(community.strongest[0])));
      double& width = bubbles_.back().text_width;
      width = std::max(width, 6.5 * static_cast<double>(size_text(community).size()));
      members_ += community.size;
    }
    // The circles first try to cover this share of the room.
    for (double cover = 0.12; count_ != 0 && centres_.empty(); cover *= 0.8) try_to_place(cover);
  }

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] std::uint64_t members() const { return members_; }
  [[nodiscard]] Point room() const { return room_; }

  void draw(Svg& svg) const {
    constexpr std::array colours{"#8fb8e0", "#f7b778", "#9bd08f", "#ef9a9a", "#c3a8dc",
                                 "#d2b39c", "#f2b5d9", "#d8d87c", "#8fd6d9", "#bfc5cc"};
    draw_links(svg);
    for (std::size_t c = 0; c < count_; ++c)
      svg.circle(centres_[c], bubbles_[c].radius, colours[c % colours.size()], tooltip(c));
    for (std::size_t c = 0; c < count_; ++c) {
      const auto [x, y] = centres_[c];
      svg.text({x, y + 4}, std::to_string(c), "number");
      svg.text({x, y + bubbles_[c].radius + 14}, bubbles_[c].name, "");
      svg.text({x, y + bubbles_[c].radius + 27}, size_text(summaries_[c]), "minor");
    }
  }

 private:
  void try_to_place(double cover) {
    constexpr double min_radius = 9;
    const double area = cover * room_.x * room_.y / static_cast<double>(members_);
    std::vector<Point> boxes;
    for (std::size_t c = 0; c < count_; ++c) {
      bubbles_[c].radius =
          std::max(std::sqrt(area * summaries_[c].size / std::numbers::pi), min_radius);
      boxes.push_back(bubbles_[c].box());
    }
    centres_ = lay_out(boxes, links_, room_);
    if (centres_.empty()) room_ = {room_.x + 20, room_.y + 20};
    for (Point& centre : centres_)
      centre = {centre.x + margin, centre.y + header_height - caption_height / 2};
  }

  // Only each community's heaviest few, since most pairs of large ones have some link.
  void draw_links(Svg& svg) const {
    constexpr std::ptrdiff_t links_of_each = 3;
    const auto is_heavy = [&](std::size_t from, double weight) {
      return std::ranges::count_if(std::span(links_).subspan(from * count_, count_),
                                   [&](double other) { return other >= weight; }) <=
                 links_of_each ||
             weight == std::ranges::max(std::span(links_).subspan(from * count_, count_));
    };
    for (std::size_t a = 0; a < count_; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const double weight = links_[a * count_ + b];
        if (weight > 0 && (is_heavy(a, weight) || is_heavy(b, weight)))
          svg.line(centres_[a], centres_[b], "#e2e5e9",
                   std::max(1.0, 9 * weight / std::ranges::max(links_)));
      }
    }
  }

  [[nodiscard]] std::string tooltip(std::size_t label) const {
    const auto& [size, inner, cut, conductance, strongest] = summaries_[label];
    std::string text = fmt::format(
        "community {}: size {}, inner weight {:.6g}, cut weight {:.6g}, conductance {:.3f}", label,
        with_commas(size), inner, cut, conductance);
    for (std::size_t i = 0; i < std::min<std::size_t>(size, strongest.size()); ++i)
      text += (i == 0 ? "; " : ", ") + ids_.caption(strongest[i]);
    return text;
  }

  const VertexIds& ids_;
  std::uint32_t count_;
  std::vector<CommunitySummary> summaries_;
  std::vector<double> links_;
  Point room_;
  std::uint64_t members_ = 0;
  std::vector<Bubble> bubbles_;
  std::vector<Point> centres_;
};

const char* score_name(Objective objective) {
  return objective == Objective::cpm ? "CPM quality" : "modularity";
}

// Sizes against rank, at about as many ranks as a logarithmic axis can tell apart.
std::vector<Point> sizes_by_rank(const Communities& found) {
  std::vector<std::uint32_t> sizes(found.count);
  for (const std::uint32_t label : found.labels) ++sizes[label];
  std::vector<Point> points;
  const auto add = [&](std::size_t rank) {
    points.push_back({static_cast<double>(rank), static_cast<double>(sizes[rank - 1])});
  };
  for (std::size_t rank = 1; rank < sizes.size(); rank += 1 + rank / 40) add(rank);
  add(sizes.size());
  return points;
}

}  // namespace

std::string plot_communities(const ScaledGraph& graph, const VertexIds& ids,
                             const Communities& found, Objective objective) {
  constexpr double chart_width = 240;
  const CommunityMap map(graph, ids, found);
  const bool is_partial = map.count() < found.count;
  const Point end{map.room().x + 2 * margin, map.room().y + header_height + margin};
  std::string subtitle =
      fmt::format("{} vertices; {} {:.4f} at resolution {}.", with_commas(found.labels.size()),
                  score_name(objective), found.quality, found.resolution);
  if (is_partial) {
    subtitle += fmt::format(
        " The {} largest communities are drawn; they hold {:.3g}% of the vertices.", map.count(),
        100 * static_cast<double>(map.members()) / static_cast<double>(found.labels.size()));
  }
  Svg svg({end.x + (is_partial ? chart_width + 100 : 0), end.y + 10},
          with_commas(found.count) + (found.count == 1 ? " community" : " communities"), subtitle);
  map.draw(svg);
  svg.text({margin, end.y - 4},
           "Each is named after its strongest member. Lines are each one's heaviest "
           "links.",
           "note");
  if (is_partial) {
    draw_chart(svg,
               {{end.x + 64, header_height + 40},
                {chart_width, chart_width},
                {"rank", true, true},
                {"sizes of all communities", true, true}},
               sizes_by_rank(found));
  }
  return svg.finish();
}

std::string plot_sweep(std::vector<SweepPoint> sweep, Objective objective) {
  std::ranges::sort(sweep, {}, &SweepPoint::resolution);
  std::vector<Point> counts;
  std::vector<Point> qualities;
  for (const auto& [resolution, count, quality] : sweep) {
    counts.push_back({resolution, static_cast<double>(count)});
    qualities.push_back({resolution, quality});
  }
  const auto spans_decades = [&](double Point::*axis) {
    const auto [least, most] = std::ranges::minmax(counts, {}, axis);
    return least.*axis > 0 && most.*axis > 20 * least.*axis;
  };
  const Chart::Axis across{"resolution", spans_decades(&Point::x)};
  Svg svg({860, 420}, fmt::format("A sweep of {} resolutions", sweep.size()),
          "Each result is scored at its own resolution, so the score falls as that rises.");
  draw_chart(svg, {{80, 100}, {320, 260}, across, {"communities", spans_decades(&Point::y), true}},
             counts);
  draw_chart(svg, {{510, 100}, {320, 260}, across, {score_name(objective)}}, qualities);
  return svg.finish();
}

}  // namespace kernwell::graph
