// Reads GraphML and GEXF. Both declare their edges' attributes, and then list nodes and edges, so
// one handler serves both. Nested graphs are flattened, and a dynamic graph has all its edges at
// once.
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <set>
#include <unordered_map>

#include "base/reporting.hpp"
#include "graph/io/xml/elements.hpp"
#include "graph/io/xml/xml_graph.hpp"

namespace kernwell::graph {
namespace {

using detail::is_one_of;

double weight_in(std::string_view text) {
  text = detail::trimmed(text);
  // graph-tool writes hexadecimal floats.
  double value = 0;
  if (text.starts_with("0x") &&
      std::from_chars(text.begin() + 2, text.end(), value, std::chars_format::hex).ptr ==
          text.end() &&
      value > 0 && std::isfinite(value))
    return value;
  return text == "0x0p+0" ? 0 : parse_weight(text, blanks);
}

class XmlGraphReader final : public XmlHandler {
 public:
  XmlGraphReader(const ReadOptions& options, const mpi::Communicator& ranks)
      : options_(options),
        ranks_(ranks),
        weight_name_(
            detail::lower_case(options.weight_column.empty() ? "weight" : options.weight_column)) {
    if (!options.unweighted)
      weight_keys_.insert(weight_name_);  // Files typed by hand declare none.
  }

  bool open(const XmlElement& element) override {
    const std::string_view name = element.name;
    if (!std::exchange(has_root_, true)) return open_root(name);
    if (name == "hyperedge")
      throw Error("Kernwell reads no hyperedges; replace each by a node that joins its ends");
    if (name == "graph") open_graph(element);
    if (name == "node") open_node(element);
    if (name == "edge") open_edge(element);
    if (name == "attributes") return element.find("class") == "edge";
    if (name == "key" || name == "attribute") return open_declaration(element);
    if (name == "data" || name == "attvalue") return open_value(element);
    return is_one_of(name, {"graph", "nodes", "node", "edges", "edge", "attvalues", "default"});
  }

  void close(std::string_view name, std::string_view text) override {
    if (name == "graph") are_directed_.pop_back();
    if (name == "edge") edges_.pop_back();
    if (name == "node") nodes_.pop_back();
    if (name == "data") edges_.empty() ? set_caption(text) : set_weight(text);
    if (name != "default") return;
    default_weight_ = weight_in(text);
    is_weighted_ = true;
  }

  LoadedGraph finish(const std::string& file_name) {
    if (!has_graph_) throw Error("the file holds no <graph>");
    if (!is_weighted_ && !options_.weight_column.empty())
      throw Error("no edge has the attribute " + in_quotes(options_.weight_column));
    batch_.flush();
    rows_.blocks.emplace_back();  // Also without an edge, the ids are those of the table.
    for (EdgeBlock& block : rows_.blocks) {
      block.has_tickets = true;
      if (!is_weighted_) block.weights = {};
    }
    VertexIds ids = index_vertices(rows_, names_, ranks_);
    ids.captions = captions_for(ids.names);

    std::vector<std::string> notes;
    if (is_dynamic_) notes.emplace_back("took all edges of a dynamic graph, whatever their times");
    if (!other_numbers_.empty() && !options_.unweighted)
      notes.push_back(
          fmt::format("ignored the edges' {}; see --weight", fmt::join(other_numbers_, ", ")));
    if (const auto twins = warning_of_case(ids.names)) {
      detail::log(options_.monitor, LogLevel::warning, file_name + ": " + *twins);
      notes.push_back(*twins);
    }
    Directions directions = find_directions();
    return assemble_graph(std::move(rows_.blocks), std::move(ids), is_weighted_, options_,
                          std::move(notes), ranks_, std::move(directions));
  }

 private:
  struct OpenEdge {
    double* weight = nullptr;  // Null if another rank keeps this edge.
    bool has_value = false;
  };

