#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/streams/read_ahead.hpp"

namespace kernwell::io {

// Reads a file as lines or as bytes, while another thread decompresses the next blocks. The methods
// throw Error, with a reason but no file name. A returned view is valid until the next call.
class LineReader {
 public:
  static constexpr std::size_t block_bytes = ReadAhead::block_bytes;

  // Throws FileError.
  explicit LineReader(const std::string& path) : blocks_(path) {}

  // These return fewer than `count` bytes only at the end of the file.
  std::string_view peek(std::size_t count) {
    while (rest_.size() < count && refill()) continue;
    return rest_.substr(0, count);
  }
  std::string_view take(std::size_t count) {
    const std::string_view bytes = peek(count);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  void skip_byte_order_mark();

  // The next line, without trailing white space. Unset at the end of the file.
  std::optional<std::string_view> line() {
    std::size_t end = rest_.find('\n');
    if (end == std::string_view::npos) end = refill_to_line_end();
    if (rest_.empty()) return std::nullopt;
    std::string_view found = rest_.substr(0, end);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    while (!found.empty() && (found.back() == '\r' || found.back() == ' ' || found.back() == '\t'))
      found.remove_suffix(1);
    return found;
  }

  // Another core wrote the block, so a parser gains by asking for its bytes early.
  void prefetch(std::size_t count) const {
    constexpr std::size_t distance = 2048;
    constexpr std::size_t cache_line = 64;
    for (std::size_t i = distance; i < std::min(distance + count, rest_.size()); i += cache_line)
      __builtin_prefetch(&rest_[i]);
  }

  void stay_ahead(std::size_t bytes) { blocks_.stay_ahead(bytes / block_bytes); }

  [[nodiscard]] const std::string& name() const { return blocks_.name(); }
  [[nodiscard]] double fraction_read() const { return block_.fraction_read; }

 private:
  // Returns false at the end.
  bool refill();
  // Returns the place of the next line break, or of the file's end.
  std::size_t refill_to_line_end();

  ReadAhead blocks_;
  ReadAhead::Block block_;
  std::string_view rest_;  // The end of the block, which is not yet taken.
};

}  // namespace kernwell::io
