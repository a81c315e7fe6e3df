// Many named vertices, against a std::map.
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "support/graph_text.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

// `name_of` gives a number a name of its own, and `Order` is how those names sort.
template <class Order, class NameOf>
void expect_edges_among(const NameOf& name_of) {
  std::minstd_rand random(1);  // NOLINT(*-msc32-c,*-msc51-cpp): the test must repeat.
  std::map<std::string, std::set<std::string, Order>, Order> later_neighbours;
  std::string text;
  for (int row = 0; row < 120'000; ++row) {
    const std::string a = name_of(random() % 60'000);
    const std::string b = name_of(random() % 3000);
    text += fmt::format("{},{}\n", a, b);
    later_neighbours[std::min(a, b, Order())].insert(std::max(a, b, Order()));
  }
  std::vector<std::string> edges;
  for (const auto& [a, row] : later_neighbours) {
    for (const std::string& b : row) edges.push_back(fmt::format("{}-{}", a, b));
  }
  Sandbox sandbox;
  EXPECT_TRUE(edges_of(GraphFile(sandbox.write("in", text), {.header = false, .threads = 4})) ==
              fmt::format("{}", fmt::join(edges, " ")));
}

TEST(Names, SortBytewiseWhateverTheyShare) {
  expect_edges_among<std::less<>>([](std::uint64_t n) { return fmt::format("gene{}", n); });
  expect_edges_among<std::less<>>([](std::uint64_t n) {
    return n % 3 == 0 ? std::to_string(n)
                      : fmt::format("{}/a/long/shared/middle/{}", n % 3 == 1 ? "é" : "e", n);
  });
}

TEST(Names, SortAsNumbersThatNoDoubleTellsApart) {
  struct Numerically {
    bool operator()(const std::string& a, const std::string& b) const {
      return std::pair(a.size(), a) < std::pair(b.size(), b);
    }
  };
  expect_edges_among<Numerically>([](std::uint64_t n) {
    return std::to_string(n % 2 == 0 ? n : (std::uint64_t{1} << 62) + n);
  });
}

}  // namespace
}  // namespace kernwell::test
