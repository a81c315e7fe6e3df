#include "graph/io/name_table.hpp"

#include <kernwell/error.hpp>

namespace kernwell::graph {

std::uint32_t NameTable::ticket_for(std::string_view name) {
  const auto index = static_cast<std::uint32_t>(std::hash<std::string_view>{}(name) % shard_count);
  Shard& shard = shards_[index];
  const std::lock_guard lock(shard.mutex);
  if (const auto known = shard.tickets.find(name); known != shard.tickets.end())
    return known->second;
  if (shard.names.size() > UINT32_MAX / shard_count) throw Error("there are too many vertices");
  const auto ticket = static_cast<std::uint32_t>(shard.names.size()) * shard_count + index;
  shard.tickets.emplace(shard.names.emplace_back(name), ticket);
  return ticket;
}

std::vector<NameTable::Entry> NameTable::take_entries() {
  std::vector<Entry> entries;
  for (std::uint32_t index = 0; index < shard_count; ++index) {
    Shard& shard = shards_[index];
    shard.tickets.clear();
    for (std::uint32_t ticket = index; !shard.names.empty(); ticket += shard_count) {
      entries.push_back({std::move(shard.names.front()), ticket});
      shard.names.pop_front();
    }
  }
  return entries;
}

}  // namespace kernwell::graph
