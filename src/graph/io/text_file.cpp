#include "graph/io/text_file.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "base/text.hpp"
#include "io/binary_formats.hpp"

namespace kernwell::graph {
namespace {

Error line_too_long() {
  Error error(fmt::format("the line is over {} bytes long", TextFile::block_bytes));
  return error;
}

}  // namespace

TextFile::TextFile(io::InputFile& input, mpi::Communicator ranks)
    : input_(input), ranks_(std::move(ranks)) {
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
  if (!skips_others_blocks_) return read_block(room, cut);
  // The stored bytes are split evenly among the ranks, and a block belongs to the one it starts in.
  const auto next_owner = [&] {
    return std::min(static_cast<unsigned>(fraction_read() * ranks_.size()), ranks_.size() - 1);
  };
  while (next_owner() < ranks_.rank()) {
    if (read_block(room, cut).empty()) return {};
  }
  return next_owner() == ranks_.rank() ? read_block(room, cut) : std::string_view();
}

void TextFile::keep_own_range() {
  if (ranks_.is_alone()) return;
  if (!ranks_.is_root()) head_ = {};
  const std::optional<std::uint64_t> size = input_.plain_size();
  skips_others_blocks_ = !size;
  if (!size) return;
  const std::uint64_t start =
      std::min(bytes_read_ - std::exchange(unfinished_line_, {}).size(), *size);
  const mpi::Bounds bounds = ranks_.even_bounds(*size - start);
  const auto start_of = [&](unsigned rank) {
    return bounds[rank] == 0 ? start : start_of_line_from(start + bounds[rank], *size);
  };
  const std::uint64_t first = start_of(ranks_.rank());
  input_.select(first, start_of(ranks_.rank() + 1));
}

std::uint64_t TextFile::start_of_line_from(std::uint64_t offset, std::uint64_t size) {
  std::string text(block_bytes + 1, '\0');
  input_.select(offset - 1, size);
  text.resize(input_.read(text));
  Lines lines(text);
  if (lines.take().size() >= block_bytes) throw line_too_long();
  return offset - 1 + text.size() - lines.rest().size();
}

std::string_view TextFile::read_block(detail::HostArray<char>& room, Cut cut) {
  if (room.empty()) room = detail::HostArray<char>(block_bytes);
  const std::size_t carried = unfinished_line_.copy(room.data(), block_bytes);
  std::string_view text(room.data(), carried + input_.read(std::span(room).subspan(carried)));
  bytes_read_ += text.size() - carried;
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    // The lines before the NUL are returned first, so that the error names the right line. The
    // first block is refused at once, since it may be the start of a binary format.
    const std::size_t good = text.find_last_of("\r\n", nul) + 1;
    if (good != 0 && &room != &head_room_) {
      unfinished_line_ = text.substr(good);
      return text.substr(0, good);
    }
    if (const auto format = io::binary_format_of(text); format && &room == &head_room_)
      throw Error(fmt::format("this is {}, which Kernwell does not read; save it as CSV", *format));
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
    if (length == 0) throw line_too_long();
  }
  unfinished_line_ = text.substr(length);
  return text.substr(0, length);
}

FileError TextFile::error(std::uint64_t line, std::string_view reason) const {
  FileError located(fmt::format("{}:{}: {}", name(), line, reason));
  return located;
}

bool has_compression_suffix(const std::string& path) {
  return detail::is_one_of(detail::lower_case(std::filesystem::path(path).extension().string()),
                           {".gz", ".bz2", ".xz", ".zst"});
}

std::string extension_of(const std::string& path) {
  std::vector<std::string> parts = detail::split(detail::lower_case(path), ".");
  if (has_compression_suffix(path)) parts.pop_back();
  return parts.size() > 1 ? parts.back() : "";
}

}  // namespace kernwell::graph
