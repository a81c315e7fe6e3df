#include "mapper/backend.hpp"
#include "mapper/letters.hpp"

namespace kernwell::mapper {
namespace {

Bases other_strand(Bases bases) {
  return {reversed_bits(~(bases.low | bases.unknown)), reversed_bits(~(bases.high | bases.unknown)),
          reversed_bits(bases.unknown)};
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
  constexpr Bases unknown{0, 0, ~0U};
  const auto length = static_cast<uint>(letters.size());
  const std::size_t first = words.size();
  words.resize(first + 2UL * strand_words(length), unknown);
  Bases* const forward = &words[first];
  Bases* const reverse = forward + strand_words(length);

  ulong hash = hash_of(name);
  for (uint base = 0; base < length; base += 32) {
    forward[base / 32] = packed_bases(letters.substr(base, 32));
    hash = hash64(hash ^ first_bases(forward[base / 32], 32));
  }
  for (uint base = 0; base < length; base += 32) {
    const uint rest = length - base;
    reverse[base / 32] = other_strand(rest >= 32 ? bases_at(forward, rest - 32)
                                                 : bases_across(unknown, forward[0], rest));
  }
  reads.push_back(
      {static_cast<uint>(first), length, is_second_mate ? 1U : 0U, static_cast<uint>(hash)});
}

uint PackedReads::longest_of(std::span<const Task> tasks) const {
  uint longest = 0;
  for (const Task& task : tasks) longest = max(longest, reads[task.read].length);
  return longest;
}

}  // namespace kernwell::mapper
