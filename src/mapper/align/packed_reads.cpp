#include "mapper/backend.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

// Reverses the bits of the three planes in one vector.
Bases other_strand(Bases bases) {
  using Words [[gnu::vector_size(16)]] = uint;
  Words bits{~(bases.low | bases.unknown), ~(bases.high | bases.unknown), bases.unknown};
  bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  bits = (bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F);
  return {__builtin_bswap32(bits[0]), __builtin_bswap32(bits[1]), __builtin_bswap32(bits[2])};
}

// A polynomial in 131, taken four letters at a time so that the products overlap.
ulong hash_of(std::string_view name) {
  constexpr ulong x = 131;
  const auto at = [&](std::size_t i) { return ulong{static_cast<uchar>(name[i])}; };
  ulong hash = 0;
  std::size_t i = 0;
  for (; i + 4 <= name.size(); i += 4)
    hash = x * x * x * x * hash + (x * x * (x * at(i) + at(i + 1)) + (x * at(i + 2) + at(i + 3)));
  for (; i < name.size(); ++i) hash = x * hash + at(i);
  return hash;
}

}  // namespace

void PackedReads::add(std::string_view name, std::string_view letters, bool is_second_mate) {
  detail::run_with(detail::best_instruction_set(),
                   [&](auto) { pack(name, letters, is_second_mate); });
}

void PackedReads::pack(std::string_view name, std::string_view letters, bool is_second_mate) {
  constexpr Bases unknown{0, 0, ~0U};
  const auto length = static_cast<uint>(letters.size());
  const std::size_t first = words.size();
  const auto pad_to = [&](std::size_t end) {
    while (words.size() < end) words.push_back(unknown);
  };

  ulong hash = hash_of(name);
  for (uint base = 0; base < length; base += 32) {
    const Bases bases = packed_bases(letters.substr(base, 32));
    words.push_back(bases);
    hash = hash64(hash ^ first_bases(bases, 32));
  }
  pad_to(first + strand_words(length));
  for (uint base = 0; base < length; base += 32) {
    const uint rest = length - base;
    words.push_back(other_strand(rest >= 32 ? bases_at(&words[first], rest - 32)
                                            : bases_across(unknown, words[first], rest)));
  }
  pad_to(first + 2UL * strand_words(length));
  reads.push_back(
      {static_cast<uint>(first), length, is_second_mate ? 1U : 0U, static_cast<uint>(hash)});
}

uint PackedReads::longest_of(std::span<const Task> tasks) const {
  uint longest = 0;
  for (const Task& task : tasks) longest = max(longest, reads[task.read].length);
  return longest;
}

}  // namespace kernwell::mapper
