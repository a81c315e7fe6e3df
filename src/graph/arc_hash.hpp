#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace kernwell::graph {

inline std::uint64_t mix_64(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return bits ^ bits >> 32;
}

// Cancelled by the hash of the reverse arc, so the arcs of a symmetric graph sum to zero.
inline std::uint64_t arc_hash(std::uint64_t from, std::uint64_t to, double weight) {
  const std::uint64_t salt = mix_64(std::bit_cast<std::uint64_t>(std::abs(weight)));
  const std::uint64_t hash = mix_64((std::min(from, to) << 32 | std::max(from, to)) + salt);
  return (hash & -static_cast<std::uint64_t>(to > from)) -
         (hash & -static_cast<std::uint64_t>(to < from));
}

}  // namespace kernwell::graph
