#include "image/tiff/handle.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <kernwell/error.hpp>
#include <memory>
#include <system_error>

#include "base/text.hpp"

namespace kernwell::image {
namespace {

TiffHandle& handle_in(void* data) { return *static_cast<TiffHandle*>(data); }

}  // namespace

TiffHandle::TiffHandle(std::string_view bytes) : bytes_(bytes), size_(bytes.size()) { open("r"); }

TiffHandle::TiffHandle(int descriptor, const char* mode) : descriptor_(descriptor) { open(mode); }

// Unlike TIFFClose, this writes nothing.
TiffHandle::~TiffHandle() {
  descriptor_ = -1;
  if (tiff_ != nullptr) TIFFCleanup(tiff_);
}

void TiffHandle::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  // A damaged count must not make libtiff take much more memory than the file has bytes.
  constexpr tmsize_t spare_bytes = tmsize_t{512} << 20;
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), spare_bytes + std::ssize(bytes_));
  TIFFOpenOptionsSetErrorHandlerExtR(
      options.get(),
      [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
        return handle_in(self).hear(format, arguments, false), 1;
      },
      this);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(),
      [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
        return handle_in(self).hear(format, arguments, true), 1;
      },
      this);
  tiff_ = TIFFClientOpenExt(
      "file", mode, this,
      [](thandle_t self, void* to, tmsize_t count) {
        return handle_in(self).read(to, static_cast<std::size_t>(count));
      },
      [](thandle_t self, void* from, tmsize_t count) {
        return handle_in(self).write(from, static_cast<std::size_t>(count));
      },
      [](thandle_t self, toff_t offset, int whence) {
        return handle_in(self).seek(offset, whence);
      },
      [](thandle_t) { return 0; }, [](thandle_t self) { return toff_t{handle_in(self).size_}; },
      nullptr, nullptr, options.get());
  check(tiff_ != nullptr);
}

std::string_view TiffHandle::second_description() const {
  const auto at = [&](std::uint64_t place, std::uint64_t size) {
    return bytes_.substr(std::min<std::uint64_t>(place, bytes_.size()), size);
  };
  const auto number = [&](std::uint64_t place, std::size_t size) {
    std::string digits(at(place, size));
    if (TIFFIsBigEndian(tiff_) == 0) std::ranges::reverse(digits);
    std::uint64_t value = 0;
    for (const char digit : digits) value = value << 8 | static_cast<unsigned char>(digit);
    return value;
  };
  // An entry has a tag, a type, a count and an offset. Entries are sorted by their tags.
  const std::size_t word = TIFFIsBigTIFF(tiff_) != 0 ? 8 : 4;
  const std::size_t count_bytes = word == 8 ? 8 : 2;
  const std::size_t entry_bytes = 4 + 2 * word;
  const std::uint64_t directory = TIFFCurrentDirOffset(tiff_);
  for (std::size_t i = 1; i < std::min<std::uint64_t>(number(directory, count_bytes), 32); ++i) {
    const std::uint64_t entry = directory + count_bytes + i * entry_bytes;
    if (number(entry, 2) != TIFFTAG_IMAGEDESCRIPTION ||
        number(entry - entry_bytes, 2) != TIFFTAG_IMAGEDESCRIPTION)
      continue;
    const std::string_view text = at(number(entry + 4 + word, word), number(entry + 4, word));
    return text.substr(0, text.find('\0'));
  }
  return {};
}

void TiffHandle::check(bool has_worked) const {
  if (has_worked) return;
  const std::string reason =
      complaint_.empty() ? "libtiff gives no reason" : detail::printable(complaint_);
  throw Error(descriptor_ < 0 ? "it is a damaged or unusual TIFF: " + reason : reason);
}

tmsize_t TiffHandle::read(void* to, std::size_t count) {
  tmsize_t done = 0;
  if (descriptor_ >= 0)
    done = pread(descriptor_, to, count, static_cast<off_t>(place_));
  else if (place_ < bytes_.size())
    done = static_cast<tmsize_t>(bytes_.copy(static_cast<char*>(to), count, place_));
  if (done > 0) place_ += static_cast<std::uint64_t>(done);
  return done;
}

tmsize_t TiffHandle::write(const void* from, std::size_t count) {
  for (std::size_t done = 0; done < count;) {
    const ssize_t written = pwrite(descriptor_, static_cast<const char*>(from) + done, count - done,
                                   static_cast<off_t>(place_ + done));
    if (written <= 0) {
      complaint_ = std::generic_category().message(errno);
      return -1;
    }
    done += static_cast<std::size_t>(written);
  }
  place_ += count;
  size_ = std::max(size_, place_);
  return static_cast<tmsize_t>(count);
}

toff_t TiffHandle::seek(toff_t offset, int whence) {
  if (whence == SEEK_END) place_ = false_end_.value_or(size_);
  place_ = whence == SEEK_SET ? offset : place_ + offset;
  return place_;
}

// Most warnings are about tags. These few mean that pixels or a palette were made up.
void TiffHandle::hear(const char* format, va_list arguments, bool is_warning) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  bool is_damage = !is_warning;
  for (const char* sign : {"Premature", "Corrupt", "Improper JPEG", "Line length mismatch",
                           "Discarding", "IO error", "looping"})
    is_damage |= detail::contains(text.data(), sign);
  if (is_damage && complaint_.empty()) complaint_ = text.data();
}

}  // namespace kernwell::image
