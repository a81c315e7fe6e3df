#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <kernwell/communities.hpp>
#include <kernwell/error.hpp>
#include <kernwell/graph_file.hpp>

#include "support/command.hpp"

namespace kernwell::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_refusal(const std::string& text, int line, const char* cause,
                    const std::string& name = "bad.txt") {
  Sandbox sandbox;
  const std::string path = sandbox.write(name, text);
  EXPECT_THAT([&] { return GraphFile(path); },
              ThrowsMessage<FileError>(
                  AllOf(HasSubstr(fmt::format("{}:{}: ", name, line)), HasSubstr(cause))))
      << text.substr(0, 200);
}

TEST(BadFiles, ColumnsThatCouldBeTheEndsAreNotGuessed) {
  expect_refusal("user,friend,start,end\n1,2,3,4\n", 1, "--source and --target");
  expect_refusal("id,protein1,protein2\n1,2,3\n", 1, "'protein1' and 'protein2'");
  expect_refusal("user friend\n1 5 6\n2 6 7\n", 1, "row numbers");
}

TEST(BadFiles, TablesWhoseRowsAreNoEdgesAreNamed) {
  expect_refusal("0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n", 1, "adjacency matrix");
  expect_refusal("0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n", 1, "adjacency matrix");
  expect_refusal(",A,B,C,D\nA,2,1,1,0\nB,1,0,1,0\nC,1,1,0,1\nD,0,0,1,3\n", 1, "adjacency matrix");
  std::string ring;
  for (int row = 0; row < 300; ++row) {
    for (int column = 0; column < 300; ++column) ring += column == (row + 1) % 300 ? "1 " : "0 ";
    ring += '\n';
  }
  expect_refusal(ring, 1, "adjacency matrix");
  expect_refusal("A pp B\nB pp C\n", 1, "--source 1 --target 3", "cell.sif");

  const std::string square = "1 2 1 50\n2 3 1 60\n3 4 2 70\n4 5 1 80\n";
  const GraphFile timed(Sandbox().write("timed.txt", square));
  EXPECT_EQ(timed.csr().offsets.size(), 6);
}

TEST(BadFiles, MatricesAreRefusedAtTheirLine) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  expect_refusal(banner, 1, "ends before");
  expect_refusal(banner + "3 4 1\n1 2 1\n", 2, "square");
  expect_refusal(banner + "1000000000000000 1000000000000000 1\n", 2, "limit");
  expect_refusal(banner + "3 3 1000000000000000\n1 2 1\n", 3, "promises");
  expect_refusal(banner + "3 3 1\n1 2 1\n2 3 1\n", 4, "promises 1");
  expect_refusal(banner + "3 3 2\n1 2 1\n2 3", 4, "expected 3 fields");
  expect_refusal(banner + "3 3 1\n1 4 1\n", 3, "out of range");
  expect_refusal(banner + "3 3 1\n0 1 1\n", 3, "out of range");
  expect_refusal(banner + "3 3 1\n1 2 -1\n", 3, "negative");
  expect_refusal("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n0 1\n", 3, "range");
  const std::string dense = "%%MatrixMarket matrix array real general\n2 2\n";
  expect_refusal(dense + "0\n1\n1\n", 5, "cut off");
  expect_refusal(dense + "0\n1\n1\n0\n7\n", 7, "more entries");
  expect_refusal(dense + "0\n-1\n1\n0\n", 4, "negative");
}

TEST(BadFiles, EdgeListsAreRefusedAtTheirLine) {
  expect_refusal("", 1, "empty");
  expect_refusal("1 2\n2 3\n4\n", 3, "expected 2 fields");
  expect_refusal("1 2\r\n2 3\r\n3 4 5\r\n", 3, "found 3");
  expect_refusal("1 2\n2 -3\n", 2, "out of range");
  expect_refusal("1 2 1\n2 3 NaN\n", 2, "not a number");
  expect_refusal("1 2 1\n2 3 inf\n", 2, "infinite");
  expect_refusal("1\t2\t1,234\n", 1, "decimals or thousands");
  expect_refusal("1 2 1700000000\n2 3 1600000000\n", 1, "--unweighted");
  expect_refusal("a,b\nb,c\n\"c,d\n", 3, "quote");
  expect_refusal("#cats #dogs\n#dogs #pets\n", 1, "comment or an edge");
  expect_refusal("source,target\n#cats,Ann\nAnn,Bob\n", 2, "comment or an edge");
  expect_refusal("Ann,Bob\nBob,Cy\n#cats,Ann\n", 3, "comment or an edge");
  expect_refusal("target,weight\nBob,1\n", 1, "two columns for its ends");
  expect_refusal("# Nodes: 3 Edges: 3\n1 2\n2 3\n", 3, "cut off");
  expect_refusal(std::string("\xFF\xFE\x31\0 \0\x32\0", 8), 1, "UTF-16");
  expect_refusal(std::string(std::size_t{3} << 20, '1'), 1, "long");
}

