#include "mapper/io/bgzf.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <array>
#include <memory>
#include <span>
#include <stdexcept>

#include "io/streams/input_file.hpp"
#include "mapper/io/bam_format.hpp"

namespace kernwell::mapper {
namespace {

// deflate(block, room) returns the size of what it wrote.
template <class Deflate>
std::string in_bgzf_blocks(std::string_view bytes, const Deflate& deflate) {
  const std::string_view block_start = io::bgzf_end.substr(0, 16);
  const std::size_t framing = block_start.size() + sizeof(ushort) + 2 * sizeof(uint);
  std::string deflated((1 << 16) - framing, '\0');
  std::string out;
  out.reserve(bytes.size() / 2);
  for (std::size_t first = 0; first < bytes.size(); first += bgzf_block_bytes) {
    const std::string_view block = bytes.substr(first, bgzf_block_bytes);
    const std::size_t size = deflate(block, std::span(deflated));
    if (size == 0) throw std::logic_error("a BGZF block did not fit");
    append_value(out.append(block_start), static_cast<ushort>(framing + size - 1));
    append_value(out.append(deflated, 0, size), libdeflate_crc32(0, block.data(), block.size()));
    append_value(out, static_cast<uint>(block.size()));
  }
  return out;
}

// A batch's blocks are much alike, so one Huffman code from the first serves all. That is faster
// than a code for each block. ISA-L stores a block that the code would make larger.
std::string compress_fastest(std::string_view bytes) {
  struct State {
    isal_zstream stream;
    isal_huff_histogram histogram;
    isal_hufftables code;
  };
  const auto state = std::make_unique<State>();
  const auto as_input = [](std::string_view text) {
    return reinterpret_cast<uchar*>(const_cast<char*>(text.data()));
  };
  isal_update_histogram(as_input(bytes),
                        static_cast<int>(std::min<std::size_t>(bytes.size(), bgzf_block_bytes)),
                        &state->histogram);
  isal_create_hufftables(&state->code, &state->histogram);
  return in_bgzf_blocks(bytes, [&](std::string_view block, std::span<char> room) {
    isal_zstream& stream = state->stream;
    isal_deflate_stateless_init(&stream);
    stream.hufftables = &state->code;
    stream.next_in = as_input(block);
    stream.avail_in = static_cast<uint>(block.size());
    stream.next_out = reinterpret_cast<uchar*>(room.data());
    stream.avail_out = static_cast<uint>(room.size());
    return isal_deflate_stateless(&stream) == COMP_OK ? stream.total_out : 0;
  });
}

std::string compress_smaller(std::string_view bytes) {
  constexpr int level = 2;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  return in_bgzf_blocks(bytes, [&](std::string_view block, std::span<char> room) {
    return libdeflate_deflate_compress(compressor.get(), block.data(), block.size(), room.data(),
                                       room.size());
  });
}

}  // namespace

std::string compress_bgzf(std::string_view bytes, Compression compression) {
  return compression == Compression::fastest ? compress_fastest(bytes) : compress_smaller(bytes);
}

}  // namespace kernwell::mapper
