#include "mapper/index/index.hpp"

namespace kernwell::mapper {

std::size_t Reference::contig_at(ulong position) const {
  const auto behind =
      std::ranges::upper_bound(contigs.subspan(1), position + contig_gap / 2, {}, &Contig::first);
  return static_cast<std::size_t>(behind - contigs.begin()) - 1;
}

void Reference::copy_letters(ulong first, std::span<char> letters) const {
  uint unknown = 0;
  for (std::size_t done = 0; done < letters.size(); done += 32) {
    const Bases bases = bases_at(words.data(), first + done);
    unknown |= bases.unknown;
    for (uint i = 0; i < 32 && done + i < letters.size(); ++i)
      letters[done + i] = "ACGTN"[code_in(bases, i)];
  }
  if (unknown == 0) return;
  for (auto odd = std::ranges::lower_bound(odd_letters, first << 8);
       odd != odd_letters.end() && *odd >> 8 < first + letters.size(); ++odd)
    letters[(*odd >> 8) - first] = static_cast<char>(*odd & 0xFF);
}

}  // namespace kernwell::mapper
