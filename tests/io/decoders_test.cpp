// The gzip decoder against zlib's encoder, with the input cut at every place.
#include <gtest/gtest.h>
#include <zlib.h>

#include <optional>
#include <string>

#include "io/streams/decoders.hpp"

namespace kernwell::test {
namespace {

// The bits of `fields` choose among RFC 1952's optional ones: extra, name, comment and checksum.
std::string gzip_member(std::string text, unsigned fields, int level) {
  std::string words = "some words";
  auto* const bytes = reinterpret_cast<Bytef*>(words.data());
  gz_header header{};
  header.extra = (fields & 1) != 0 ? bytes : nullptr;
  header.extra_len = 6;
  header.name = (fields & 2) != 0 ? bytes : nullptr;
  header.comment = (fields & 4) != 0 ? bytes : nullptr;
  header.hcrc = (fields & 8) != 0 ? 1 : 0;
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY);
  deflateSetHeader(&stream, &header);
  std::string packed(text.size() + 200, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// Feeds `first` bytes and then `step` at a time, with room for `room` bytes. Unset if it is
// refused.
std::optional<std::string> inflated(const std::string& packed, std::size_t first, std::size_t step,
                                    std::size_t room) try {
  const auto decoder = std::make_unique<io::Decoder<io::Gzip>>();
  std::string text;
  std::string buffer(room, '\0');
  const char* from = packed.data();
  std::size_t given = first;
  for (bool goes_on = true; goes_on;) {
    const bool is_drained = from == packed.data() + given;
    const bool at_end = is_drained && given == packed.size();
    if (is_drained) given = std::min(given + step, packed.size());
    char* to = buffer.data();
    goes_on = decoder->filter(from, packed.data() + given, to, to + room, at_end);
    text.append(buffer.data(), to);
  }
  return text;
} catch (const std::ios::failure&) {
  return std::nullopt;
}

std::string some_rows() {
  std::string text;
  for (int i = 0; i < 60; ++i) text += std::to_string(i * i * 7919 % 1000) + " 1\n";
  return text;
}

TEST(GzipDecoder, ReadsMembersWhereverItsBuffersEnd) {
  const std::string text = some_rows();
  for (unsigned fields = 0; fields < 16; ++fields) {
    const std::string packed =
        gzip_member(text, fields, 6) + gzip_member("", fields, 6) + gzip_member("end\n", fields, 0);
    for (std::size_t cut = 1; cut < packed.size(); ++cut)
      ASSERT_EQ(inflated(packed, cut, packed.size(), 4096), text + "end\n")
          << fields << " at " << cut;
    for (std::size_t step = 1; step < 20; ++step) {
      for (const std::size_t room : {std::size_t{1}, text.size(), std::size_t{4096}})
        ASSERT_EQ(inflated(packed, step, step, room), text + "end\n") << fields << " by " << step;
    }
  }
}

TEST(GzipDecoder, RefusesEveryCutAndAWrongTrailer) {
  const std::string member = gzip_member(some_rows(), 15, 6);
  for (std::size_t length = 1; length < member.size(); ++length)
    EXPECT_FALSE(inflated(member + member.substr(0, length), 7, 7, 4096)) << length;
  for (std::size_t place = member.size() - 8; place < member.size(); ++place) {
    std::string damaged = member;
    damaged[place] ^= 1;
    EXPECT_FALSE(inflated(damaged + member, 7, 7, 4096)) << place;
  }
}

}  // namespace
}  // namespace kernwell::test
