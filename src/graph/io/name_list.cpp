#include "graph/io/name_list.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <atomic>

#include "base/parallel.hpp"
#include "base/text.hpp"

namespace kernwell::graph {

NameList::NameList(std::span<const NameTable::Entry> entries) : ends_(entries.size()) {
  const detail::PrefixSum starts(entries.size(),
                                 [&](std::size_t i) { return entries[i].name.size() + 1; });
  text_ = detail::HostArray<char>(starts.total());
  starts.each([&](std::size_t i, std::size_t start) {
    ends_[i] = start + entries[i].name.copy(&text_[start], entries[i].name.size());
    text_[ends_[i]] = '\n';
  });
}

NameList NameList::of_lines(std::string_view lines) {
  std::vector<NameTable::Entry> entries;
  for (std::size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
    end = std::min(lines.find('\n', start), lines.size());
    if (end != start) entries.push_back({lines.substr(start, end - start), 0});
  }
  return NameList(entries);
}

std::size_t NameList::index_of(std::string_view name) const {
  std::size_t index = 0;
  while (index < size() && (*this)[index] != name) ++index;
  return index;
}

std::optional<std::string> warning_of_case(const NameList& names) {
  std::atomic<bool> has_capitals = false;
  detail::parallel_ranges(
      names.lines().size(), 16 * detail::light_grain, [&](std::size_t first, std::size_t last) {
        const std::string_view text = names.lines().substr(first, last - first);
        if (std::ranges::count_if(text, [](char c) { return c >= 'A' && c <= 'Z'; }) != 0)
          has_capitals = true;
      });
  if (!has_capitals) return std::nullopt;

  // Twins come together when the names are sorted by a hash of their lower case.
  constexpr int index_bits = 31;
  const auto index_in = [](std::uint64_t key) {
    return key & ((std::uint64_t{1} << index_bits) - 1);
  };
  const auto folded = [&](std::uint64_t key) { return detail::lower_case(names[index_in(key)]); };
  detail::HostArray<std::uint64_t> keys(names.size());
  detail::parallel_each(keys.size(), detail::light_grain, [&](std::size_t i) {
    keys[i] = std::hash<std::string>{}(folded(i)) << index_bits | i;
  });
  tbb::parallel_sort(keys);
  std::pair<std::size_t, std::size_t> earliest{names.size(), 0};
  for (std::size_t later = 1; later < keys.size(); ++later) {
    for (std::size_t other = later;
         other-- > 0 && (keys[other] ^ keys[later]) >> index_bits == 0;) {
      if (folded(keys[other]) != folded(keys[later])) continue;
      earliest = std::min(earliest, {index_in(keys[later]), index_in(keys[other])});
      break;
    }
  }
  if (earliest.first == names.size()) return std::nullopt;
  return fmt::format("kept names apart that differ only in letter case, such as {} and {}",
                     detail::in_quotes(names[earliest.second]),
                     detail::in_quotes(names[earliest.first]));
}

}  // namespace kernwell::graph
