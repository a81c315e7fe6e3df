#pragma once

#include <charconv>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "mapper/rules.hpp"

namespace kernwell::mapper {

// Collects the many small fields of a record. Unlike a string's, its appends are inlined, and new
// room is not cleared first.
class ByteBuffer {
 public:
  // Returns the new bytes, for the caller to fill.
  [[gnu::always_inline]] char* extend(std::size_t count) {
    if (bytes_.size() - size_ < count) [[unlikely]]
      grow(count);
    return bytes_.data() + std::exchange(size_, size_ + count);
  }
  [[gnu::always_inline]] ByteBuffer& append(char byte) {
    *extend(1) = byte;
    return *this;
  }
  [[gnu::always_inline]] ByteBuffer& append(std::string_view text) {
    text.copy(extend(text.size()), text.size());
    return *this;
  }
  template <class T>
  [[gnu::always_inline]] ByteBuffer& append_value(const T& value) {
    std::memcpy(extend(sizeof value), &value, sizeof value);
    return *this;
  }
  // From -2^31 to 2^32 - 1, as in BAM.
  ByteBuffer& append_decimal(std::int64_t number) {
    constexpr std::size_t most_digits = 10;
    if (number >= 0 && number < 10) return append(static_cast<char>('0' + number));
    if (number < 0) append('-');
    char* const first = extend(most_digits);
    const char* const end =
        std::to_chars(first, first + most_digits, static_cast<uint>(std::abs(number))).ptr;
    size_ = static_cast<std::size_t>(end - bytes_.data());
    return *this;
  }

  void clear() { size_ = 0; }
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  [[gnu::noinline]] void grow(std::size_t count) { bytes_.resize(2 * (size_ + count)); }

  std::string bytes_;
  std::size_t size_ = 0;
};

}  // namespace kernwell::mapper
