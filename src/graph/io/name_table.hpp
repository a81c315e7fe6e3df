#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/host_array.hpp"

namespace kernwell::graph {

// Interns names from any number of threads, giving each a ticket: a temporary id. Tickets depend on
// timing, so they are replaced by vertex indices once the names are sorted. Names come in batches,
// so that a shard is locked once for many, and their cache misses overlap.
class NameTable {
 public:
  struct Entry {
    std::string_view name;
    std::uint32_t ticket;
  };

  class Batch;

  // In no fixed order. No thread may add names during this call, or while its views are in use.
  [[nodiscard]] detail::HostArray<Entry> entries() const;

 private:
  static constexpr std::uint32_t shard_count = 128;

  struct Request {
    std::uint32_t hash;
    std::uint32_t shard;
    std::uint32_t start;  // In the batch's text.
    std::uint32_t length;
    std::uint32_t* ticket;
  };

  // A hash table with linear probing.
  struct alignas(64) Shard {
    struct Slot {
      std::uint32_t hash = 0;
      std::uint32_t record = 0;  // 0 if the slot is empty.
    };

    void serve(std::span<const Request> requests, std::string_view text);
    void make_room(std::size_t names);
    std::uint32_t append(std::string_view name, std::uint32_t shard);
    [[nodiscard]] Entry entry_at(std::size_t record) const;

    std::mutex mutex;
    std::vector<Slot> slots;
    // From word 1 on: a ticket, a length, and the name's bytes, padded to whole words.
    std::vector<std::uint32_t> records{0};
    std::uint32_t count = 0;
  };

  std::array<Shard, shard_count> shards_;
};

// One thread's requests for tickets.
class NameTable::Batch {
 public:
  explicit Batch(NameTable& table) : table_(table) {}

  // Copies the name. `ticket` is written by the next flush() at the latest. Both throw Error.
  void add(std::string_view name, std::uint32_t& ticket);
  void flush();

 private:
  NameTable& table_;
  std::string text_;
  std::vector<Request> requests_;
  std::vector<Request> by_shard_;
};

}  // namespace kernwell::graph
