// libFuzzer's target for the readers of graphs and labels. The first byte chooses the options.
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>
#include <cstring>
#include <kernwell/communities.hpp>
#include <kernwell/error.hpp>
#include <kernwell/graph_file.hpp>
#include <sstream>

#include "graph/io/binary_graph.hpp"

namespace {

using namespace kernwell;

// A path that holds `bytes` until the next call.
std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

// Or no mutation of a binary graph would get past its checksum.
std::string with_checksum(std::string bytes) {
  if (!bytes.starts_with(graph::binary_graph_magic)) return bytes;
  const std::size_t checked = bytes.size() - sizeof(std::uint32_t);
  const auto crc =
      static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), checked));
  std::memcpy(bytes.data() + checked, &crc, sizeof crc);
  return bytes;
}

void read_as_graph(const std::string& bytes, unsigned choices) {
  const GraphFile file(file_with(with_checksum(bytes)),
                       {.unweighted = (choices & 4) != 0,
                        .remove_self_loops = (choices & 8) != 0,
                        .threads = 1,
                        .format = static_cast<ReadOptions::Format>(choices & 3)});
  constexpr std::size_t quick_size = 10'000;
  if (file.csr().vertex_count() > quick_size) return;
  const std::vector<std::uint32_t> labels(file.csr().vertex_count());
  std::ostringstream written;
  file.write_labels(written, labels);
  try {
    (void)quality(file.csr(), labels, {.threads = 1});
  } catch (const UsageError&) {
    // Only a forged binary graph may be unsound.
    if (!bytes.starts_with(graph::binary_graph_magic)) throw;
  }
}

}  // namespace

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const GraphFile numbered(file_with("1 2\n2 3\n"));
  static const GraphFile named(file_with("a b\nb c\n"));
  if (size == 0) return 0;
  const unsigned choices = data[0];
  const std::string bytes(data + 1, data + size);
  try {
    if ((choices & 16) == 0) {
      read_as_graph(bytes, choices);
    } else {
      (void)((choices & 1) == 0 ? numbered : named).read_labels(file_with(bytes));
    }
    return 0;
  } catch (const FileError&) {
    return 0;
  }
}
