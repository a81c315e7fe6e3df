#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <string>
#include <vector>

#include "io/streams/input_file.hpp"

namespace kernwell::io {

// Reads and decompresses a file on a thread of its own, some blocks ahead of the caller.
class ReadAhead {
 public:
  static constexpr std::size_t block_bytes = 1 << 20;
  // Room before a block's bytes, into which the caller can move an unfinished line.
  static constexpr std::size_t headroom = 1 << 12;

  struct Block {
    std::string bytes;  // The data begins at offset `headroom`.
    double fraction_read = 0;
    bool is_last = false;
  };

  // Throws FileError.
  explicit ReadAhead(const std::string& path) : input_(path) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  // Must not be called after the last block. Throws Error, with a reason but no file name.
  Block next();
  // Sets how many blocks may wait, if the file is compressed and is no pipe.
  void stay_ahead(std::size_t blocks);
  // Gives back a block's memory, so that a later one need not be allocated and cleared.
  void recycle(std::string bytes);

  [[nodiscard]] const std::string& name() const { return input_.name(); }

 private:
  static constexpr std::size_t usual_blocks = 16;

  Block read_block(std::string bytes);
  void read_on();

  InputFile input_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Block> ready_;
  std::vector<std::string> spare_;
  std::exception_ptr failure_;  // It follows the ready blocks.
  // A read far ahead in a pipe may never end, if its writer waits for room in another pipe.
  std::size_t most_ready_ = input_.is_pipe() ? 1 : usual_blocks;
  bool is_closed_ = false;
  std::future<void> reader_;
};

}  // namespace kernwell::io