TEST(BadFiles, MetisFilesAreRefusedAtTheirLine) {
  const auto refused = [](const std::string& text, int line, const char* cause) {
    expect_refusal(text, line, cause, "bad.graph");
  };
  refused("3\n2\n1 3\n2\n", 1, "numbers of vertices and edges");
  refused("1000000000000000 1\n2\n1\n", 1, "limit");
  refused("3 2\n2\n1 3\n", 3, "cut off");
  refused("3 2\n2\n1 3\n1\n", 4, "both its ends");
  refused("3 2\n2\n1 4\n2\n", 3, "out of range");
  refused("3 2\n1\n0 2\n1\n", 3, "out of range");
  refused("3 2\n2\n\n1 3\n2\n", 5, "an empty line counts");
  refused("2 1 1\n2 5\n1\n", 3, "no weight");
  refused("2 1 1\n2 5\n1 6\n", 3, "one weight");
  refused("1 2\n2 3\n3 4\n", 2, "--format edges");
}

TEST(BadFiles, AFaultFarIntoAFileHasItsOwnLineNumber) {
  std::string text;
  for (int i = 0; i < 400'000; ++i) text += fmt::format("{} {}\r\n", i, i + 1);
  expect_refusal(text + "7\r\n" + text + "8\r\n", 400'001, "'7'");
}

TEST(BadFiles, OtherFormatsAreRefusedByName) {
  expect_refusal("Creator \"x\"\ngraph\n[\n", 2, "GML");
  expect_refusal("<?xml version=\"1.0\"?><rss/>\n", 1, "XML of the kind 'rss'");
  expect_refusal("*Vertices 3\n1 a\n", 1, "Pajek");
  expect_refusal("% bip unweighted\n1 1\n", 1, "bipartite");
}

TEST(BadFiles, MissingFilesAndFoldersAreNamed) {
  const Sandbox sandbox;
  for (const std::string& path : {sandbox.path("absent"), sandbox.folder().string()}) {
    EXPECT_THAT([&] { return GraphFile(path); }, ThrowsMessage<FileError>(HasSubstr(path)));
  }
}

TEST(BadFiles, CompressedDataIsRefusedWhereverItIsCutOrItsChecksumFails) {
  Sandbox sandbox;
  // With the place of a checksum, counted from the end.
  for (const auto& [packer, checksum] :
       {std::pair("gzip", 6U), {"bzip2", 3U}, {"xz", 26U}, {"zstd", 2U}}) {
    const Outcome packed = run(sandbox, fmt::format("seq 100 | paste - - | {}", packer));
    if (packed.status != 0) GTEST_SKIP() << packer << " is absent";
    constexpr std::size_t longest_magic = 6;
    for (std::size_t length = longest_magic; length < packed.out.size(); ++length) {
      expect_refusal(packed.out.substr(0, length), 1, packer);
    }
    std::string damaged = packed.out;
    damaged[damaged.size() - checksum] ^= 1;
    expect_refusal(damaged, 1, packer);
  }
}

TEST(BadFiles, AnyTextIsRefusedOrGivesASoundGraph) {
  const auto piece =
      rc::gen::element<std::string>("1", "23", "0", "-", ".", "e", "a", " ", " ", "\t", ",", ";",
                                    "\"", "#", "\n", "\n", "\r", "source", "weight");
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (const auto& next : *rc::gen::container<std::vector<std::string>>(piece)) text += next;
    try {
      const GraphFile file(Sandbox().write("any.txt", text));
      RC_ASSERT(louvain(file.csr()).labels.size() == file.csr().vertex_count());
    } catch (const FileError& error) {
      RC_ASSERT(std::string(error.what()).find("any.txt") != std::string::npos);
    }
  }));
}

}  // namespace
}  // namespace kernwell::test
