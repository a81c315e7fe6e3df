// Communicator that share a graph, against one process.
#include <fmt/format.h>

#include "graph/community/clustering.hpp"
#include "graph/generators/random_graph.hpp"
#include "graph/io/loaded_graph.hpp"
#include "support/any_graph.hpp"
#include "support/command.hpp"
#include "support/devices.hpp"
#include "support/thread_ranks.hpp"

namespace kernwell::test {
namespace {

using graph::LoadedGraph;
using graph::Method;
using mpi::Communicator;

// Each rank brings some of the edges.
LoadedGraph share_of(const TestGraph& whole, const Communicator& ranks) {
  std::vector<graph::EdgeBlock> blocks;
  for (std::size_t i = ranks.rank(); i < whole.edges.size(); i += ranks.size()) {
    const auto& [u, v, weight] = whole.edges[i];
    append_edge(blocks, u, v, whole.weighted ? &weight : nullptr);
  }
  ReadOptions options;
  if (whole.directed) options.direction = ReadOptions::Direction::directed;
  return assemble_graph(std::move(blocks), {whole.vertices, {}, {}}, whole.weighted, options, {},
                        ranks);
}

auto outcome_of(const Communities& found) {
  std::vector<double> qualities{found.quality, found.modularity};
  for (const Communities::Step& step : found.steps) qualities.push_back(step.quality);
  return std::tuple(found.labels, found.count, found.finer_levels, found.levels, found.lost_edges,
                    qualities);
}

// The even ranks take the device of `selector`, and the odd ones the CPU.
bool ranks_agree(const TestGraph& whole, unsigned count, graph::Method method,
                 const ClusterOptions& options, const std::string& selector = "cpu") {
  const auto run = [&](const Communicator& ranks, const std::string& device) {
    const LoadedGraph loaded = share_of(whole, ranks);
    return outcome_of(
        graph::Clustering(loaded.csr, {.selector = device}, ranks).run(method, options));
  };
  const auto expected = run({}, "cpu");
  std::atomic<unsigned> agreeing = 0;
  run_on_ranks(count, [&](const Communicator& ranks) {
    agreeing += run(ranks, ranks.rank() % 2 == 0 ? selector : "cpu") == expected ? 1 : 0;
  });
  return agreeing == count;
}

TEST(DistributedGraph, GivesOneProcesssResultWithAnyOptions) {
  EXPECT_TRUE(rc::check([] {
    const TestGraph whole = any_graph();
    const ClusterOptions options{
        .resolution = *rc::gen::element(0.1, 1.0, 3.0),
        .seed = *rc::gen::inRange(0U, 100U),
        .objective = *rc::gen::element(Objective::modularity, Objective::cpm),
        .leiden_iterations = 2,
        .hierarchy = true,
        .statistics = *rc::gen::arbitrary<bool>()};
    RC_ASSERT(ranks_agree(whole, *rc::gen::element(2U, 3U, 5U),
                          *rc::gen::element(Method::louvain, Method::leiden), options));
  }));
}

TEST(DistributedGraph, GivesOneProcesssResultUnderDirectedModularity) {
  for (TestGraph whole :
       {tangle(400, 2000, 1), with_weights(tangle(400, 2000, 2), false), path(2)}) {
    whole.directed = true;
    EXPECT_TRUE(ranks_agree(whole, 3, Method::leiden, {.leiden_iterations = 1, .min_size = 9}));
  }
}

TEST(DistributedGraph, WorksWithMoreRanksThanVerticesOrEdges) {
  for (const TestGraph& whole : {TestGraph{0}, TestGraph{1}, TestGraph{9}, path(2), path(3),
                                 with_weights(path(2), false), star(40)}) {
    for (const Method method : {Method::louvain, Method::leiden})
      EXPECT_TRUE(ranks_agree(whole, 5, method, {})) << whole.vertices;
  }
}

TEST(DistributedGraph, StartsFromCommunitiesWhosePartsSpanTheRanks) {
  std::vector<std::uint32_t> labels(3000);
  for (std::size_t v = 0; v < labels.size(); ++v) labels[v] = v % 7 == 0 ? 1 : 0;
  EXPECT_TRUE(ranks_agree(tangle(3000, 4000, 2), 5, Method::leiden, {.initial = labels}));
}

TEST(DistributedGraph, LeavesTheSmallLevelsToOneRank) {
  run_on_ranks(3, [](const Communicator& ranks) {
    const LoadedGraph loaded = share_of(ring_of_cliques(3000, 10), ranks);
    EXPECT_NEAR(static_cast<double>(loaded.csr.targets.size()), 92'000, 1000);
    graph::Clustering clustering(loaded.csr, {.selector = "cpu"}, ranks);
    clustering.run(Method::louvain, {});
    const auto bytes = clustering.exchanged_bytes();
    ASSERT_GT(bytes.size(), 3U);
    EXPECT_GT(bytes[0], 30'000U * 12);
    EXPECT_LT(bytes[2], 500U);
  });
}

class DeviceRanks : public DeviceTest {};
KERNWELL_TEST_ON_DEVICES(DeviceRanks);

TEST_P(DeviceRanks, GiveTheCpusResultBesideRanksOnTheCpu) {
  if (simulated()) GTEST_SKIP() << "the ranks use no kernel of their own";
  const std::string& id = device().info().id;
  for (const TestGraph& whole : {path(2), star(3000), tangle(40'000, 300'000, 4)}) {
    EXPECT_TRUE(ranks_agree(whole, 3, Method::louvain, {.resolution = 2, .hierarchy = true}, id));
    EXPECT_TRUE(ranks_agree(whole, 2, Method::leiden, {.leiden_iterations = 1}, id));
  }
}

class DistributedReading : public testing::Test {
 protected:
  // All that a reader finds, with the ranks' rows put together; or its message.
  template <class Load>
  static std::string reading_of(const Communicator& ranks, const Load& load) try {
    const LoadedGraph loaded = load(ranks);
    const auto& [offsets, targets, weights, directed, lengths] = loaded.csr;
    std::string rows;
    for (std::size_t v = 0; v < loaded.ids.count; ++v) {
      for (std::size_t arc = offsets[v]; arc < offsets[v + 1]; ++arc) {
        rows += fmt::format("{} {} {}\n", loaded.ids.text(v), loaded.ids.text(targets[arc]),
                            weights.empty() ? 1 : weights[arc]);
      }
    }
    const ReadSummary& summary = loaded.summary;
    std::string text = fmt::format("{} {} {} {}\n", loaded.ids.count, summary.edges,
                                   summary.merged_rows, summary.dropped_self_loops);
    for (const std::string& note : summary.notes) text += note;
    return text + ranks.concatenate(rows);
  } catch (const FileError& error) {
    return error.what();
  }

  // Makes `file` with a script that has four blocks of edges in "edges". Returns the reading.
  std::string expect_same(const std::string& script, const std::string& file = "in") {
    SCOPED_TRACE(script);
    EXPECT_EQ(run(sandbox, script).status, 0);
    const auto load = [&](const Communicator& ranks) {
      return graph::load_graph(sandbox.path(file), {.remove_self_loops = true}, ranks);
    };
    std::string expected = reading_of({}, load);
    run_on_ranks(
        3, [&](const Communicator& ranks) { EXPECT_TRUE(reading_of(ranks, load) == expected); });
    return expected;
  }

  void SetUp() override {
    // Long lines fill several blocks of text with few edges.
    std::string text;
    for (const auto& [u, v, weight] : with_weights(tangle(2000, 9000, 1), true).edges)
      text += fmt::format("{} {} {:<400}\n", u + 1, v + 1, weight);
    sandbox.write("edges", text);
  }

  Sandbox sandbox;
};

TEST_F(DistributedReading, FindsTheSameGraphInEveryFormat) {
  for (const char* script :
       {"cp edges in", "sed 's/$/\\r/' edges >in", "tr '\\n' '\\r' <edges >in",
        "head -c -1 edges >in", "head -3 edges >in", "gzip <edges >in",
        "(cat edges; echo 5 name 1) >in", "(cat edges; echo 5 999999999 1) >in",
        "(cat edges; awk '{print $2, $1, $3}' edges) >in",
        "(echo %%MatrixMarket matrix coordinate real general; echo 2000 2000 9000; cat edges) >in",
        "(echo %%MatrixMarket matrix array real general; echo 9 9; seq 81) >in",
        "kernwell convert edges --remove-self-loops=false -o in"})
    EXPECT_GT(std::ranges::count(expect_same(script), '\n'), 3) << script;
  EXPECT_THAT(expect_same("printf '4 3\\n2 3\\n1\\n1 4\\n3\\n' >in.graph", "in.graph"),
              testing::EndsWith("4 3 1\n"));
}

TEST_F(DistributedReading, NamesTheSameFirstBadLine) {
  using testing::HasSubstr;
  for (const std::string packing : {"cat", "gzip -1"}) {
    EXPECT_THAT(expect_same("sed '6000s/.*/7/; 8999s/.*/7/' edges | " + packing + " >in"),
                HasSubstr("in:6000: "));
    EXPECT_THAT(expect_same("sed '7000s/ /\\x00/' edges | " + packing + " >in"),
                HasSubstr("in:7000: there are NUL"));
  }
  EXPECT_THAT(expect_same("(echo '# Nodes: 2000 Edges: 9001'; cat edges) >in"),
              HasSubstr("in:9001: the file ends after 9000 edges"));
  EXPECT_THAT(expect_same("gzip <edges | head -c -9 >in"), HasSubstr("cut off"));
  EXPECT_THAT(expect_same("kernwell convert edges -o a; (head -c -9 a; printf 123456789) >in"),
              HasSubstr("checksum"));
}

TEST_F(DistributedReading, DrawsTheSameRandomGraph) {
  const auto draw = [](const Communicator& ranks) {
    return graph::generate_graph({graph::RandomGraph::Kind::rmat, 300, 200'000, 1}, {}, ranks);
  };
  const std::string expected = reading_of({}, draw);
  run_on_ranks(
      3, [&](const Communicator& ranks) { EXPECT_TRUE(reading_of(ranks, draw) == expected); });
}

}  // namespace
}  // namespace kernwell::test
