#include <array>
#include <cstring>

#include "mapper/index/index.hpp"

namespace kernwell::mapper {
namespace {

// Decodes eight bases, from base `first` on, into the eight bytes of one word.
ulong letters_of(Bases bases, uint first) {
  constexpr ulong ones = 0x0101010101010101;
  const auto as_bytes = [&](uint bits) {
    return (((bits >> first & 0xFF) * ones & 0x8040201008040201) + 0x7F * ones) >> 7 & ones;
  };
  const ulong low = as_bytes(bases.low);
  const ulong high = as_bytes(bases.high);
  return 'A' * ones + ('C' - 'A') * (low & ~high) + ('G' - 'A') * (high & ~low) +
         ('T' - 'A') * (low & high) + ('N' - 'A') * as_bytes(bases.unknown);
}

}  // namespace

std::size_t Reference::contig_at(ulong position) const {
  const auto behind =
      std::ranges::upper_bound(contigs.subspan(1), position + contig_gap / 2, {}, &Contig::first);
  return static_cast<std::size_t>(behind - contigs.begin()) - 1;
}

char Reference::letter_at(ulong position) const {
  const uint code = code_in(words[position / 32], position % 32);
  if (code < 4) return "ACGT"[code];
  const auto odd = std::ranges::lower_bound(odd_letters, position << 8);
  return odd != odd_letters.end() && *odd >> 8 == position ? static_cast<char>(*odd & 0xFF) : 'N';
}

void Reference::copy_letters(ulong first, std::span<char> letters) const {
  uint unknown = 0;
  for (std::size_t done = 0; done < letters.size(); done += 32) {
    const Bases bases = bases_at(words.data(), first + done);
    unknown |= bases.unknown;
    const std::array eights{letters_of(bases, 0), letters_of(bases, 8), letters_of(bases, 16),
                            letters_of(bases, 24)};
    std::memcpy(&letters[done], eights.data(), min(letters.size() - done, sizeof eights));
  }
  if (unknown == 0) return;
  for (auto odd = std::ranges::lower_bound(odd_letters, first << 8);
       odd != odd_letters.end() && *odd >> 8 < first + letters.size(); ++odd)
    letters[(*odd >> 8) - first] = static_cast<char>(*odd & 0xFF);
}

}  // namespace kernwell::mapper
