#include <gmock/gmock.h>

#include <kernwell/communities.hpp>

#include "support/any_graph.hpp"
#include "support/reference_louvain.hpp"

namespace kernwell::test {
namespace {

using std::uint32_t;

Communities leiden_on_cpu(const TestGraph& graph, const ClusterOptions& options = {},
                          unsigned threads = 0) {
  return leiden(Csr(graph).view(), options, {.selector = "cpu", .threads = threads});
}

TEST(Leiden, ReachesTheOptimumOfATriangleWithTails) {
  const TestGraph graph{8, {{7, 2}, {2, 3}, {3, 1}, {1, 4}, {4, 5}, {5, 6}, {6, 4}, {1, 0}}};
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    EXPECT_NEAR(leiden_on_cpu(graph, {.seed = seed}).modularity, 0.398438, 1e-6) << seed;
  }
}

TEST(Leiden, LeavesEveryCommunityConnectedUnderAnyOptions) {
  EXPECT_TRUE(rc::check([](bool is_cpm, bool has_initial) {
    const TestGraph graph = any_graph();
    const auto initial = *rc::gen::container<std::vector<uint32_t>>(
        has_initial ? graph.vertices : 0, rc::gen::inRange(0U, std::min(graph.vertices, 5U)));
    const Communities found =
        leiden_on_cpu(graph, {.resolution = *rc::gen::element(0.0, 0.05, 1.0, 4.0),
                              .max_passes = *rc::gen::element(1U, 2U, 32U),
                              .max_iterations = *rc::gen::element(1U, 32U),
                              .objective = is_cpm ? Objective::cpm : Objective::modularity,
                              .leiden_iterations = *rc::gen::element(0U, 1U, 2U),
                              .initial = initial});
    RC_ASSERT(connected_parts(graph, found.labels) == found.count);
    RC_ASSERT(std::ranges::max(found.labels) + 1 == found.count);
  }));
}

TEST(Leiden, GainsByIteratingAndEndsAboveLouvain) {
  const TestGraph graph = tangle(60'000, 250'000, 1);
  const double plain = louvain(Csr(graph).view(), {}, {.selector = "cpu"}).modularity;
  const double once = leiden_on_cpu(graph, {.leiden_iterations = 1}).modularity;
  const double twice = leiden_on_cpu(graph, {.leiden_iterations = 2}).modularity;
  const double stable = leiden_on_cpu(graph).modularity;
  EXPECT_GT(once, plain - 0.002);
  EXPECT_GT(twice, once);
  EXPECT_GE(stable, twice);
  EXPECT_GT(stable, plain);
}

TEST(Leiden, GivesTheSameLabelsOnAnyNumberOfThreads) {
  const TestGraph graph = with_weights(tangle(100'000, 400'000, 1), false);
  const ClusterOptions options{.leiden_iterations = 2};
  EXPECT_TRUE(leiden_on_cpu(graph, options, 7).labels == leiden_on_cpu(graph, options, 1).labels);
}

}  // namespace
}  // namespace kernwell::test
