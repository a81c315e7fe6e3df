#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <kernwell/graph_file.hpp>
#include <map>
#include <random>
#include <sstream>

#include "support/command.hpp"
#include "support/graph_text.hpp"
#include "support/graphs.hpp"

namespace kernwell::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

GraphFile read(std::string_view text, const ReadOptions& options = {}) {
  return GraphFile(Sandbox().write("graph.txt", text), options);
}

std::string edges_in(std::string_view text, const ReadOptions& options = {}) {
  return edges_of(read(text, options));
}

TEST(GraphFile, ReadsAnEdgeListHoweverItWasSaved) {
  for (const char* text : {
           "1 2\n2 10\n10 1\n",
           "1\t2\r\n2\t10\r\n10\t1",
           "1,2\r2,10\r10,1\r",
           "\uFEFF1;2\n2;10\n10;1\n",
           "  1   2 \n\n\t2\t10\n10 1 # last\n\n",
           "# FromNodeId\tToNodeId\n1\t2\n% aside\n2\t10\n10\t1\n",
           "#source,target\n1,2\n#4,5\n2,10\n#old rows, removed\n10,1\n",
           "Source,Target\n1,2\n,\n2,10\n10,1\n",
           "My network\n\nfrom;to\n\"1\";\"2\"\n2;10;\n10; 1\n",
           ",id_1,id_2\n0,1,2\n1,2,10\n2,10,1\n",
           "year,target,source\n1999,1,2\n2000,2,10\n2001,10,1\n",
           "user,friend,start_time,end_time\n1,2,7,8\n2,10,7,9\n10,1,8,9\n",
           "u,v,start,end\n1,2,7,8\n2,10,7,9\n10,1,8,9\n",
           "id,node1,node2\n7,1,2\n8,2,10\n9,10,1\n",
           "\"x\" \"y\"\n\"1\" 1 2\n\"2\" 2 10\n\"3\" 10 1\n",
           "V1\tV2\n1\t1\t2\n4\t2\t10\n5\t10\t1\n",
           "from to\n1 1 2\n2 2 10\n3 10 1\n",
           "% asym unweighted\n1 2 1 1700000000\n2 10 1 1700000001\n10 1 1 1700000002\n",
       }) {
    EXPECT_EQ(edges_in(text), "1-2 1-10 2-10") << text;
  }
}

TEST(GraphFile, ReadsWeightsHoweverTheyWereSaved) {
  for (const char* text : {
           "1 2 0.5\n2 3 20\n",
           "1 2 +5e-1 1700000000\n2 3 2E1 1700000001\n",
           "source;target;Weight\n1;2;0,5\n2;3;20\n",
           "source,target,kind,weight\n1,2,road,0.5\n2,3,rail,20\n",
           "%%MatrixMarket matrix coordinate real symmetric\n% note\n\n3 3 2\n2 1 .5\n3 2 20\n",
           "%%MATRIXMARKET Matrix Coordinate Real General\r\n3 3 2\r\n1 2 0.5\r\n3\t2\t20.0\r\n",
       }) {
    EXPECT_EQ(edges_in(text), "1-2:0.5 2-3:20") << text;
    EXPECT_EQ(edges_in(text, {.unweighted = true}), "1-2 2-3") << text;
  }
}

TEST(GraphFile, TakesWeightsOnlyFromAColumnThatIsOneAndSaysSo) {
  EXPECT_THAT(read("1 2 3\n").summary().notes, Contains(HasSubstr("third column as weights")));
  const char* named = "source,target,year\n1,2,1999\n";
  EXPECT_EQ(edges_in(named), "1-2");
  EXPECT_EQ(edges_in(named, {.weight_column = "Year"}), "1-2:1999");
  EXPECT_EQ(edges_in("1 2 1700000000\n", {.weight_column = "3"}), "1-2:1700000000");
}

TEST(GraphFile, TakesTheEndsFromChosenColumns) {
  const char* calls = "minutes,caller,mast,callee\n3,Ann,x,Bob\n4,Bob,y,Cy\n";
  EXPECT_EQ(edges_in(calls, {.source_column = "Caller", .target_column = "4"}), "Ann-Bob Bob-Cy");
  EXPECT_EQ(
      edges_in(calls,
               {.weight_column = "minutes", .source_column = "caller", .target_column = "mast"}),
      "Ann-x:3 Bob-y:4");
}

