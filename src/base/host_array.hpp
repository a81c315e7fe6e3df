#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace kernwell::detail {

struct ReleaseZeroed {
  std::size_t bytes = 0;
  void operator()(void* memory) const noexcept;
};
std::unique_ptr<void, ReleaseZeroed> allocate_zeroed(std::size_t bytes);

void prefer_huge_pages(void* memory, std::size_t bytes);

// For a large result that must be a vector. Its one thread fills huge pages several times as fast.
template <class T>
std::vector<T> vector_in_huge_pages(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  prefer_huge_pages(values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

// A large, zero-filled array of fixed size. Unlike a vector's, its pages are first touched by the
// threads that use them, are huge pages where the system allows, and are unmapped on release.
template <class T>
class HostArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  HostArray() = default;
  explicit HostArray(std::size_t size) : memory_(allocate_zeroed(size * sizeof(T))) {}

  [[nodiscard]] std::size_t size() const {
    return memory_ ? memory_.get_deleter().bytes / sizeof(T) : 0;
  }
  [[nodiscard]] bool empty() const { return !memory_; }
  [[nodiscard]] T* data() { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_.get()); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

 private:
  std::unique_ptr<void, ReleaseZeroed> memory_;
};

}  // namespace kernwell::detail
