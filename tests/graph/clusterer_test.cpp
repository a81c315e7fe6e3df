// What Louvain and Leiden have in common.
#include <gmock/gmock.h>

#include <cmath>
#include <kernwell/communities.hpp>
#include <kernwell/error.hpp>
#include <map>
#include <numeric>

#include "support/any_graph.hpp"
#include "support/reference_louvain.hpp"

namespace kernwell::test {
namespace {

using std::uint32_t;
using Labels = std::vector<uint32_t>;

class Clustering : public testing::TestWithParam<std::string> {
 protected:
  static Communities run(Clusterer& clusterer, const ClusterOptions& options) {
    return GetParam() == "leiden" ? clusterer.leiden(options) : clusterer.louvain(options);
  }

  static Communities run(const TestGraph& graph, const ClusterOptions& options = {}) {
    const Csr csr(graph);
    Clusterer clusterer(csr.view(), {.selector = "cpu"});
    return run(clusterer, options);
  }
};
INSTANTIATE_TEST_SUITE_P(By, Clustering, testing::Values("louvain", "leiden"),
                         [](const auto& method) { return method.param; });

bool is_nested(const Labels& fine, const Labels& coarse) {
  std::map<uint32_t, uint32_t> parents;
  for (std::size_t v = 0; v < fine.size(); ++v) {
    if (parents.try_emplace(fine[v], coarse[v]).first->second != coarse[v]) return false;
  }
  return parents.size() == std::ranges::max(fine) + 1;
}

TEST_P(Clustering, SettlesWhereNeighboursCouldSwapForEver) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) EXPECT_EQ(run(path(2), {.seed = seed}).count, 1U);
  EXPECT_EQ(run(ring_of_cliques(1, 200)).count, 1U);
  EXPECT_GT(run(path(100'000)).modularity, 0.993) << "the best is 1 - 2 / sqrt(n)";
}

TEST_P(Clustering, EndsAmongTiesEvenWithNoLeastGain) {
  TestGraph ring = path(999);
  ring.edges.push_back({998, 0});
  ring.weighted = true;
  for (Edge& edge : ring.edges) edge.weight = 0.1;
  const Communities found = run(
      ring, {.max_passes = UINT32_MAX, .max_iterations = UINT32_MAX, .least_iteration_gain = 0});
  EXPECT_GT(found.modularity, 0.93);
}

TEST_P(Clustering, JoinsAStarOfTenMillionLeaves) { EXPECT_EQ(run(star(10'000'000)).count, 1U); }

TEST_P(Clustering, KeepsAMillionComponentsApart) {
  constexpr uint32_t pairs = 1'000'000;
  TestGraph graph{2 * pairs};
  Labels expected;
  for (uint32_t pair = 0; pair < pairs; ++pair) {
    graph.edges.push_back({2 * pair, 2 * pair + 1});
    expected.insert(expected.end(), 2, pair);
  }
  EXPECT_TRUE(run(graph).labels == expected);
}

TEST_P(Clustering, WarnsOnlyWhenFixedPointLosesEdges) {
  std::string warnings;
  ClusterOptions options;
  options.monitor.log = [&](LogLevel level, std::string_view line) {
    if (level == LogLevel::warning) warnings += line;
  };
  TestGraph graph = ring_of_cliques(20, 5);
  graph.weighted = true;
  for (Edge& edge : graph.edges) edge.weight = edge.u / 5 == edge.v / 5 ? 1e9 : 1e-3;
  EXPECT_EQ(run(graph, options).lost_edges, 0U);
  EXPECT_EQ(warnings, "");

  for (Edge& edge : graph.edges) edge.weight = edge.weight > 1 ? 1e9 : 1e-9;
  const Communities found = run(graph, options);
  EXPECT_EQ(found.count, 20U);
  EXPECT_EQ(found.lost_edges, 20U);
  EXPECT_THAT(warnings, testing::HasSubstr("20 edges"));
}

TEST_P(Clustering, CpmHasNoResolutionLimit) {
  const TestGraph graph = ring_of_cliques(400, 4);
  EXPECT_LT(run(graph).count, 100U);
  const Communities found = run(graph, {.resolution = 0.3, .objective = Objective::cpm});
  EXPECT_EQ(found.count, 400U);
  EXPECT_NEAR(found.quality, (6 - 0.3 * 8) / 7, 1e-12);
  EXPECT_NEAR(found.modularity, reference_modularity(graph, found.labels), 1e-12);
}

TEST_P(Clustering, CpmGivesAHubOnlyTheLeavesThatPay) {
  const Communities found = run(star(100'000), {.resolution = 0.0099, .objective = Objective::cpm});
  EXPECT_NEAR(static_cast<double>(std::ranges::count(found.labels, 0)), 102, 10);
}

TEST_P(Clustering, CpmJoinsACliqueThatBarelyPays) {
  for (const double resolution : {0.99, 0.999}) {
    EXPECT_EQ(
        run(ring_of_cliques(2, 600), {.resolution = resolution, .objective = Objective::cpm}).count,
        2U);
  }
}

TEST_P(Clustering, JoinsAStarWhoseLightestLeavesGainLessThanRounding) {
  TestGraph graph = star(200'000);
  graph.weighted = true;
  for (std::size_t i = 0; i < graph.edges.size(); ++i)
    graph.edges[i].weight = 1.0 + static_cast<double>(i);
  EXPECT_EQ(run(graph).count, 1U);
}

TEST_P(Clustering, TakesLoneVerticesOutOfInitialCommunities) {
  const Labels initial{0, 0, 0};
  EXPECT_EQ(run({3, {{0, 1}}}, {.initial = initial}).labels, (Labels{0, 0, 1}));
}

TEST_P(Clustering, ReportsTheQualityOfItsLabels) {
  EXPECT_TRUE(rc::check([](bool is_cpm) {
    const TestGraph graph = any_graph();
    const double resolution = *rc::gen::element(0.02, 1.0, 2.5);
    const Objective objective = is_cpm ? Objective::cpm : Objective::modularity;
    const Communities found = run(graph, {.resolution = resolution, .objective = objective});
    const double expected =
        (is_cpm ? reference_cpm : reference_modularity)(graph, found.labels, resolution);
    RC_ASSERT(std::abs(found.quality - expected) < 1e-9 * (1 + std::abs(expected)));
    RC_ASSERT(quality(Csr(graph).view(), found.labels, {resolution, objective}) == found.quality);
  }));
}

TEST_P(Clustering, NeverEndsBelowItsInitialLabels) {
  EXPECT_TRUE(rc::check([] {
    const TestGraph graph = any_graph();
    const Labels initial = reference_louvain(graph);
    RC_ASSERT(run(graph, {.initial = initial}).modularity >
              reference_modularity(graph, initial) - 1e-9);
  }));
}

TEST_P(Clustering, StartsFromItsInitialLabels) {
  constexpr uint32_t vertices = 100;
  TestGraph ring = path(vertices);
  ring.edges.push_back({vertices - 1, 0});
  for (const uint32_t shift : {0U, 3U}) {  // Every turn of the optimum is one too.
    Labels initial(vertices);
    for (uint32_t v = 0; v < vertices; ++v) initial[v] = (v + shift) % vertices / 10;
    EXPECT_EQ(run(ring, {.initial = initial}).labels, initial);
  }
  EXPECT_THROW(run(ring, {.initial = Labels(3)}), UsageError);
  EXPECT_THROW(run(ring, {.initial = Labels(vertices, vertices)}), UsageError);
}

TEST_P(Clustering, NestsItsLevelsWithoutChangingTheResult) {
  EXPECT_TRUE(rc::check([] {
    const TestGraph graph = any_graph();
    Communities found = run(graph, {.hierarchy = true, .statistics = true});
    RC_ASSERT(found.labels == run(graph).labels);
    RC_ASSERT(found.finer_levels.size() + 1 == found.levels);
    found.finer_levels.push_back(found.labels);
    for (std::size_t level = 1; level < found.levels; ++level)
      RC_ASSERT(is_nested(found.finer_levels[level - 1], found.finer_levels[level]));
  }));
}

TEST_P(Clustering, RecordsStepsThatEndAtItsQuality) {
  const Communities found =
      run(tangle(60'000, 250'000, 1), {.leiden_iterations = 1, .statistics = true});
  EXPECT_EQ(found.steps.front().vertices, 60'000U);
  EXPECT_LT(found.steps.front().quality, found.quality);
  EXPECT_NEAR(found.steps.back().quality, found.quality, 1e-12);
}

TEST_P(Clustering, ForgetsEarlierRunsOnALoadedGraph) {
  const TestGraph graph = tangle(2000, 9000, 1);
  const Csr csr(graph);
  Clusterer clusterer(csr.view(), {.selector = "cpu"});
  for (const ClusterOptions& options :
       {ClusterOptions{.resolution = 3}, {.resolution = 0.1, .objective = Objective::cpm}, {}}) {
    EXPECT_TRUE(run(clusterer, options).labels == run(graph, options).labels);
  }
}

}  // namespace
}  // namespace kernwell::test
