#pragma once

#include <tiffio.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernwell::image {

// An open TIFF, for one thread at a time. It keeps libtiff's messages, which would be printed.
class TiffHandle {
 public:
  // To read. Throws Error.
  explicit TiffHandle(std::string_view bytes);
  // To write an empty file that can also be read. `mode` is TIFFOpen's.
  TiffHandle(int descriptor, const char* mode);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle();

  [[nodiscard]] TIFF* get() const { return tiff_; }

  // A tag's value, or its default, or else `otherwise`. T must be the type that libtiff gives it.
  template <class T>
  [[nodiscard]] T field(std::uint32_t tag, T otherwise = {}) const {
    T value{};
    return TIFFGetFieldDefaulted(tiff_, tag, &value) != 0 ? value : otherwise;
  }

  // tifffile writes its own description as a second tag of that number, which libtiff skips.
  [[nodiscard]] std::string_view second_description() const;

  // Throws Error with libtiff's reason, unless the call has worked.
  void check(bool has_worked) const;
  // For calls that go on after damage, and only complain.
  void forget_complaints() { complaint_.clear(); }
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

  // libtiff puts whatever it writes at the file's end. After this call, it takes the end to be at
  // `place`, and so fills room that was left there.
  void append_at(std::optional<std::uint64_t> place) { false_end_ = place; }
  void leave_room(std::uint64_t bytes) { size_ += bytes; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  void open(const char* mode);
  tmsize_t read(void* to, std::size_t count);
  tmsize_t write(const void* from, std::size_t count);
  toff_t seek(toff_t offset, int whence);
  void hear(const char* format, va_list arguments, bool is_warning);

  std::string_view bytes_;
  int descriptor_ = -1;
  std::uint64_t place_ = 0;
  std::uint64_t size_ = 0;
  std::optional<std::uint64_t> false_end_;
  std::string complaint_;
  TIFF* tiff_ = nullptr;
};

}  // namespace kernwell::image
