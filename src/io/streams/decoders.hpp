// Boost.Iostreams filters that replace its own for gzip, which is slow, and for zstd, which accepts
// a truncated stream as complete.
#pragma once

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <ios>
#include <memory>
#include <utility>

namespace kernwell::io {

// Runs a library's decoder over any number of streams that follow each other. Codec::decode()
// advances both pointers, and returns whether a stream has ended.
template <class Codec>
class Decoder {
 public:
  using char_type = char;

  // A codec stops at the end of each stream, and Boost drops any input that is left, so this loops.
  bool filter(const char*& from, const char* from_end, char*& to, const char* to_end, bool at_end) {
    const char* const start = to;
    while (to != to_end) {
      const std::pair before(from, to);
      const bool has_ended = codec_.decode(from, from_end, to, to_end);
      if (before == std::pair(from, to)) {
        within_stream_ = within_stream_ && !has_ended;
        break;
      }
      within_stream_ = !has_ended;
    }
    if (at_end && to == start && within_stream_) throw std::ios::failure("cut off");
    return !at_end || to != start;
  }

  void close() {}

 private:
  Codec codec_;
  bool within_stream_ = false;
};

class Zstd {
 public:
  bool decode(const char*& from, const char* from_end, char*& to, const char* to_end) {
    ZSTD_inBuffer in{from, static_cast<std::size_t>(from_end - from), 0};
    ZSTD_outBuffer out{to, static_cast<std::size_t>(to_end - to), 0};
    const std::size_t pending = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(pending) != 0) throw std::ios::failure("zstd");
    from += in.pos;
    to += out.pos;
    return pending == 0;
  }

 private:
  std::shared_ptr<ZSTD_DCtx> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Gzip {
 public:
  bool decode(const char*& from, const char* from_end, char*& to, const char* to_end) {
    if (is_between_members_) {
      if (from == from_end) return true;
      isal_inflate_init(&state_);
      header_ = {};
      has_header_ = false;
    }
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(from));
    state_.avail_in = static_cast<std::uint32_t>(from_end - from);
    state_.next_out = reinterpret_cast<std::uint8_t*>(to);
    state_.avail_out = static_cast<std::uint32_t>(to_end - to);
    // isal_inflate() can read a header too, but forgets its flags if the input ends within it.
    const int status =
        has_header_ ? isal_inflate(&state_) : isal_read_gzip_header(&state_, &header_);
    if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT) throw std::ios::failure("gzip");
    has_header_ = has_header_ || status == ISAL_DECOMP_OK;
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    from = from_end - state_.avail_in;
    to = reinterpret_cast<char*>(state_.next_out);
    return is_between_members_ = state_.block_state == ISAL_BLOCK_FINISH;
  }

 private:
  inflate_state state_{};
  isal_gzip_header header_{};
  bool has_header_ = false;
  bool is_between_members_ = true;
};

}  // namespace kernwell::io
