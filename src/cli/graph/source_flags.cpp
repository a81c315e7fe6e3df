#include "cli/graph/source_flags.hpp"

#include <fmt/format.h>

#include "graph/generators/counter_rng.hpp"
#include "graph/io/vertex_finder.hpp"

namespace kernwell::cli {
namespace {

std::uint32_t of_largest_degree(const CsrGraph& rows) {
  std::uint32_t best = 0;
  for (std::uint32_t v = 1; v < rows.vertex_count(); ++v) {
    if (rows.offsets[v + 1] - rows.offsets[v] > rows.offsets[best + 1] - rows.offsets[best])
      best = v;
  }
  return best;
}

// Gunrock counts a matrix's or a generated graph's vertices from 0.
std::optional<std::uint32_t> as_gunrock_reads(const std::string& text, const GraphInput& input,
                                              const graph::LoadedGraph& loaded) {
  const std::uint32_t vertices = loaded.ids.count;
  if (vertices == 0) return std::nullopt;
  if (text == "largestdegree") return of_largest_degree(loaded.csr);
  if (text == "random" || text == "randomize")
    return graph::CounterRng(input.seed).bits(0) % vertices;
  if (input.type != "market" && !input.is_generated()) return std::nullopt;
  if (const auto place = detail::parse_unsigned(text); place && *place < vertices) return *place;
  throw UsageError(fmt::format("the graph has no vertex {}; here --src counts from 0 to {}",
                               detail::in_quotes(text), vertices - 1));
}

}  // namespace

void SourceFlags::add_to(CLI::App& command, const char* help) {
  CLI::Option* from = command.add_option_function<std::string>(
      "--from", [this](const std::string& text) { from_ = text; }, help);
  command
      .add_option_function<std::string>(
          "--src", [this](const std::string& text) { gunrocks_ = text; },
          "As --from, or largestdegree, or random. After `market`, it counts from 0")
      ->type_name("VERTEX")
      ->excludes(from->type_name("VERTEX"))
      ->group(gunrock_group);
}

void SourceFlags::require(const GraphFlags& flags) const {
  // After Gunrock's input words, the source is the first vertex, as it is there.
  if (!is_given() && flags.input.type.empty())
    throw UsageError("say which vertex to start from, as in --from 1");
}

void SourceFlags::resolve(const GraphFlags& flags, const graph::LoadedGraph& loaded) {
  const std::string text = from_.value_or(gunrocks_.value_or("0"));
  if (!from_) vertex = as_gunrock_reads(text, flags.input, loaded);
  if (!is_given() && loaded.ids.count != 0) vertex = 0;
  if (!vertex) vertex = graph::VertexFinder(loaded.ids).require(text);
  id = loaded.ids.text(*vertex);
}

}  // namespace kernwell::cli