  Directions find_directions() {
    if (!has_arcs_) return {Stated::symmetric};
    Directions directions{Stated::directed};
    auto is_arc = are_arcs_.cbegin();
    for (EdgeBlock& block : rows_.blocks) {
      const std::span ends = block.ends();
      for (std::size_t i = 0; i < block.count; ++i) {
        if (*is_arc++ || ends[2 * i] == ends[2 * i + 1]) continue;
        append_edge(directions.reverses, ends[2 * i + 1], ends[2 * i],
                    is_weighted_ ? &block.weights[i] : nullptr);
      }
    }
    return directions;
  }

  static bool open_root(std::string_view name) {
    if (name == "graphml" || name == "gexf") return true;
    throw Error(fmt::format("this is XML of the kind {}; of XML, Kernwell reads GraphML and GEXF",
                            in_quotes(name)));
  }

  void open_graph(const XmlElement& graph) {
    if (std::exchange(has_graph_, true) && are_directed_.empty())
      throw Error("a second graph starts here; save each in a file of its own");
    const auto edges =
        graph.find("edgedefault") ? graph.find("edgedefault") : graph.find("defaultedgetype");
    are_directed_.push_back(edges == "directed");
    is_dynamic_ = is_dynamic_ || graph.find("mode") == "dynamic";
  }

  // Only the weight's declaration is entered, for its default. NetworkX writes one for each type.
  bool open_declaration(const XmlElement& key) {
    const std::string_view owner = key.find("for").value_or("all");
    const std::string_view title =
        key.find("attr.name").value_or(key.find("title").value_or(key["id"]));
    const std::string folded = detail::lower_case(title);
    if (owner != "edge" && is_one_of(folded, {"label", "name"})) caption_keys_.emplace(key["id"]);
    if (options_.unweighted || !is_one_of(owner, {"edge", "all"})) return false;
    if (folded == weight_name_) {
      weight_keys_.emplace(key["id"]);
      return true;
    }
    weight_keys_.erase(std::string(key["id"]));
    const std::string_view type = key.find("attr.type").value_or(key.find("type").value_or(""));
    if (is_one_of(type, {"int", "integer", "long", "float", "double"}) && other_numbers_.size() < 8)
      other_numbers_.insert(in_quotes(title));
    return false;
  }

  void open_node(const XmlElement& node) {
    add_id(nodes_.emplace_back(node["id"]), unused_tickets_[0]);
    if (const auto label = node.find("label")) set_caption(*label);
  }

  // The first one counts.
  void set_caption(std::string_view text) {
    text = detail::trimmed(text);
    if (!text.empty() && text != nodes_.back())
      captions_.try_emplace(nodes_.back(), detail::printable(text));
  }

  [[nodiscard]] NameList captions_for(const NameList& ids) const {
    std::vector<NameTable::Entry> entries(captions_.empty() ? 0 : ids.size());
    for (std::size_t v = 0; v < entries.size(); ++v) {
      const auto found = captions_.find(std::string(ids[v]));
      entries[v].name = found != captions_.end() ? found->second : ids[v];
    }
    return NameList(entries);
  }

  void open_edge(const XmlElement& edge) {
    if (are_directed_.empty()) throw Error("this <edge> is in no <graph>");
    std::string_view source = edge["source"];
    std::string_view target = edge["target"];
    const auto own = edge.find("directed") ? edge.find("directed") : edge.find("type");
    const bool is_directed =
        own ? is_one_of(*own, {"true", "1", "directed"}) : static_cast<bool>(are_directed_.back());
    // Otherwise parallel edges (u, v) and (v, u) would be taken for one edge's two arcs.
    if (!is_directed && target < source) std::swap(source, target);
    // Every rank reads the whole file, and keeps its share of the edges.
    const bool is_kept = rows_.facts.rows++ % ranks_.size() == ranks_.rank();
    std::span<std::uint32_t> ends = unused_tickets_;
    edges_.emplace_back();
    has_arcs_ = has_arcs_ || is_directed;
    if (is_kept) {
      are_arcs_.push_back(is_directed);
      append_edge(rows_.blocks, 0, 0, &default_weight_);
      EdgeBlock& block = rows_.blocks.back();
      ends = block.ends().last(2);
      edges_.back().weight = &block.weights[block.count - 1];
    }
    add_id(source, ends[0]);
    add_id(target, ends[1]);
    const auto weight = edge.find("weight");
    if (weight && !options_.unweighted && weight_name_ == "weight") {
      set_weight(*weight);
      edges_.back().has_value = false;  // An attribute of that name overrides it, as in Gephi.
    }
  }

