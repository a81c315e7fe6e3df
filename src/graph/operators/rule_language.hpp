// What a rule may call on the CPU. kernels/rule_language.cl has the same for devices.
#pragma once

#include <atomic>

#include "base/kernel_language.hpp"

#define NO_ARRAY nullptr

namespace kernwell::graph {

using Offset = std::uint64_t;  // 32 bits on a device.

#include "graph/operators/kernels/operator_types.h"

inline ulong mul_hi(ulong a, ulong b) {
  __extension__ using Product = unsigned __int128;
  return static_cast<ulong>(Product{a} * b >> 64);
}
inline uint leading_zeros(ulong bits) { return static_cast<uint>(std::countl_zero(bits)); }

// NOLINTBEGIN(readability-non-const-parameter): the check does not see through std::atomic_ref.
inline uint load_relaxed(uint* word) {
  return std::atomic_ref(*word).load(std::memory_order_relaxed);
}
inline uint load_cached(uint* word) { return load_relaxed(word); }
inline ulong load_relaxed_ulong(ulong* word) {
  return std::atomic_ref(*word).load(std::memory_order_relaxed);
}
inline void store_relaxed(uint* word, uint value) {
  std::atomic_ref(*word).store(value, std::memory_order_relaxed);
}

inline uint atomic_add(uint* sum, uint value) {
  return std::atomic_ref(*sum).fetch_add(value, std::memory_order_relaxed);
}
inline void add_to_count(ulong* count, ulong value) {
  std::atomic_ref(*count).fetch_add(value, std::memory_order_relaxed);
}

inline uint atomic_cmpxchg(uint* word, uint expected, uint value) {
  std::atomic_ref(*word).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
}
inline ulong atom_cmpxchg(ulong* word, ulong expected, ulong value) {
  std::atomic_ref(*word).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
}
// NOLINTEND(readability-non-const-parameter)

inline uint atomic_min(uint* least, uint value) {
  uint seen = load_relaxed(least);
  while (seen > value && !std::atomic_ref(*least).compare_exchange_weak(seen, value)) {
  }
  return seen;
}

inline uint atomic_max(uint* most, uint value) {
  uint seen = load_relaxed(most);
  while (seen < value && !std::atomic_ref(*most).compare_exchange_weak(seen, value)) {
  }
  return seen;
}

}  // namespace kernwell::graph
