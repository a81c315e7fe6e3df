// Summaries, `min_size` and `target_count`, against serial recounts.
#include <gmock/gmock.h>

#include <kernwell/communities.hpp>
#include <map>

#include "support/any_graph.hpp"
#include "support/reference_louvain.hpp"

namespace kernwell::test {
namespace {

using std::uint32_t;
using Labels = std::vector<uint32_t>;

Communities leiden_of(const TestGraph& graph, const ClusterOptions& options) {
  return leiden(Csr(graph).view(), options, {.selector = "cpu"});
}

bool is_summary_of(const CommunitySummary& summary, const TestGraph& graph, const Labels& labels,
                   uint32_t label) {
  double inner = 0;
  double cut = 0;
  double all = 0;
  std::vector<double> held(graph.vertices);
  for (const auto& [u, v, weight] : graph.edges) {
    all += weight;
    cut += (labels[u] == label) != (labels[v] == label) ? weight : 0;
    if (labels[u] != label || labels[v] != label) continue;
    inner += weight;
    for (const uint32_t end : {u, v}) held[end] += u != v ? weight : 0;
  }
  Labels members;
  for (uint32_t v = 0; v < graph.vertices; ++v) {
    if (labels[v] == label) members.push_back(v);
  }
  std::ranges::stable_sort(members, std::greater(), [&](uint32_t v) { return held[v]; });
  const double conductance =
      cut > 0 ? cut / std::min(2 * inner + cut, 2 * all - 2 * inner - cut) : 0;
  const std::size_t named = std::min<std::size_t>(members.size(), 3);
  return std::tuple(summary.size, summary.inner_weight, summary.cut_weight, summary.conductance) ==
             std::tuple(members.size(), inner, cut, conductance) &&
         std::ranges::equal(std::span(members).first(named),
                            std::span(summary.strongest).first(named));
}

TEST(Summary, IsARecountOfAnyPartition) {
  EXPECT_TRUE(rc::check([] {
    TestGraph graph = any_graph();
    // Eighths add up exactly in any order.
    for (Edge& edge : graph.edges)
      edge.weight = graph.weighted ? std::floor(std::fmod(edge.weight, 9) * 8) / 8 : 1;
    const auto labels = *rc::gen::container<Labels>(
        graph.vertices, rc::gen::inRange(0U, std::min(graph.vertices, 12U)));
    const auto summaries = summarise(Csr(graph).view(), labels);
    RC_ASSERT(summaries.size() == std::ranges::max(labels) + 1);
    for (uint32_t label = 0; label < summaries.size(); ++label)
      RC_ASSERT(is_summary_of(summaries[label], graph, labels, label));
  }));
}

TEST(Summary, IsRightForMoreCommunitiesAndVerticesThanATaskHolds) {
  const TestGraph graph = tangle(100'000, 300'000, 1);
  Labels labels(graph.vertices);
  for (uint32_t v = 0; v < graph.vertices; ++v) labels[v] = v / 7 % 1000;
  const auto summaries = summarise(Csr(graph).view(), labels, 4);
  for (const uint32_t label : {0U, 256U, 999U})
    EXPECT_TRUE(is_summary_of(summaries.at(label), graph, labels, label)) << label;
}

TEST(MinSize, OnlyMergesAndLeavesSmallOnlyWhatHasNoNeighbour) {
  EXPECT_TRUE(rc::check([](bool is_cpm) {
    const TestGraph graph = any_graph();
    ClusterOptions options{.resolution = is_cpm ? 0.2 : 3,
                           .objective = is_cpm ? Objective::cpm : Objective::modularity,
                           .leiden_iterations = 1};
    const Communities before = leiden_of(graph, options);
    options.min_size = *rc::gen::inRange(2U, 40U);
    const Communities after = leiden_of(graph, options);
    std::vector<uint32_t> sizes(after.count);
    std::map<uint32_t, uint32_t> successors;
    for (uint32_t v = 0; v < graph.vertices; ++v) {
      ++sizes.at(after.labels[v]);
      RC_ASSERT(successors.emplace(before.labels[v], after.labels[v]).first->second ==
                after.labels[v]);
    }
    RC_ASSERT(std::ranges::is_sorted(sizes, std::greater()));
    for (const auto& [u, v, weight] : graph.edges) {
      if (weight > 0 && after.labels[u] != after.labels[v])
        RC_ASSERT(std::min(sizes[after.labels[u]], sizes[after.labels[v]]) >= options.min_size);
    }
    RC_ASSERT(connected_parts(graph, after.labels) == after.count);
    RC_ASSERT(std::abs(after.modularity -
                       reference_modularity(graph, after.labels, is_cpm ? 1 : 3)) < 1e-9);
  }));
}

TEST(MinSize, ChoosesTheNeighbourThatScoresBest) {
  // A triangle hangs on two cliques. The first has more of its edges, but costs far more to join.
  TestGraph graph{39, {{36, 37}, {37, 38}, {38, 36}, {36, 0}, {37, 1}, {38, 30}}};
  for (uint32_t v = 0; v < 36; ++v) {
    for (uint32_t u = v < 30 ? 0 : 30; u < v; ++u) graph.edges.push_back({u, v});
  }
  ClusterOptions options{.resolution = 0.5, .objective = Objective::cpm};
  ASSERT_EQ(leiden_of(graph, options).count, 3);
  options.min_size = 4;
  const Communities found = leiden_of(graph, options);
  EXPECT_EQ(found.count, 2);
  EXPECT_EQ(found.labels[36], found.labels[30]);
}

TEST(TargetCount, IsReachedAtAResolutionThatGivesItAgain) {
  const TestGraph graph = ring_of_cliques(60, 5);
  for (const Objective objective : {Objective::modularity, Objective::cpm}) {
    for (const uint32_t target : {1U, 4U, 15U, 60U}) {
      const Communities found = leiden_of(graph, {.objective = objective, .target_count = target});
      EXPECT_NEAR(found.count, target, 1) << target;
      EXPECT_EQ(found.labels,
                leiden_of(graph, {.resolution = found.resolution, .objective = objective}).labels);
    }
  }
}

TEST(TargetCount, LeavesOutSmallComponentsAndWarnsIfItIsOutOfReach) {
  TestGraph graph = ring_of_cliques(60, 5);
  graph.vertices += 100;
  std::string warnings;
  ClusterOptions options{.target_count = 6};
  options.monitor.log = [&](LogLevel level, std::string_view line) {
    warnings += level == LogLevel::warning ? line : "";
  };
  EXPECT_EQ(leiden_of(graph, options).count, 106);
  EXPECT_THAT(std::exchange(warnings, ""),
              testing::HasSubstr("6 communities, and also 100 small components"));
  EXPECT_EQ(leiden_of(graph, {.monitor = options.monitor, .min_size = 300}).count, 101);
  EXPECT_THAT(std::exchange(warnings, ""), testing::HasSubstr("kept 100 components of under 300"));
  options.target_count = 5000;
  EXPECT_EQ(leiden_of(graph, options).count, 400);
  EXPECT_THAT(warnings, testing::HasSubstr("the nearest was 400"));
}

}  // namespace
}  // namespace kernwell::test
