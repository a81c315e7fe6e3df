// The helpers that take many letters or keys at once, against plain loops, at every size.
#include <gtest/gtest.h>
#include <zlib.h>

#include <cstdio>
#include <random>

#include "mapper/align/sort_by_key.hpp"
#include "mapper/io/bam_format.hpp"
#include "mapper/io/bgzf.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

// Calls check(letters) for each size, without another letter than A, C, G or T, and with one at
// each place.
template <class Check>
void each_sequence(std::size_t longest, const Check& check) {
  std::mt19937 random(1);
  for (std::size_t size = 0; size <= longest; ++size) {
    for (std::size_t odd = 0; odd <= size; ++odd) {
      std::string letters(size, 'A');
      for (char& letter : letters) letter = "ACGT"[random() % 4];
      if (odd < size) letters[odd] = "NRYKMB"[random() % 6];
      SCOPED_TRACE(letters);
      check(letters, odd);
    }
  }
}

TEST(Letters, AreTurnedAndEncodedAsOneByOne) {
  each_sequence(50, [](const std::string& letters, std::size_t odd) {
    EXPECT_EQ(are_all_acgt(letters), odd == letters.size());
    std::string copy(letters.size(), '?');
    copy_reversed(letters, copy.data());
    EXPECT_EQ(copy, std::string(letters.rbegin(), letters.rend()));
    copy_reverse_complement(letters, copy.data());
    reverse_complement(copy);
    EXPECT_EQ(copy, letters);
    copy_phred_values(letters, copy.data());
    for (std::size_t i = 0; i < letters.size(); ++i) EXPECT_EQ(copy[i] + 33, letters[i]);
    std::string codes((letters.size() + 1) / 2, '?');
    copy_bam_codes(letters, codes.data());
    for (std::size_t i = 0; i < 2 * codes.size(); ++i)
      EXPECT_EQ(bam_letters[codes[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15], (letters + '=')[i]);
  });
}

TEST(Letters, AreComparedUpToTheFirstThatDiffersOrIsUnknown) {
  each_sequence(50, [](const std::string& letters, std::size_t odd) {
    EXPECT_EQ(same_bases(letters, letters), odd);
    std::string own = letters + "AC";
    std::string other = own;
    own[odd] = 'G';
    other[odd] = 'T';
    EXPECT_EQ(same_bases(own, other), odd);
    EXPECT_EQ(same_bases(own, own.substr(0, odd)), odd);
  });
}

TEST(Letters, ArePackedWithUnknownBasesBehindThem) {
  each_sequence(32, [](const std::string& letters, std::size_t /*odd*/) {
    const Bases bases = packed_bases(letters);
    for (uint i = 0; i < 32; ++i)
      EXPECT_EQ(code_in(bases, i),
                i < letters.size() ? static_cast<uint>(base_code(letters[i])) : unknown_code);
  });
}

TEST(SortByKey, IsAStableSortAtEverySize) {
  struct Item {
    ulong key;
    std::size_t place;
    bool operator==(const Item&) const = default;
  };
  std::mt19937_64 random(1);
  for (std::size_t size = 0; size < 300; ++size) {
    std::vector<Item> items(size);
    for (std::size_t i = 0; i < size; ++i)
      items[i] = {(i % 2 == 0 ? random() : ~(random() % 4)) % (ulong{1} << sort_key_bits), i};
    std::vector<Item> expected = items;
    std::ranges::stable_sort(expected, {}, &Item::key);
    sort_by_key(items, [](const Item& item) { return item.key; });
    EXPECT_TRUE(items == expected) << size;
  }
}

template <class T>
std::string text_of_tag(std::string tag, T value) {
  append_value(tag, value);
  ByteBuffer text;
  append_tag_as_text(text, tag);
  return std::string(text.view());
}

TEST(TagText, HasTheNumbersThatPrintfGives) {
  for (int step = -20; step < 30'000; ++step) {
    for (const double unit : {1e-4, 3e-5, 0.0137, 1.0 / 3}) {
      const auto value = static_cast<float>(step * unit);
      std::array<char, 32> expected{};
      std::snprintf(expected.data(), expected.size(), "XI:f:%g", double{value});
      ASSERT_EQ(text_of_tag("XIf", value), expected.data());
    }
  }
  EXPECT_EQ(text_of_tag("ABc", std::int8_t{-128}), "AB:i:-128");
  EXPECT_EQ(text_of_tag("ABS", ushort{65535}), "AB:i:65535");
  EXPECT_EQ(text_of_tag("ABi", INT32_MIN), "AB:i:-2147483648");
  EXPECT_EQ(text_of_tag("ABI", UINT32_MAX), "AB:i:4294967295");
}

TEST(Bgzf, HoldsBlocksThatAreUnlikeTheFirst) {
  std::mt19937 random(1);
  for (const std::size_t noise : {0U, 1U, 200'000U}) {
    std::string bytes(bgzf_block_bytes, 'A');
    for (std::size_t i = 0; i < noise; ++i) bytes += static_cast<char>(random());
    std::string packed = compress_bgzf(bytes, Compression::fastest);
    std::string unpacked(bytes.size() + 1, '\0');
    z_stream stream{};
    ASSERT_EQ(inflateInit2(&stream, 31), Z_OK);
    stream.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    stream.next_out = reinterpret_cast<Bytef*>(unpacked.data());
    stream.avail_out = static_cast<uInt>(unpacked.size());
    while (stream.avail_in != 0 && inflate(&stream, Z_FINISH) == Z_STREAM_END)
      inflateReset(&stream);
    inflateEnd(&stream);
    unpacked.resize(unpacked.size() - stream.avail_out);
    EXPECT_TRUE(unpacked == bytes) << noise;
  }
}

}  // namespace
}  // namespace kernwell::mapper
