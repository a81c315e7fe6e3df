#include "io/streams/read_ahead.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>

#include "base/threads.hpp"

namespace kernwell::io {

ReadAhead::~ReadAhead() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

ReadAhead::Block ReadAhead::read_block(std::string bytes) {
  // Reads from a pipe stay far below its capacity, since its writer may block on a second pipe.
  const std::size_t wanted = input_.is_pipe() ? pipe_bytes / 16 : block_bytes;
  bytes.resize(headroom + wanted);
  try {
    bytes.resize(headroom + input_.read(std::span(bytes).subspan(headroom)));
  } catch (const Error& error) {
    throw Error(fmt::format("here or a little further on, {}", error.what()));
  }
  const bool is_last = bytes.size() < headroom + wanted;
  return {std::move(bytes), input_.fraction_read(), is_last};
}

void ReadAhead::read_on() {
  std::unique_lock lock(mutex_);
  for (bool has_ended = false; !has_ended; changed_.notify_all()) {
    changed_.wait(lock, [&] { return is_closed_ || ready_.size() < most_ready_; });
    if (is_closed_) return;
    std::string bytes;
    if (!spare_.empty()) {
      bytes = std::move(spare_.back());
      spare_.pop_back();
    }
    lock.unlock();
    try {
      Block block = read_block(std::move(bytes));
      lock.lock();
      has_ended = ready_.emplace_back(std::move(block)).is_last;
    } catch (...) {
      if (!lock) lock.lock();
      failure_ = std::current_exception();
      has_ended = true;
    }
  }
}

ReadAhead::Block ReadAhead::next() {
  // A small file needs no thread, and under a limit on threads none may start.
  if (!reader_.valid() ||
      reader_.wait_for(std::chrono::seconds(0)) == std::future_status::deferred) {
    Block block = read_block({});
    if (!block.is_last && !reader_.valid()) reader_ = detail::start_or_defer([this] { read_on(); });
    return block;
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !ready_.empty() || failure_; });
  if (ready_.empty()) std::rethrow_exception(failure_);
  Block block = std::move(ready_.front());
  ready_.pop_front();
  changed_.notify_all();
  return block;
}

void ReadAhead::stay_ahead(std::size_t blocks) {
  const std::lock_guard lock(mutex_);
  if (!input_.is_pipe() && !input_.plain_size()) most_ready_ = std::max(blocks, usual_blocks);
  changed_.notify_all();
}

void ReadAhead::recycle(std::string bytes) {
  const std::lock_guard lock(mutex_);
  if (spare_.size() < usual_blocks) spare_.push_back(std::move(bytes));
}

}  // namespace kernwell::io
