#pragma once

#include <kernwell/monitor.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mapper/rules.hpp"

namespace kernwell::mapper {

// Padding of N: at both ends, so that no band or window leaves the array, and between contigs.
constexpr uint reference_margin = 4096;
constexpr uint contig_gap = 128;
static_assert(longest_read + 2 * wide_band < reference_margin);

constexpr ulong longest_contig = 0x7FFFFFFF;  // As in SAM.
constexpr ulong longest_reference = (ulong{1} << POSITION_BITS) - 2UL * reference_margin;

struct Contig {
  ulong first = 0;
  ulong length = 0;

  [[nodiscard]] ulong end() const { return first + length; }
};

// All contigs, in one range of positions.
struct Reference {
  std::vector<std::string> names;
  std::span<const Contig> contigs;
  std::span<const Bases> words;
  // position << 8 | letter, for each letter other than A, C, G, T and N, in ascending order.
  std::span<const ulong> odd_letters;
  std::shared_ptr<const void> owner;
  // For each contig, whether it is an alternative haplotype; empty if none is. No index stores it.
  std::vector<bool> is_alt{};

  [[nodiscard]] ulong positions() const { return contigs.back().end(); }
  // The contig that holds the position, or else the nearest.
  [[nodiscard]] std::size_t contig_at(ulong position) const;
  [[nodiscard]] char letter_at(ulong position) const;
  void copy_letters(ulong first, std::span<char> letters) const;
  // Prefetches about a short read's length of bases.
  void prefetch(ulong first) const {
    __builtin_prefetch(&words[first / 32]);
    __builtin_prefetch(&words[first / 32] + 4);
    __builtin_prefetch(&words[first / 32] + 7);
  }
};

// A reference, and where its seeds lie; kernels/seeds.h has the layout.
struct Index {
  Reference reference;
  SeedShape shape{};
  std::span<const uint> bucket_starts;
  std::span<const ulong> entries;
  std::shared_ptr<const void> owner;
};

constexpr uint shortest_seed = 10;
constexpr uint longest_seed = 22;

struct IndexOptions {
  uint seed_length = 0;  // 0 chooses it by the reference's size.
  bool is_bisulfite = false;
};

// The result does not depend on the thread count. Throws Error for more seeds than an index holds.
Index build_index(Reference reference, const IndexOptions& options, const Monitor& monitor = {});

}  // namespace kernwell::mapper
