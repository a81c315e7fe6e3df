// Direction in files, and directed modularity.
#include <gmock/gmock.h>

#include <kernwell/communities.hpp>
#include <kernwell/error.hpp>
#include <sstream>

#include "support/any_graph.hpp"
#include "support/graph_text.hpp"
#include "support/reference_algorithms.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using Direction = ReadOptions::Direction;

// The edges and then any lengths, or "asks".
std::string read_as(const std::string& bytes, Direction direction) try {
  const GraphFile file(Sandbox().write("graph", bytes), {.direction = direction});
  const std::span lengths = file.csr().lengths;
  return edges_of(file) + (lengths.empty() ? "" : fmt::format(" ({})", fmt::join(lengths, " ")));
} catch (const FileError& error) {
  return std::string_view(error.what()).ends_with("say --directed or --undirected") ? "asks"
                                                                                    : error.what();
}

std::string stored_as(const std::string& text, Direction direction) {
  std::ostringstream out;
  GraphFile(Sandbox().write("graph", text), {.direction = direction}).write_binary(out);
  return out.str();
}

std::string graphml_with(const std::string& direction, const std::string& edges) {
  return "<graphml><graph edgedefault='" + direction + "'>" + edges + "</graph></graphml>";
}

TEST(Directions, ComeFromTheFileOrAreAskedFor) {
  const std::string matrix = "%%MatrixMarket matrix coordinate pattern ";
  const std::string edges =
      "<edge source='2' target='1'/><edge source='2' target='3' directed='false'/>";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"2 1\n2 3\n", "asks"},
      {"2 1\n1 2\n2 2\n", "1-2 2-2"},
      {"2 1 5\n1 2 5\n", "1-2:5"},
      {"2 1 5\n1 2 3\n", "1>2:3 2>1:5"},
      {"# Directed graph (each unordered pair of nodes is saved once): a.txt\n2\t1\n", "2>1"},
      {"# UNDIRECTED GRAPH: a.txt\r\n2,1\r\n", "1-2"},
      {"# Undirected edges were dropped\n2 1\n", "asks"},
      {"% asym unweighted\n2 1\n", "2>1"},
      {"% sym positive\n2 1 4\n1 2 3\n2 3 1\n", "1-2:7 2-3:1 (3 3 1 1)"},
      {matrix + "general\n3 3 2\n2 1\n2 3\n", "2>1 2>3"},
      {matrix + "symmetric\n3 3 2\n2 1\n3 2\n", "1-2 2-3"},
      {"%%MatrixMarket matrix array real general\n2 2\n0\n7\n0\n0\n", "2>1:7"},
      {"4 3\n2\n1 3 4\n2\n2\n", "1-2 2-3 2-4"},
      {graphml_with("directed", edges), "2>1 2>3 3>2"},
      {graphml_with("undirected", edges), "1-2 2-3"},
      {"<gexf><graph defaultedgetype='directed'><edges><edge source='2' target='1' weight='2'/>"
       "<edge source='2' target='3' type='mutual' weight='4'/></edges></graph></gexf>",
       "2>1:2 2>3:4 3>2:4"}};
  for (const auto& [text, expected] : cases) {
    SCOPED_TRACE(text);
    EXPECT_EQ(read_as(text, Direction::from_file), expected);
    const std::string binary = stored_as(text, Direction::both);
    EXPECT_EQ(read_as(binary, Direction::from_file), expected);
    EXPECT_EQ(read_as(binary, Direction::undirected), read_as(text, Direction::undirected));
    EXPECT_EQ(read_as(stored_as(binary, Direction::both), Direction::from_file), expected);
  }
}

TEST(Directions, FollowTheUserExceptInASymmetricFormat) {
  EXPECT_EQ(read_as("2 1 4\n2 1 3\n", Direction::directed), "2>1:7 (3)");
  EXPECT_EQ(read_as(stored_as("2 1 4\n2 1 3\n", Direction::both), Direction::directed),
            "2>1:7 (3)");
  EXPECT_EQ(read_as(stored_as("2 1 4\n2 1 3\n", Direction::directed), Direction::undirected),
            "1-2:7 (3 3)");
  EXPECT_EQ(read_as("% sym unweighted\n2 1\n", Direction::directed), "2>1");
  EXPECT_EQ(read_as("% asym unweighted\n2 1\n", Direction::undirected), "1-2");
  EXPECT_EQ(read_as("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n",
                    Direction::directed),
            "1-2");
  EXPECT_THAT(read_as(stored_as("2 1\n", Direction::undirected), Direction::directed),
              testing::HasSubstr("without its direction"));
}

TEST(DirectedModularity, IsLeichtAndNewmansAndNoWorseThanIgnoringDirection) {
  double gain = 0;
  EXPECT_TRUE(rc::check([&] {
    TestGraph graph = any_graph();
    const Csr edges(graph);
    graph.directed = true;
    const Csr arcs(graph);
    const ReferenceGraph reference(graph);
    const ClusterOptions options{.resolution = *rc::gen::element(0.5, 1.0, 2.0),
                                 .min_size = *rc::gen::element(0U, 5U)};
    const Communities found = leiden(arcs.view(), options, {.selector = "cpu"});
    RC_ASSERT(std::abs(found.modularity -
                       reference.directed_modularity(found.labels, options.resolution)) < 1e-9);
    RC_ASSERT(found.modularity == quality(arcs.view(), found.labels, {options.resolution}));
    gain += found.modularity -
            reference.directed_modularity(leiden(edges.view(), options, {.selector = "cpu"}).labels,
                                          options.resolution);
  }));
  EXPECT_GT(gain, 0);
}

TEST(DirectedModularity, FindsTheBestPartitionOfSmallGraphs) {
  unsigned optimal = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    TestGraph graph = with_weights(tangle(6, 9, seed), seed % 2 == 0);
    graph.directed = true;
    const ReferenceGraph reference(graph);
    double best = -1;
    for (std::uint32_t code = 0; code < 720; ++code)
      best = std::max(best,
                      reference.directed_modularity(
                          {0, code % 2, code / 2 % 3, code / 6 % 4, code / 24 % 5, code / 120}, 1));
    const Csr arcs(graph);
    optimal += leiden(arcs.view(), {}, {.selector = "cpu"}).modularity > best - 1e-6 ? 1 : 0;
  }
  EXPECT_GE(optimal, 38);
}

}  // namespace
}  // namespace kernwell::test
