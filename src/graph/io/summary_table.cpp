#include "graph/io/summary_table.hpp"

#include <fmt/format.h>

#include <ostream>

#include "graph/io/table/fields.hpp"
#include "graph/io/text_output.hpp"

namespace kernwell::graph {
namespace {

// This table is opened in spreadsheets, which would run such a name as a formula.
std::string as_plain_text(const std::string& name) {
  const bool is_formula =
      name.find_first_of("=+-@") == name.find_first_not_of(" \t") && !parse_number(name);
  return is_formula ? fmt::format("'{}", name) : name;
}

}  // namespace

void write_summaries(std::ostream& out, const VertexIds& ids,
                     std::span<const SummaryAtResolution> summaries, char separator) {
  const bool is_sweep = summaries.size() > 1;
  std::string header =
      "community size inner_weight cut_weight conductance member_1 member_2 member_3\n";
  std::ranges::replace(header, ' ', separator);
  if (is_sweep) out << "resolution" << separator;
  out << header;
  for (const SummaryAtResolution& summary : summaries) {
    write_in_pieces(out, summary.communities.size(), [&](std::string& text, std::size_t label) {
      const auto& [size, inner, cut, conductance, strongest] = summary.communities[label];
      if (is_sweep) text += fmt::format("{}{}", summary.resolution, separator);
      // Twelve digits hide the rounding to fixed point.
      fmt::format_to(std::back_inserter(text), "{1}{0}{2}{0}{3:.12g}{0}{4:.12g}{0}{5:.6g}",
                     separator, label, size, inner, cut, conductance);
      for (std::size_t i = 0; i < strongest.size(); ++i) {
        text += separator;
        if (i < size) append_field(text, as_plain_text(ids.caption(strongest[i])), separator);
      }
      text += '\n';
    });
  }
}

}  // namespace kernwell::graph
