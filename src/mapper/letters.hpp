#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "mapper/letter_blocks.hpp"

// Conversions between IUPAC letters and the codes of bases.
namespace kernwell::mapper {

// A letter's place here is its code in BAM: a bit for each base that it may stand for.
constexpr std::string_view bam_letters = "=ACMGRSVTWYHKDBN";
constexpr uint unknown_code = 4;

class LetterTable {
 public:
  constexpr LetterTable(std::string_view from, std::string_view to, char otherwise) {
    values_.fill(otherwise);
    for (std::size_t i = 0; i < from.size(); ++i) values_.at(static_cast<uchar>(from[i])) = to[i];
  }
  constexpr char operator()(char letter) const { return values_[static_cast<uchar>(letter)]; }

 private:
  std::array<char, 256> values_{};
};

// Gives the upper-case IUPAC letter, or 0 for an invalid one. The tables below take its output.
inline constexpr LetterTable plain_letter("ACGTUMRSVWYHKDBNX.acgtumrsvwyhkdbnx",
                                          "ACGTTMRSVWYHKDBNXNACGTTMRSVWYHKDBNX", 0);
inline constexpr LetterTable complement("ACGTMRSVWYHKDB", "TGCAKYSBWRDMHV", 'N');
inline constexpr LetterTable base_code("ACGT", {"\0\1\2\3", 4}, unknown_code);
inline constexpr LetterTable bam_code(bam_letters, {"\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17", 16},
                                      15);

inline bool are_all_acgt(std::string_view letters) {
  if (letters.size() < block_letters) return letters.find_first_not_of("ACGT") == std::string::npos;
  LetterBlock are_all = ~LetterBlock{};
  each_block(letters.size(), [&](std::size_t i) { are_all &= are_acgt(block_at(&letters[i])); });
  return mask_of(are_all) == low_bits(block_letters);
}

// How many of A, C, G and T two sequences start with alike.
inline uint same_bases(std::string_view a, std::string_view b) {
  const auto size = static_cast<uint>(min(a.size(), b.size()));
  uint same = 0;
  if (size < block_letters) {
    while (same < size && a[same] == b[same] && base_code(a[same]) != unknown_code) ++same;
    return same;
  }
  for (; same < size; same += block_letters) {
    same = min(same, size - block_letters);
    const LetterBlock own = block_at(&a[same]);
    const uint alike = mask_of((own == block_at(&b[same])) & are_acgt(own));
    if (alike != low_bits(block_letters)) return same + static_cast<uint>(std::countr_one(alike));
  }
  return size;
}

// Packs up to 32 letters from plain_letter(), and marks the remaining bases as unknown.
inline Bases packed_bases(std::string_view letters) {
  Bases bases{};
  uint known = 0;
  const auto add = [&](LetterBlock block, std::size_t shift) {
    bases.low |= mask_of((block == 'C') | (block == 'T')) << shift;
    bases.high |= mask_of((block == 'G') | (block == 'T')) << shift;
    known |= mask_of(are_acgt(block)) << shift;
  };
  if (letters.size() >= block_letters) {
    each_block(letters.size(), [&](std::size_t i) { add(block_at(&letters[i]), i); });
  } else {
    std::array<char, block_letters> padded{};
    letters.copy(padded.data(), padded.size());
    add(block_at(padded.data()), 0);
  }
  bases.unknown = ~known;
  return bases;
}

// In the copies below, the output must not overlap the input.
inline void copy_reversed(std::string_view from, char* to) {
  if (from.size() < block_letters) return void(std::ranges::reverse_copy(from, to));
  each_block(from.size(), [&](std::size_t i) {
    const LetterBlock block = reversed(block_at(&from[i]));
    std::memcpy(to + (from.size() - block_letters - i), &block, sizeof block);
  });
}

inline void copy_reverse_complement(std::string_view from, char* to) {
  if (from.size() < block_letters || !are_all_acgt(from))
    return void(std::transform(from.rbegin(), from.rend(), to, std::cref(complement)));
  each_block(from.size(), [&](std::size_t i) {
    LetterBlock block = reversed(block_at(&from[i]));
    block ^= ('A' ^ 'T') ^ (((block == 'C') | (block == 'G')) & ('A' ^ 'T' ^ 'C' ^ 'G'));
    std::memcpy(to + (from.size() - block_letters - i), &block, sizeof block);
  });
}

inline void copy_phred_values(std::string_view qualities, char* to) {
  if (qualities.size() < block_letters)
    return void(
        std::ranges::transform(qualities, to, [](char q) { return static_cast<char>(q - '!'); }));
  each_block(qualities.size(), [&](std::size_t i) {
    const LetterBlock block = block_at(&qualities[i]) - '!';
    std::memcpy(to + i, &block, sizeof block);
  });
}

// Two bases go in a byte, as in BAM.
inline void copy_bam_codes(std::string_view from, char* to) {
  const std::size_t even = from.size() / 2 * 2;
  if (even != from.size()) to[even / 2] = static_cast<char>(bam_code(from.back()) << 4);
  if (even < block_letters || !are_all_acgt(from)) {
    for (std::size_t i = 0; i < even; i += 2)
      to[i / 2] = static_cast<char>(bam_code(from[i]) << 4 | bam_code(from[i + 1]));
    return;
  }
  each_block(even, [&](std::size_t i) {
    using Packed [[gnu::vector_size(8)]] = uchar;
    const LetterBlock block = block_at(&from[i]);
    const auto pairs = std::bit_cast<LetterPairs>(((block == 'A') & 1) | ((block == 'C') & 2) |
                                                  ((block == 'G') & 4) | ((block == 'T') & 8));
    const auto packed = __builtin_convertvector(pairs << 4 | pairs >> 8, Packed);
    std::memcpy(to + i / 2, &packed, sizeof packed);
  });
}

inline void reverse_complement(std::span<char> letters) {
  std::ranges::reverse(letters);
  for (char& letter : letters) letter = complement(letter);
}

}  // namespace kernwell::mapper
