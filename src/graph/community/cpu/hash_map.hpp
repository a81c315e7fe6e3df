#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace kernwell::graph::cpu {

// Sums weights by key, for one row after another, and lists each row's distinct keys and their sums
// in dense arrays. A slot of the hash table holds only a serial number of such an entry. One from
// an earlier row counts as empty, so the table needs no clearing.
template <class Weight>
class LocalHashMap {
 public:
  static constexpr std::size_t max_padding = 16;

  // Drops the entries of all rows.
  void clear() {
    first_serial_ += static_cast<std::uint32_t>(std::exchange(size_, 0));
    if (first_serial_ < 1U << 30) return;
    std::ranges::fill(slots_, 0);
    first_serial_ = 1;
  }

  // Starts a row of at most this many distinct keys, with its entries from size() on.
  void begin_row(std::size_t max_keys) {
    // A sparse table keeps collisions, and so mispredicted branches, rare.
    const std::size_t slots = std::bit_ceil(std::max(
        std::clamp<std::size_t>(16 * max_keys, 1024, 8192), max_keys * (max_keys < 65536 ? 4 : 2)));
    bits_ = std::min(std::countr_zero(slots), 32);
    if (slots_.size() < slots) slots_.resize(slots);
    row_start_ = size_;
    if (keys_.size() > size_ + max_keys + max_padding) return;
    keys_.resize(size_ + max_keys + 4096);
    sums_.resize(keys_.size());
  }

  // Adds weights[i], or 1 if they are null, under keys[i].
  void add(const std::uint32_t* keys, const Weight* weights, std::size_t count) {
    if (weights == nullptr) return add_each(keys, count, [](std::size_t) { return Weight{1}; });
    add_each(keys, count, [weights](std::size_t i) { return weights[i]; });
  }

  // Ends the row with sums of 0, up to a multiple of max_padding.
  void pad_row() {
    std::fill_n(sums_.data() + size_, max_padding, 0);
    size_ += -size_ % max_padding;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::uint32_t* keys() const { return keys_.data(); }
  [[nodiscard]] Weight* sums() { return sums_.data(); }

 private:
  template <class WeightOf>
  void add_each(const std::uint32_t* added, std::size_t count, const WeightOf& weight_of) {
    // Local copies, or the compiler would reload the members after every store.
    std::uint32_t* const slots = slots_.data();
    std::uint32_t* const keys = keys_.data() + row_start_;
    Weight* const sums = sums_.data() + row_start_;
    const auto first_serial = static_cast<std::uint32_t>(first_serial_ + row_start_);
    const int shift = 32 - bits_;
    const std::uint32_t mask = ~0U >> shift;
    auto next = static_cast<std::uint32_t>(size_ - row_start_);
    for (std::size_t i = 0; i < count; ++i) {
      // The key is first put where a new entry would go, so that one test ends the search either
      // way.
      const std::uint32_t key = keys[next] = added[i];
      sums[next] = 0;
      std::uint32_t slot = key * 0x9E3779B1U >> shift;
      std::uint32_t place = std::min(slots[slot] - first_serial, next);
      while (keys[place] != key) {
        slot = (slot + 1) & mask;
        place = std::min(slots[slot] - first_serial, next);
      }
      slots[slot] = first_serial + place;
      sums[place] += weight_of(i);
      next += place == next ? 1 : 0;
    }
    size_ = row_start_ + next;
  }

  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> keys_;
  std::vector<Weight> sums_;
  std::uint32_t first_serial_ = 1;  // That of entry 0.
  std::size_t row_start_ = 0;
  std::size_t size_ = 0;
  int bits_ = 0;
};

}  // namespace kernwell::graph::cpu
