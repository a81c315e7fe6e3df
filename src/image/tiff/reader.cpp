#include "image/tiff/reader.hpp"

#include <fmt/format.h>

#include <cstring>
#include <kernwell/error.hpp>
#include <mutex>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "image/codecs.hpp"
#include "image/tiff/axes.hpp"
#include "image/tiff/page.hpp"
#include "image/tiff/tags.hpp"

namespace kernwell::image {
namespace {

constexpr std::size_t max_pages = std::size_t{1} << 20;
constexpr std::uint32_t metamorph_planes_tag = 33629;  // It has a value for each plane.

// A handle for each thread that decodes.
class HandlePool {
 public:
  explicit HandlePool(std::string_view bytes) : bytes_(bytes) {}

  template <class Use>
  void with_page(const TiffStorage& storage, const Use& use) {
    std::unique_ptr<TiffHandle> file = take();
    if (TIFFCurrentDirOffset(file->get()) != storage.directory)
      file->check(TIFFSetSubDirectory(file->get(), storage.directory) != 0);
    if (storage.is_jpeg_ycbcr) TIFFSetField(file->get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    use(*file);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(file));
  }

 private:
  std::unique_ptr<TiffHandle> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<TiffHandle>(bytes_);
    std::unique_ptr<TiffHandle> file = std::move(idle_.back());
    idle_.pop_back();
    return file;
  }

  std::string_view bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<TiffHandle>> idle_;
};

}  // namespace

class TiffReader::State {
 public:
  explicit State(std::string_view bytes) : bytes_(bytes), handles_(bytes) {
    TiffHandle file(bytes);
    std::size_t planes = 0;
    for (bool has_more = true; has_more;) {
      // Without its palette or its description, a page would be misread.
      file.check(!detail::contains(file.complaint(), "IO error"));
      add_directory(file);
      if (headers.size() == 1 && planes == 0)
        planes = std::max<std::size_t>(promised_pages(headers[0]),
                                       count_of_values(file, metamorph_planes_tag));
      if (headers.size() == 1 && planes > 1 && first_offset_ == 0)
        first_offset_ = TIFFGetStrileOffset(file.get(), 0);
      is_swapped_ = TIFFIsByteSwapped(file.get()) != 0;
      has_more = TIFFLastDirectory(file.get()) == 0;
      file.forget_complaints();
      if (has_more) file.check(TIFFReadDirectory(file.get()) != 0);
    }
    if (headers.empty()) throw Error("it holds only a preview, as a camera's raw file does");
    if (headers.size() == 1 && planes > 1) add_bare_pages(planes);
    if (previews_ != 0) notes.emplace_back("left out its previews and reduced copies");
    if (masks_ != 0) notes.push_back("left out " + detail::counted(masks_, "transparency mask"));
  }

  void read_page(std::size_t number, std::size_t first, std::size_t end, unsigned char* to) {
    const Header& header = headers[number];
    const TiffStorage& storage = storages[number];
    if (storage.raw_offset != 0) {
      const std::size_t size = (end - first) * header.row_bytes();
      std::memcpy(to, &bytes_[storage.raw_offset + first * header.row_bytes()], size);
      if (storage.swaps_bytes) swap_bytes({to, size}, header.sample_bytes());
      return;
    }
    const std::size_t across = detail::divide_up(header.layout.width, storage.chunk_width);
    const std::size_t per_plane =
        across * detail::divide_up(header.layout.height, storage.chunk_height);
    const std::size_t skipped = first / storage.chunk_height * across;
    const std::size_t count = detail::divide_up(end, storage.chunk_height) * across - skipped;
    const std::size_t grain =
        detail::divide_up(1 << 18, storage.chunk_width * storage.chunk_height);
    detail::parallel_ranges(count, grain, [&](std::size_t from, std::size_t until) {
      handles_.with_page(storage, [&](TiffHandle& file) {
        for (std::size_t i = from * storage.planes; i < until * storage.planes; ++i)
          read_chunk(file, header, storage,
                     i % storage.planes * per_plane + skipped + i / storage.planes, first, end, to);
      });
    });
  }

  std::vector<Header> headers;
  std::vector<TiffStorage> storages;
  std::vector<std::string> notes;