  bool open_value(const XmlElement& value) {
    // GEXF 1.0 says "id".
    const auto key = value.name == "data" ? value.find("key")
                     : value.find("for")  ? value.find("for")
                                          : value.find("id");
    if (!key) return false;
    if (edges_.empty())
      return value.name == "data" && !nodes_.empty() && caption_keys_.contains(*key);
    if (!weight_keys_.contains(*key)) return false;
    if (value.name == "data") return true;
    set_weight(value["value"]);
    return false;
  }

  void set_weight(std::string_view text) {
    if (std::exchange(edges_.back().has_value, true))
      throw Error(
          "this edge has several weights; save the graph with one, or ignore them with "
          "--unweighted");
    const double weight = weight_in(text);
    if (edges_.back().weight != nullptr) *edges_.back().weight = weight;
    is_weighted_ = true;
  }

  void add_id(std::string_view id, std::uint32_t& ticket) {
    if (id.empty() || id.size() >= TextFile::block_bytes ||
        id.find_first_of("\r\n") != std::string_view::npos)
      throw Error(fmt::format("the id {} is empty, over a megabyte long or has a line break",
                              in_quotes(id)));
    // Ids such as -1 or 07 are meant as they stand, so only plain numbers are ordered as numbers.
    const auto number = detail::parse_unsigned(id);
    if (!number || (id.front() == '0' && id.size() > 1))
      rows_.facts.ids.first[IdFacts::name].emplace();
    batch_.add(id, ticket);
  }

  const ReadOptions& options_;
  const mpi::Communicator& ranks_;
  std::string weight_name_;
  std::set<std::string, std::less<>> weight_keys_;
  std::set<std::string> other_numbers_;
  double default_weight_ = 1;
  bool is_weighted_ = false;
  bool has_root_ = false;
  bool has_graph_ = false;
  bool is_dynamic_ = false;
  std::vector<bool> are_directed_;  // For each open graph.
  std::vector<bool> are_arcs_;      // For each edge that this rank keeps.
  bool has_arcs_ = false;
  std::vector<OpenEdge> edges_;
  std::vector<std::string> nodes_;  // The ids of those that are open.
  std::set<std::string, std::less<>> caption_keys_;
  std::unordered_map<std::string, std::string> captions_;
  NameTable names_;
  NameTable::Batch batch_{names_};
  std::array<std::uint32_t, 2> unused_tickets_{};
  FileRows rows_;
};

}  // namespace

bool is_xml(io::InputFile& input) {
  std::string start(input.peek(256));
  // Without its zeros and its byte-order mark, this much of UTF-16 is ASCII.
  std::erase_if(start, [](char c) { return c == '\0' || c == '\xFE' || c == '\xFF'; });
  const std::string_view text = detail::trimmed(detail::without_byte_order_mark(start));
  return std::ranges::any_of(std::array{"<?xml", "<graphml", "<gexf", "<!--", "<!DOCTYPE graphml"},
                             [&](const char* opening) { return text.starts_with(opening); });
}

LoadedGraph read_xml_graph(io::InputFile& input, const ReadOptions& options,
                           const mpi::Communicator& ranks) {
  if (!(options.source_column + options.target_column).empty())
    throw Error("--source and --target choose columns of an edge list, which this is not");
  XmlGraphReader reader(options, ranks);
  parse_xml(input, reader, options.monitor);
  return reader.finish(input.name());
}

}  // namespace kernwell::graph
