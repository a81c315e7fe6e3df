#include "io/streams/line_reader.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>
#include <utility>

#include "base/text.hpp"

namespace kernwell::io {

bool LineReader::refill() {
  if (block_.is_last) return false;
  ReadAhead::Block next = blocks_.next();
  const bool has_more = next.bytes.size() > ReadAhead::headroom;
  const std::size_t moved = std::min(rest_.size(), ReadAhead::headroom);
  const std::size_t first = ReadAhead::headroom - moved;
  next.bytes.replace(first, moved, rest_);
  blocks_.recycle(std::exchange(block_, std::move(next)).bytes);
  rest_ = std::string_view(block_.bytes).substr(first);
  return has_more;
}

void LineReader::skip_byte_order_mark() {
  const std::string_view start = peek(3);
  rest_.remove_prefix(start.size() - detail::without_byte_order_mark(start).size());
}

std::size_t LineReader::refill_to_line_end() {
  for (;;) {
    const std::size_t searched = rest_.size();
    if (searched > block_bytes)
      throw Error(fmt::format("a line is over {} bytes long", block_bytes));
    if (!refill()) return searched;
    if (const std::size_t end = rest_.find('\n', searched); end != std::string_view::npos)
      return end;
  }
}

}  // namespace kernwell::io
