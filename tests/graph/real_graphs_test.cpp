#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <kernwell/error.hpp>
#include <kernwell/graph_file.hpp>
#include <kernwell/louvain.hpp>
#include <sstream>

namespace kernwell::test {
namespace {

constexpr std::string_view folder = "../shared/data/graphs/";

struct Listed {
  std::string file;
  std::string vertices;
  std::string edges;
  std::string igraph_modularity;
};

std::vector<Listed> read_index() {
  std::ifstream index(std::string(folder) + "INDEX.tsv");
  std::vector<Listed> all;
  std::string line;
  for (getline(index, line); getline(index, line);) {
    std::istringstream row(line);
    auto& [file, vertices, edges, modularity] = all.emplace_back();
    for (std::string* field : {&file, &vertices, &edges, &modularity}) getline(row, *field, '\t');
  }
  return all;
}

TEST(RealGraphs, HaveTheirListedSizesAndBeatIgraphsLouvain) {
  const std::vector<Listed> index = read_index();
  if (index.empty()) GTEST_SKIP() << folder << " is absent";
  double lead = 0;
  for (const Listed& listed : index) {
    SCOPED_TRACE(listed.file);
    const std::string path = std::string(folder) + listed.file;
    if (path.ends_with(".graph") || listed.edges.empty()) {  // METIS, or a dense array.
      EXPECT_THAT([&] { return GraphFile(path); },
                  testing::ThrowsMessage<FileError>(testing::ContainsRegex("METIS|dense")));
      continue;
    }
    const GraphFile file(path, {.unweighted = true, .remove_self_loops = true});
    EXPECT_EQ(std::to_string(file.csr().vertex_count()), listed.vertices);
    EXPECT_EQ(std::to_string(file.summary().edges), listed.edges);
    if (listed.igraph_modularity.empty()) continue;
    const double difference = louvain(file.csr()).modularity - std::stod(listed.igraph_modularity);
    EXPECT_GT(difference, -0.005);
    lead += difference;
  }
  EXPECT_GT(lead, 0);
}

}  // namespace
}  // namespace kernwell::test
