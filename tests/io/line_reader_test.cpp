#include <gtest/gtest.h>

#include <kernwell/error.hpp>
#include <random>

#include "io/streams/line_reader.hpp"
#include "support/sandbox.hpp"

namespace kernwell::test {
namespace {

using io::LineReader;

TEST(LineReader, JoinsLinesOfAnyLengthAcrossBlocks) {
  std::mt19937 random(1);
  for (const std::size_t longest :
       {std::size_t{300}, 2 * io::ReadAhead::headroom, LineReader::block_bytes}) {
    std::vector<std::string> lines;
    std::string text;
    while (text.size() < 20 * LineReader::block_bytes)
      text += lines.emplace_back(random() % longest, static_cast<char>('a' + random() % 26)) + '\n';
    text += lines.emplace_back("no line break follows");
    Sandbox sandbox;
    LineReader reader(sandbox.write("text", text));
    for (const std::string& line : lines) ASSERT_TRUE(reader.line() == line) << longest;
    EXPECT_FALSE(reader.line());
    EXPECT_EQ(reader.fraction_read(), 1);
  }
}

TEST(LineReader, TakesBytesUpToAnEndThatIsABlocksEnd) {
  Sandbox sandbox;
  const std::string path = sandbox.write("text", std::string(20 * LineReader::block_bytes, 'a'));
  LineReader reader(path);
  EXPECT_EQ(reader.take(3 * LineReader::block_bytes + 1).size(), 3 * LineReader::block_bytes + 1);
  EXPECT_EQ(reader.take(17 * LineReader::block_bytes).size(), 17 * LineReader::block_bytes - 1);
  EXPECT_EQ(reader.peek(1), "");
  // This one ends while its thread is still reading, or waits for room.
  EXPECT_THROW(LineReader(path).line(), Error);
}

}  // namespace
}  // namespace kernwell::test
