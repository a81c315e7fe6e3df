#include <gmock/gmock.h>

#include <kernwell/error.hpp>
#include <kernwell/graph_file.hpp>
#include <sstream>

#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::uint32_t> labels_in(std::string_view text, const std::string& column = "",
                                     std::string_view graph = "5 6\n6 10\n") {
  Sandbox sandbox;
  return GraphFile(sandbox.write("graph.txt", graph))
      .read_labels(sandbox.write("labels.tsv", text), column);
}

// Which pairs of the three vertices share a community.
std::string pairs_in(std::string_view text, const std::string& column = "") {
  const auto labels = labels_in(text, column);
  return std::string(labels[0] == labels[1] ? "5-6" : "") + (labels[1] == labels[2] ? "6-10" : "") +
         (labels[0] == labels[2] ? "5-10" : "");
}

TEST(LabelFile, IsReadHoweverItWasSaved) {
  for (const char* text :
       {"vertex\tcommunity\n5\t1\n6\t1\n10\t0\n", "10 70\n5 900\n6 900",
        "5.0,1.0\n6.0,1.0\n1e1,0.0\n",
        "\uFEFFVertex;Community\r\n5;red\r\n\r\n6;red\r\n10;\"dark; red\"\r\n",
        "My clusters\n\nnode,cluster\n5,1\n,\n6,1\n10,2\n", "community,vertex\n3,5\n3,6\n4,10\n",
        "# note\n1\n1\n0\n", "vertex\tlevel_1\tcommunity\n5\t0\t0\n6\t1\t0\n10\t1\t1\n",
        ",vertex,community\n0,5,1\n1,6,1\n2,10,0\n", ",user,cluster\n10,5,1\n6,6,1\n5,10,0\n",
        ",community\n5,1\n6,1\n10,0\n", "community,user\n3,5\n3,6\n4,10\n", "5 0\n6 0.0\n10 1\n",
        "5 70\n6 70.0\n10 1\n", "\"user\" \"cluster\"\n\"10\" 5 1\n\"6\" 6 1\n\"5\" 10 0\n"}) {
    EXPECT_EQ(pairs_in(text), "5-6") << text;
  }
}

TEST(LabelFile, GivesTheChosenColumn) {
  const char* levels = "vertex\tlevel_1\tcommunity\n5\t0\t0\n6\t1\t0\n10\t1\t1\n";
  EXPECT_EQ(pairs_in(levels, "Level_1"), "6-10");
  EXPECT_EQ(pairs_in(levels, "2"), "6-10");
}

TEST(LabelFile, ReadsBackAwkwardNames) {
  const char* graph =
      "source,target\n\"a\tb\",\"say \"\"hi\"\"\"\nvertex,\"#1\"\n\"x, y\",\" z\"\n";
  std::ostringstream written;
  GraphFile(Sandbox().write("graph.csv", graph))
      .write_labels(written, std::vector{0U, 1U, 2U, 1U, 3U, 0U});
  EXPECT_THAT(labels_in(written.str(), "", graph), ElementsAre(0, 1, 2, 1, 3, 0));
}

TEST(LabelFile, IsRefusedUnlessEachVertexHasOneCommunity) {
  for (const auto& fault : {std::pair("5 1\n6 1\n", "such as '10'"),
                            {"5 1\n6 1\n7 1\n", ":3: the graph has no vertex"},
                            {"5 1\n6 1\n10 1\n5 2\n", ":4: vertex '5' is in two"},
                            {"5,1\n6,NA\n10,1\n", ":2: the community"},
                            {"5 1 2\n6 1 2\n10 1 3\n", "--column"},
                            {"1\n1\n0\n0\n", "more rows"},
                            {"vertex\n5\n6\n10\n", "and its community"},
                            {"5,1\n6,#DIV/0!\n10,1\n", ":2: the community"},
                            {"5 1\n6 1\n10\n", ":3: expected 2"},
                            {"", "without a community"}}) {
    EXPECT_THAT([&] { return labels_in(fault.first); },
                ThrowsMessage<FileError>(HasSubstr(fault.second)));
  }
}

}  // namespace
}  // namespace kernwell::test