TEST(GraphFile, ReadsEveryMatrixThatCanBeAGraph) {
  for (const char* text : {"array real general\n3 3\n0\n2\n0\n2\n0\n5\n0\n5\n0\n",
                           "array integer symmetric\r\n3 3\r\n0 2 0\r\n0 5\r\n\r\n0",
                           "coordinate integer general\n3 3 2\n1 2 2\n3 2 5\n"}) {
    EXPECT_EQ(edges_in(std::string("%%MatrixMarket matrix ") + text), "1-2:2 2-3:5") << text;
  }
  for (const char* text : {"array real skew-symmetric\n3 3\n-2\n0\n5\n",
                           "array complex hermitian\n3 3\n0 0\n0 1\n0 0\n0 0\n1 0\n0 0\n",
                           "coordinate complex hermitian\n3 3 2\n2 1 0 1\n3 2 -1 0\n"}) {
    EXPECT_EQ(edges_in(std::string("%%MatrixMarket matrix ") + text, {.unweighted = true}),
              "1-2 2-3")
        << text;
  }
}

TEST(GraphFile, ReadsMetisHoweverItWasSaved) {
  const auto metis = [](const char* text) { return GraphFile(Sandbox().write("a.graph", text)); };
  for (const char* text :
       {"5 2\n2\n1 4\n\n2\n\n", "\uFEFF% note\r\n5 2 0\r\n2 \r\n% aside\r\n 4\t1\r\n\r\n2",
        "5 2 010\n9 2\n9 1 4\n9\n9 2\n9\n\n\n",
        "5 2 110 2\n7 8 9 2\n7 8 9 1 4\n7 8 9\n7 8 9 2\n7 8 9\n"}) {
    const GraphFile file = metis(text);
    EXPECT_EQ(edges_of(file), "1-2 2-4") << text;
    EXPECT_EQ(file.csr().vertex_count(), 5U) << text;
  }
  EXPECT_EQ(edges_of(metis("3 2 001\n2 7\n1 7 3 2\n2 2\n")), "1-2:7 2-3:2");
  EXPECT_EQ(edges_in("4 3\n2 3 4\n1\n1\n1\n"), "1-2 1-3 1-4") << "told by its ragged rows";
  EXPECT_EQ(edges_in("3 3\n2 3\n1 3\n1 2\n", {.format = ReadOptions::Format::metis}),
            "1-2 1-3 2-3");
}

TEST(GraphFile, ReadsKonect) {
  EXPECT_EQ(edges_in("% sym unweighted\n% 2 3 3\n1 2\n2 3\n"), "1-2 2-3");
  EXPECT_EQ(edges_in("% asym posweighted\n% 2 3 3\n1 2 0.5 1700000000\n2 3 2 1700000001\n"),
            "1-2:0.5 2-3:2");
}

TEST(GraphFile, MergesRepeatedPairs) {
  EXPECT_EQ(edges_in("1 2\n2 1\n1 2\n2 3\n"), "1-2 2-3");
  EXPECT_EQ(edges_in("1 2 1\n2 1 2\n1 2 4\n"), "1-2:7");
  EXPECT_EQ(edges_in("1 2 3\n2 1 3\n2 3 5\n"), "1-2:6 2-3:5") << "one arc has no reverse";
  EXPECT_EQ(edges_in("1 2 3\n2 1 3\n2 3 5\n3 2 5\n3 3 1\n"), "1-2:3 2-3:5 3-3:1");
  EXPECT_EQ(read("1 2\n2 1\n1 2\n2 3\n").summary().merged_rows, 2U);
  EXPECT_EQ(edges_in("1 2\n1 2\n2 3\n", {.count_repeats = true}), "1-2:2 2-3:1");
}

TEST(GraphFile, DropsLoopsOnRequestButKeepsTheirVertices) {
  EXPECT_EQ(edges_in("1 2\n3 3\n"), "1-2 3-3");
  const GraphFile file = read("1 2\n3 3\n", {.remove_self_loops = true});
  EXPECT_EQ(edges_of(file), "1-2");
  EXPECT_EQ(file.csr().vertex_count(), 3U);
  EXPECT_EQ(file.summary().dropped_self_loops, 1U);
}

