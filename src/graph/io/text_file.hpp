#pragma once

#include <cstdint>
#include <kernwell/error.hpp>
#include <string>
#include <string_view>

#include "base/host_array.hpp"
#include "base/text.hpp"
#include "io/streams/input_file.hpp"
#include "mpi/communicator.hpp"

namespace kernwell::graph {

// Walks over lines that end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  // How many were taken, which is also the number of the last one.
  [[nodiscard]] std::uint64_t taken() const { return taken_; }

  std::string_view take() {
    std::size_t length = 0;
    while (length < rest_.size() && rest_[length] != '\n' && rest_[length] != '\r') ++length;
    const std::string_view line = rest_.substr(0, length);
    skip(length);
    return line;
  }

  // Takes a line whose length is known.
  void skip(std::size_t length) {
    rest_.remove_prefix(length);
    if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++taken_;
  }

 private:
  std::string_view rest_;
  std::uint64_t taken_ = 0;
};

// A text file in blocks of whole lines, so that threads can parse them independently.
class TextFile {
 public:
  static constexpr std::size_t block_bytes = std::size_t{1} << 20;  // Also the longest line.

  enum class Cut { after_line, after_word };

  explicit TextFile(io::InputFile& input, mpi::Communicator ranks = {});

  // The first block, without a byte-order mark, for reading what comes before the data.
  [[nodiscard]] std::string_view head() const { return head_; }
  // Drops the lines that were taken from head().
  void consume(const Lines& lines);
  [[nodiscard]] std::uint64_t lines_consumed() const { return lines_consumed_; }

  // First what is left of the head, then blocks read into `room`; empty at the end.
  // Throws Error, without a file name or line.
  std::string_view next_block(detail::HostArray<char>& room, Cut cut = Cut::after_line);

  // Restricts next_block() to this rank's contiguous part of the lines. Throws Error likewise.
  void keep_own_range();

  [[nodiscard]] const mpi::Communicator& ranks() const { return ranks_; }
  [[nodiscard]] double fraction_read() const { return input_.fraction_read(); }
  [[nodiscard]] const std::string& name() const { return input_.name(); }
  [[nodiscard]] FileError error(std::uint64_t line, std::string_view reason) const;

 private:
  std::string_view read_block(detail::HostArray<char>& room, Cut cut);
  std::uint64_t start_of_line_from(std::uint64_t offset, std::uint64_t size);

  io::InputFile& input_;
  mpi::Communicator ranks_;
  std::uint64_t bytes_read_ = 0;
  bool skips_others_blocks_ = false;
  detail::HostArray<char> head_room_;
  std::string_view head_;
  std::string unfinished_line_;
  std::uint64_t lines_consumed_ = 0;
};

bool has_compression_suffix(const std::string& path);
// A path's extension in lower case, without the dot, ignoring a compression suffix such as .gz.
std::string extension_of(const std::string& path);

using detail::in_quotes;

}  // namespace kernwell::graph