 private:
  void add_directory(const TiffHandle& file) {
    const auto kind = file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    std::uint16_t copies = 0;
    const void* offsets = nullptr;
    if (TIFFGetField(file.get(), TIFFTAG_SUBIFD, &copies, &offsets) != 0) previews_ += copies;
    // Some programs mark a file's only page as reduced.
    const bool is_only = headers.empty() && copies == 0 && TIFFLastDirectory(file.get()) != 0;
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0 && !is_only) {
      ++((kind & FILETYPE_REDUCEDIMAGE) != 0 ? previews_ : masks_);
      return;
    }
    std::vector<std::string> own_notes;
    TiffPage page = describe_page(
        file, !headers.empty() && is_from_microscope(headers[0].metadata.tiff->description),
        own_notes);
    check_storage(page);
    for (std::string& note : own_notes) {
      if (notes.size() < 8 && std::ranges::count(notes, note) == 0)
        notes.push_back(std::move(note));
    }
    headers.push_back(std::move(page.header));
    storages.push_back(std::move(page.storage));
  }

  void check_storage(const TiffPage& page) {
    const Header& header = page.header;
    const TiffStorage& storage = page.storage;
    const auto bits = [&](std::size_t width, std::size_t height) {
      return static_cast<double>(width * height) * storage.samples * storage.bits;
    };
    const bool is_raw = !header.metadata.tiff->is_compressed && !storage.needs_rgba_reader;
    if (is_raw && bits(header.layout.width, header.layout.height) * storage.planes >
                      8.0 * static_cast<double>(bytes_.size()))
      throw Error("the file is cut off");
    const double chunk_bytes = bits(storage.chunk_width, storage.chunk_height) / 8;
    if (chunk_bytes > 1 << 26)
      detail::require_memory(static_cast<std::uint64_t>(std::min(chunk_bytes, 1e18)),
                             "one of its strips or tiles needs");
  }

  // ImageJ stores a stack above 4 GB, and MetaMorph any stack, as one directory and all samples.
  void add_bare_pages(std::size_t count) {
    Header header = headers.front();
    TiffStorage storage = storages.front();
    const std::size_t size = header.layout.height * header.row_bytes();
    const bool is_plain = !header.metadata.tiff->is_compressed && !storage.is_tiled &&
                          storage.planes == 1 && storage.bits % 8 == 0 && storage.palette.empty() &&
                          !storage.needs_rgba_reader;
    const std::size_t stored =
        is_plain && first_offset_ <= bytes_.size() ? (bytes_.size() - first_offset_) / size : 0;
    if (stored > 1 && stored < count)
      throw Error(fmt::format("the file is cut off after {} of its {} pages", stored, count));
    // A page that was split from a stack still has its description.
    if (stored < count) {
      notes.push_back(fmt::format("it has only the first of the {} pages that it promises", count));
      return;
    }
    if (count > max_pages)
      throw Error(fmt::format("it has {} pages; the limit is {}", count, max_pages));
    auto details = std::make_shared<TiffDetails>(*header.metadata.tiff);
    details->description.clear();
    details->tags.clear();
    header.metadata.tiff = std::move(details);
    header.metadata.credits.clear();
    header.metadata.icc_profile.clear();
    storage.swaps_bytes = is_swapped_;
    for (std::size_t i = 1; i < count; ++i) {
      storage.raw_offset = first_offset_ + i * size;
      headers.push_back(header);
      storages.push_back(storage);
    }
  }

  std::string_view bytes_;
  HandlePool handles_;
  std::uint64_t first_offset_ = 0;
  bool is_swapped_ = false;
  std::size_t previews_ = 0;
  std::size_t masks_ = 0;
};

TiffReader::TiffReader(std::string_view bytes) : state_(std::make_unique<State>(bytes)) {}
TiffReader::~TiffReader() = default;

const std::vector<Header>& TiffReader::pages() const { return state_->headers; }
const std::vector<std::string>& TiffReader::notes() const { return state_->notes; }
std::size_t TiffReader::chunk_rows(std::size_t page) const {
  return state_->storages[page].chunk_height;
}

void TiffReader::read(std::size_t page, std::size_t first_row, std::size_t rows,
                      unsigned char* to) {
  const Header& header = state_->headers[page];
  const std::size_t height = header.layout.height;
  const std::size_t skipped = first_row / height;
  detail::parallel_each(
      detail::divide_up(first_row + rows, height) - skipped, 1, [&](std::size_t i) {
        const std::size_t top = (skipped + i) * height;
        const std::size_t first = std::max(first_row, top);
        state_->read_page(page + skipped + i, first - top, std::min(first_row + rows - top, height),
                          to + (first - first_row) * header.row_bytes());
      });
}

Image read_tiff(std::string_view bytes) {
  TiffReader reader(bytes);
  Image image(reader.pages().front());
  reader.read(0, 0, image.layout.height, image.bytes.data());
  image.notes = reader.notes();
  if (reader.pages().size() > 1)
    image.notes.push_back(
        fmt::format("left out all but the first of its {} pages; write TIFF to keep them",
                    reader.pages().size()));
  return image;
}

}  // namespace kernwell::image
