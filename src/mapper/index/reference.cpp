#include <array>
#include <cstring>

#include "mapper/index/index.hpp"

namespace kernwell::mapper {
namespace {

// A byte of 0 or 1 for each of eight bits.
constexpr auto bits_as_bytes = [] {
  std::array<ulong, 256> table{};
  for (std::size_t bits = 1; bits < table.size(); ++bits)
    table[bits] = table[bits / 2] << 8 | bits % 2;
  return table;
}();

// Decodes eight bases, from base `first` on, into the eight bytes of one word.
[[gnu::always_inline]] inline ulong letters_of(Bases bases, uint first) {
  const auto as_bytes = [&](uint bits) { return bits_as_bytes[bits >> first & 0xFF]; };
  const ulong low = as_bytes(bases.low);
  const ulong high = as_bytes(bases.high);
  return 'A' * bits_as_bytes.back() + ('C' - 'A') * low + ('G' - 'A') * high +
         ('T' - 'G' - ('C' - 'A')) * (low & high) + ('N' - 'A') * as_bytes(bases.unknown);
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
    for (uint i = 0; i < 32 && done + i < letters.size(); i += sizeof(ulong)) {
      const ulong eight = letters_of(bases, i);
      const std::span room = letters.subspan(done + i);
      if (room.size() >= sizeof eight) {
        std::memcpy(room.data(), &eight, sizeof eight);
      } else {
        for (uint j = 0; j < room.size(); ++j) room[j] = static_cast<char>(eight >> 8 * j);
      }
    }
  }
  if (unknown == 0) return;
  for (auto odd = std::ranges::lower_bound(odd_letters, first << 8);
       odd != odd_letters.end() && *odd >> 8 < first + letters.size(); ++odd)
    letters[(*odd >> 8) - first] = static_cast<char>(*odd & 0xFF);
}

}  // namespace kernwell::mapper
