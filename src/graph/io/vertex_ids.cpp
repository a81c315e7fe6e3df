#include "graph/io/vertex_ids.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/parallel.hpp"
#include "base/text.hpp"

namespace kernwell::graph {
namespace {

using detail::HostArray;
using std::uint32_t;

template <class Body>
void each_block(std::vector<EdgeBlock>& blocks, const Body& body) {
  detail::parallel_each(blocks.size(), 1, [&](std::size_t i) { body(blocks[i]); });
}

void translate(std::vector<EdgeBlock>& blocks, const HostArray<uint32_t>& indices) {
  each_block(blocks, [&](EdgeBlock& block) {
    for (uint32_t& end : block.ends()) end = indices[end];
  });
}

std::size_t end_limit(std::vector<EdgeBlock>& blocks) {
  std::vector<uint32_t> largest(blocks.size() + 1);
  detail::parallel_each(blocks.size(), 1, [&](std::size_t i) {
    if (blocks[i].count != 0) largest[i] = std::ranges::max(blocks[i].ends());
  });
  return std::size_t{std::ranges::max(largest)} + 1;
}

// Indexes small numeric ids with few gaps through a direct table, without sorting.
VertexIds index_dense_numbers(std::vector<EdgeBlock>& blocks, std::size_t limit,
                              const mpi::Communicator& ranks) {
  HostArray<uint32_t> indices(limit);
  each_block(blocks, [&](EdgeBlock& block) {
    for (const uint32_t end : block.ends()) {
      const std::atomic_ref seen(indices[end]);
      if (seen.load(std::memory_order_relaxed) == 0) seen.store(1, std::memory_order_relaxed);
    }
  });
  ranks.allreduce(std::span(indices), mpi::larger);
  const detail::PrefixSum places(limit, [&](std::size_t id) { return indices[id]; });
  VertexIds ids{static_cast<uint32_t>(places.total()), HostArray<uint32_t>(places.total()), {}};
  places.each([&](std::size_t id, std::size_t place) {
    if (indices[id] != 0) ids.numbers[place] = static_cast<uint32_t>(id);
    indices[id] = static_cast<uint32_t>(place);
  });
  translate(blocks, indices);
  return ids;
}

// Orders numbers of any length: by the nearest double, then by their digits if that is inexact.
std::pair<double, std::string_view> numeric_key(std::string_view id) {
  const double value = parse_number(id).value_or(0);
  if (value < 0x1p53) return {value, ""};
  return {value, id.substr(id.find_first_not_of("+0"))};
}

// Sorts by key_of(name), and by `is_less` only among equal keys, which seldom needs the names.
template <class KeyOf, class IsLess>
void sort_by_key(std::span<NameTable::Entry> entries, const KeyOf& key_of, const IsLess& is_less) {
  struct Keyed {
    std::uint64_t key;
    std::size_t index;
  };
  HostArray<Keyed> keyed(entries.size());
  HostArray<NameTable::Entry> unsorted(entries.size());
  detail::parallel_each(entries.size(), detail::light_grain, [&](std::size_t i) {
    unsorted[i] = entries[i];
    keyed[i] = {key_of(entries[i].name), i};
  });
  tbb::parallel_sort(keyed, [&](const Keyed& a, const Keyed& b) {
    return a.key != b.key ? a.key < b.key : is_less(unsorted[a.index].name, unsorted[b.index].name);
  });
  detail::parallel_each(entries.size(), detail::light_grain,
                        [&](std::size_t i) { entries[i] = unsorted[keyed[i].index]; });
}

void sort_as_text(std::span<NameTable::Entry> entries) {
  // Ids often share a prefix, as in ENSG00000139618, so the key is the eight bytes after that.
  std::string_view shared = entries.empty() ? "" : entries.front().name;
  for (const NameTable::Entry& entry : entries) {
    while (!entry.name.starts_with(shared)) shared.remove_suffix(1);
  }
  const auto key_of = [skipped = shared.size()](std::string_view name) {
    std::uint64_t key = 0;
    for (std::size_t i = skipped; i < skipped + sizeof key; ++i)
      key = key << 8 | (i < name.size() ? static_cast<unsigned char>(name[i]) : 0U);
    return key;
  };
  sort_by_key(entries, key_of, std::less());
}

void sort_as_numbers(std::span<NameTable::Entry> entries) {
  // No id is negative, so the bits of a double sort as it does. The absolute value is for -0.
  sort_by_key(
      entries,
      [](std::string_view id) {
        return std::bit_cast<std::uint64_t>(std::abs(numeric_key(id).first));
      },
      [](std::string_view a, std::string_view b) { return numeric_key(a) < numeric_key(b); });
  std::atomic<bool> has_twins = false;
  const auto key = [](const NameTable::Entry& entry) { return numeric_key(entry.name); };
  detail::parallel_ranges(
      entries.size(), detail::light_grain, [&](std::size_t first, std::size_t last) {
        const auto part = entries.subspan(first, std::min(last + 1, entries.size()) - first);
        if (std::ranges::adjacent_find(part, {}, key) != part.end()) has_twins = true;
      });
  const auto twin = has_twins ? std::ranges::adjacent_find(entries, {}, key) : entries.end();
  if (twin == entries.end()) return;
  const auto [first, second] = std::minmax(twin->name, std::next(twin)->name);
  throw Error(
      fmt::format("the ids {} and {} could be one vertex or two; spell each number one way, "
                  "or put a letter before every id",
                  in_quotes(first), in_quotes(second)));
}

// Gives every rank all names, so that all number them alike. No name holds a NUL.
void learn_all_names(NameTable& names, const mpi::Communicator& ranks) {
  if (ranks.is_alone()) return;
  std::string own;
  for (const NameTable::Entry& entry : names.entries()) own.append(entry.name).push_back('\0');
  NameTable::Batch batch(names);
  uint32_t unused = 0;
  for (unsigned step = 1; step < ranks.size(); ++step) {
    const HostArray<char> theirs = ranks.sendrecv<char>(step, own);
    for (const char* name = theirs.begin(); name != theirs.end(); name += std::strlen(name) + 1)
      batch.add(name, unused);
  }
  batch.flush();
}

VertexIds index_names(FileRows& rows, NameTable& names, const mpi::Communicator& ranks) {
  each_block(rows.blocks, [&](EdgeBlock& block) {
    NameTable::Batch batch(names);
    issue_tickets(block, batch);
    batch.flush();
  });
  learn_all_names(names, ranks);
  HostArray<NameTable::Entry> entries = names.entries();
  if (entries.size() > max_vertices) {
    throw Error(
        fmt::format("there are {} vertices; the limit is {}", entries.size(), max_vertices));
  }
  sort_ids(entries, rows.facts.ids);
  HostArray<uint32_t> indices(end_limit(rows.blocks));
  detail::parallel_each(entries.size(), detail::light_grain, [&](std::size_t i) {
    if (entries[i].ticket < indices.size()) indices[entries[i].ticket] = static_cast<uint32_t>(i);
  });
  translate(rows.blocks, indices);
  return {static_cast<uint32_t>(entries.size()), {}, NameList(entries)};
}

}  // namespace

void sort_ids(std::span<NameTable::Entry> entries, const IdFacts& facts) {
  facts.first[IdFacts::name] ? sort_as_text(entries) : sort_as_numbers(entries);
}

VertexIds index_vertices(FileRows& rows, NameTable& names, const mpi::Communicator& ranks) {
  if (!ranks.any(std::ranges::any_of(rows.blocks, &EdgeBlock::has_tickets))) {
    const std::size_t limit = ranks.max(end_limit(rows.blocks));
    if (limit <= 16 * rows.facts.rows + 1024) return index_dense_numbers(rows.blocks, limit, ranks);
  }
  return index_names(rows, names, ranks);
}

}  // namespace kernwell::graph
