#include "graph/io/name_table.hpp"

#include <bit>
#include <cstring>
#include <kernwell/error.hpp>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace kernwell::graph {
namespace {

std::size_t record_words(std::string_view name) {
  return 2 + detail::divide_up(name.size(), sizeof(std::uint32_t));
}

}  // namespace

void NameTable::Batch::add(std::string_view name, std::uint32_t& ticket) {
  // Small enough to stay in the core's own cache.
  constexpr std::size_t max_requests = 8192;
  constexpr std::size_t max_bytes = std::size_t{1} << 20;
  const std::uint64_t hash = std::hash<std::string_view>{}(name);
  requests_.push_back(
      {static_cast<std::uint32_t>(hash >> 32), static_cast<std::uint32_t>(hash % shard_count),
       static_cast<std::uint32_t>(text_.size()), static_cast<std::uint32_t>(name.size()), &ticket});
  text_ += name;
  if (requests_.size() == max_requests || text_.size() > max_bytes) flush();
}

void NameTable::Batch::flush() {
  if (requests_.empty()) return;
  std::array<std::uint32_t, shard_count + 1> starts{};
  for (const Request& request : requests_) ++starts[request.shard];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  by_shard_.resize(requests_.size());
  for (const Request& request : requests_) by_shard_[--starts[request.shard]] = request;

  const auto serve = [&](std::uint32_t shard) {
    table_.shards_[shard].serve(
        std::span(by_shard_).subspan(starts[shard], starts[shard + 1] - starts[shard]), text_);
  };
  // Threads start at different shards, and wait for a busy one only when they have no other.
  std::vector<std::uint32_t> busy;
  for (std::uint32_t i = 0; i < shard_count; ++i) {
    const std::uint32_t shard = (requests_.back().shard + i) % shard_count;
    if (const std::unique_lock lock(table_.shards_[shard].mutex, std::try_to_lock); lock) {
      serve(shard);
    } else {
      busy.push_back(shard);
    }
  }
  for (const std::uint32_t shard : busy) {
    const std::lock_guard lock(table_.shards_[shard].mutex);
    serve(shard);
  }
  requests_.clear();
  text_.clear();
}

void NameTable::Shard::serve(std::span<const Request> requests, std::string_view text) {
  make_room(count + requests.size());
  const std::size_t mask = slots.size() - 1;
  const auto probe = [&](std::size_t place, std::uint32_t hash) {
    while (slots[place & mask].record != 0 && slots[place & mask].hash != hash) ++place;
    return place & mask;
  };
  for (const Request& request : requests) __builtin_prefetch(&slots[request.hash & mask]);
  for (const Request& request : requests)
    __builtin_prefetch(&records[slots[probe(request.hash, request.hash)].record]);
  for (const auto& [hash, shard, start, length, ticket] : requests) {
    const std::string_view name = text.substr(start, length);
    std::size_t place = probe(hash, hash);
    while (slots[place].record != 0 && entry_at(slots[place].record).name != name)
      place = probe(place + 1, hash);
    if (slots[place].record == 0) slots[place] = {hash, append(name, shard)};
    *ticket = records[slots[place].record];
  }
}

void NameTable::Shard::make_room(std::size_t names) {
  if (2 * names <= slots.size()) return;
  const std::size_t mask = std::bit_ceil(2 * names) - 1;
  for (const Slot slot : std::exchange(slots, std::vector<Slot>(mask + 1))) {
    if (slot.record == 0) continue;
    std::size_t place = slot.hash & mask;
    while (slots[place].record != 0) place = (place + 1) & mask;
    slots[place] = slot;
  }
}

std::uint32_t NameTable::Shard::append(std::string_view name, std::uint32_t shard) {
  const std::size_t record = records.size();
  if (count > UINT32_MAX / shard_count || record > UINT32_MAX)
    throw Error("there are too many vertices");
  records.resize(record + record_words(name));
  records[record] = count++ * shard_count + shard;
  records[record + 1] = static_cast<std::uint32_t>(name.size());
  name.copy(reinterpret_cast<char*>(records.data() + record + 2), name.size());
  return static_cast<std::uint32_t>(record);
}

NameTable::Entry NameTable::Shard::entry_at(std::size_t record) const {
  return {{reinterpret_cast<const char*>(records.data() + record + 2), records[record + 1]},
          records[record]};
}

detail::HostArray<NameTable::Entry> NameTable::entries() const {
  std::array<std::size_t, shard_count + 1> starts{};
  for (std::uint32_t shard = 0; shard < shard_count; ++shard)
    starts[shard + 1] = starts[shard] + shards_[shard].count;
  detail::HostArray<Entry> all(starts.back());
  detail::parallel_each(
      shard_count, all.size() > detail::light_grain ? 1 : shard_count, [&](std::size_t shard) {
        for (std::size_t i = starts[shard], record = 1; i < starts[shard + 1]; ++i) {
          all[i] = shards_[shard].entry_at(record);
          record += record_words(all[i].name);
        }
      });
  return all;
}

}  // namespace kernwell::graph
