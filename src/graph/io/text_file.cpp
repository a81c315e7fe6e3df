#include "graph/io/text_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/text.hpp"

namespace kernwell::graph {

TextFile::TextFile(files::InputFile& input) : input_(input) {
  try {
    head_ = next_block(head_room_);
  } catch (const Error& failure) {
    throw error(1, failure.what());
  }
  head_ = detail::without_byte_order_mark(head_);
}

void TextFile::consume(const Lines& lines) {
  head_ = lines.rest();
  lines_consumed_ += lines.taken();
}

std::string_view TextFile::next_block(detail::HostArray<char>& room, Cut cut) {
  if (!head_.empty()) return std::exchange(head_, {});
  if (room.empty()) room = detail::HostArray<char>(block_bytes);
  const std::size_t carried = unfinished_line_.copy(room.data(), block_bytes);
  std::string_view text(room.data(), carried + input_.read(std::span(room).subspan(carried)));
  if (text.find('\0') != std::string_view::npos) {
    throw Error(
        "there are NUL bytes from here on: unpack an archive first, and save a "
        "spreadsheet or UTF-16 text as UTF-8 text");
  }
  std::size_t length = text.size();
  if (text.size() == block_bytes) {
    // A CR in the last place may be half of a CRLF.
    length = text.find_last_of(cut == Cut::after_line ? "\r\n" : "\r\n \t",
                               text.size() - (text.back() == '\r' ? 2 : 1)) +
             1;
    if (length == 0) throw Error(fmt::format("the line is over {} bytes long", block_bytes));
  }
  unfinished_line_ = text.substr(length);
  return text.substr(0, length);
}

FileError TextFile::error(std::uint64_t line, std::string_view reason) const {
  FileError located(fmt::format("{}:{}: {}", name(), line, reason));
  return located;
}

std::string extension_of(const std::string& path) {
  std::vector<std::string> parts = detail::split(detail::lower_case(path), ".");
  for (const char* packing : {"gz", "bz2", "xz", "zst"}) {
    if (!parts.empty() && parts.back() == packing) parts.pop_back();
  }
  return parts.size() > 1 ? parts.back() : "";
}

}  // namespace kernwell::graph
