#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "mapper/rules.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Sixteen letters of a read at once, in the vectors that every CPU has.
namespace kernwell::mapper {

using LetterBlock [[gnu::vector_size(16)]] = signed char;
using LetterPairs [[gnu::vector_size(16)]] = ushort;
constexpr uint block_letters = sizeof(LetterBlock);

inline LetterBlock block_at(const char* letters) {
  LetterBlock block;
  std::memcpy(&block, letters, sizeof block);
  return block;
}

// A bit for each letter of which a comparison holds.
inline uint mask_of(LetterBlock comparison) {
#ifdef __SSE2__
  return static_cast<uint>(_mm_movemask_epi8(std::bit_cast<__m128i>(comparison)));
#else
  // The product gathers one bit of each byte in its top byte.
  const auto gathered = [](ulong bytes) {
    return static_cast<uint>((bytes & 0x0101010101010101) * 0x0102040810204080 >> 56);
  };
  const auto [front, back] = std::bit_cast<std::array<ulong, 2>>(comparison);
  return gathered(front) | gathered(back) << 8;
#endif
}

inline LetterBlock are_acgt(LetterBlock block) {
  return (block == 'A') | (block == 'C') | (block == 'G') | (block == 'T');
}

inline LetterBlock reversed(LetterBlock block) {
  const auto pairs = std::bit_cast<LetterPairs>(block);
  const LetterPairs swapped = pairs << 8 | pairs >> 8;
  const LetterPairs turned = __builtin_shufflevector(swapped, swapped, 3, 2, 1, 0, 7, 6, 5, 4);
  const auto [front, back] = std::bit_cast<std::array<ulong, 2>>(turned);
  using Halves [[gnu::vector_size(16)]] = ulong;
  return std::bit_cast<LetterBlock>(Halves{back, front});
}

// Calls visit(offset) for blocks that cover `size` letters, which must be at least a block. The
// last one overlaps the one before it, since that is faster than a loop over the remainder.
template <class Visit>
[[gnu::always_inline]] inline void each_block(std::size_t size, const Visit& visit) {
  for (std::size_t first = 0; first + block_letters < size; first += block_letters) visit(first);
  visit(size - block_letters);
}

}  // namespace kernwell::mapper
