#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "base/instruction_set.hpp"
#include "mapper/rules.hpp"

namespace kernwell::mapper {

constexpr uint sort_key_bits = 55;

// A stable sort by key_of(item), which has at most sort_key_bits bits. A read has few placements,
// and for those it is fastest to count each one's rank, which takes no branch that depends on keys.
template <class Items, class KeyOf>
void sort_by_key(Items& items, const KeyOf& key_of) {
  constexpr std::size_t most_ranked = std::size_t{1} << (63 - sort_key_bits);
  constexpr std::size_t most_lanes = 8;
  const std::size_t count = items.size();
  if (count < 2) return;
  if (count > most_ranked) {
    std::stable_sort(items.begin(), items.end(),
                     [&](const auto& a, const auto& b) { return key_of(a) < key_of(b); });
    return;
  }
  std::array<std::int64_t, most_ranked + most_lanes> keys;
  for (std::size_t i = 0; i < count; ++i)
    keys[i] = static_cast<std::int64_t>(key_of(items[i]) * most_ranked + i);
  std::fill_n(&keys[count], most_lanes, INT64_MAX);
  std::array<std::int64_t, most_ranked + most_lanes> ranks;
  detail::run_with<64>(detail::best_instruction_set(),
                       [&]<std::size_t Bytes>(detail::VectorBytes<Bytes>) {
                         using Keys [[gnu::vector_size(Bytes)]] = std::int64_t;
                         constexpr std::size_t lanes = Bytes / sizeof(std::int64_t);
                         for (std::size_t i = 0; i < count; i += lanes) {
                           Keys own;
                           std::memcpy(&own, &keys[i], sizeof own);
                           Keys rank{};
#pragma GCC unroll 4
                           for (std::size_t j = 0; j < count; ++j)
                             rank = own > keys[j] ? rank + 1 : rank;
                           std::memcpy(&ranks[i], &rank, sizeof rank);
                         }
                       });
  // Bytes, since an array of items would be initialised.
  using Item = typename Items::value_type;
  std::array<std::array<std::byte, sizeof(Item)>, most_ranked> old;
  std::memcpy(old.data(), items.data(), count * sizeof(Item));
  for (std::size_t i = 0; i < count; ++i)
    items[static_cast<std::size_t>(ranks[i])] = std::bit_cast<Item>(old[i]);
}

}  // namespace kernwell::mapper
