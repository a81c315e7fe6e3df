#include "base/host_array.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace kernwell::detail {
namespace {

// Small arrays stay on the heap, which is quicker for them and which sanitizers can watch.
bool is_mapped(std::size_t bytes) { return bytes >= std::size_t{256} << 10; }

}  // namespace

void ReleaseZeroed::operator()(void* memory) const noexcept {
  if (is_mapped(bytes)) {
    munmap(memory, bytes);
  } else {
    std::free(memory);
  }
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

std::unique_ptr<void, ReleaseZeroed> allocate_zeroed(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = is_mapped(bytes) ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                  : std::calloc(bytes, 1);
  if (memory == nullptr || memory == MAP_FAILED) throw std::bad_alloc();
  if (is_mapped(bytes)) madvise(memory, bytes, MADV_HUGEPAGE);
  return {memory, ReleaseZeroed{bytes}};
}

}  // namespace kernwell::detail