TEST(GraphFile, OrdersNumbersByValueAndNamesByBytes) {
  EXPECT_EQ(edges_in("18446744073709551615 9\n18446744073709551614 9\n900000000 9\n"),
            "9-900000000 9-18446744073709551614 9-18446744073709551615");
  EXPECT_EQ(edges_in("source,target\nb,Z\n\"é, e\",b\n10,b\n9,b\n"), "10-b 9-b Z-b b-é, e");
}

TEST(GraphFile, SaysWhenNamesDifferOnlyInCase) {
  EXPECT_THAT(read("Ann Bob\nann Bob\n").summary().notes, Contains(HasSubstr("'Ann' and 'ann'")));
  EXPECT_THAT(read("Ann Bob\nANN Bob\n").summary().notes, Contains(HasSubstr("'ANN' and 'Ann'")));
  EXPECT_THAT(read("Ann bob\nCy bob\n").summary().notes,
              testing::Each(testing::Not(HasSubstr("case"))));
}

TEST(GraphFile, ReadsGraphsWithoutEdges) {
  const GraphFile matrix = read("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 0\n");
  EXPECT_EQ(matrix.csr().vertex_count(), 4U);
  EXPECT_EQ(read("# nothing\n").summary().edges, 0U);
  EXPECT_EQ(read("source,target\n").summary().edges, 0U);
}

TEST(GraphFile, WritesLabelsThatKeepEachNameInOneField) {
  std::ostringstream out;
  read("source,target\n\"a\tb\",\"say \"\"hi\"\"\"\n").write_labels(out, std::vector{1U, 0U});
  EXPECT_EQ(out.str(), "vertex\tcommunity\n\"a\tb\"\t1\n\"say \"\"hi\"\"\"\t0\n");
}

TEST(GraphFile, ReadsEachCompressionInOneStreamOrSeveral) {
  Sandbox sandbox;
  for (const std::string packer : {"gzip", "bzip2", "xz", "zstd"}) {
    if (run(sandbox, "command -v " + packer).status != 0) GTEST_SKIP() << packer << " is absent";
    run(sandbox, fmt::format("echo 1 2 | {0} >one; (cat one; echo 2 3 | {0}) >two", packer));
    EXPECT_EQ(edges_of(GraphFile(sandbox.path("one"))), "1-2") << packer;
    EXPECT_EQ(edges_of(GraphFile(sandbox.path("two"))), "1-2 2-3") << packer;
  }
}

// Writes the edges in a random order, and compares what is read with a map of the pairs.
bool reads_back(TestGraph graph, const std::string& prefix, std::string_view line_end) {
  std::ranges::shuffle(graph.edges, std::mt19937(graph.vertices));
  constexpr std::uint32_t same_width = 1'000'000;  // So that names and numbers sort alike.
  const auto id = [&](std::uint32_t v) { return prefix + std::to_string(same_width + v); };
  std::string text = graph.weighted ? "source target weight\n" : "source target\n";
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> sums;
  graph.edges.push_back({0, graph.vertices, 1});  // Has no reverse, so weights add up.
  for (const auto& [u, v, weight] : graph.edges) {
    text += id(u) + " " + id(v) + (graph.weighted ? fmt::format(" {}", weight) : "");
    text += line_end;
    sums[std::minmax(u, v)] += weight;
  }
  std::vector<std::string> expected;
  for (const auto& [ends, sum] : sums) {
    expected.push_back(id(ends.first) + "-" + id(ends.second));
    if (graph.weighted) expected.back() += fmt::format(":{}", sum);
  }
  return edges_in(text, {.threads = 3}) == fmt::format("{}", fmt::join(expected, " "));
}

TEST(GraphFile, AgreesWithAMapOfPairs) {
  EXPECT_TRUE(rc::check([](bool weighted, bool named, std::uint64_t seed) {
    const TestGraph graph = tangle(*rc::gen::inRange(1U, 100U), *rc::gen::inRange(0U, 400U), seed);
    RC_ASSERT(reads_back(weighted ? with_weights(graph, true) : graph, named ? "v" : "", "\n"));
  }));
}

TEST(GraphFile, AgreesWithAMapOfPairsAcrossManyBlocks) {
  const TestGraph graph = tangle(50'000, 250'000, 1);
  EXPECT_TRUE(reads_back(graph, "", "\r\n"));
  EXPECT_TRUE(reads_back(with_weights(graph, true), "v", "\n"));
}

}  // namespace
}  // namespace kernwell::test
