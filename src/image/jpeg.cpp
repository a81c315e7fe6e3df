#include <array>
#include <csetjmp>
#include <cstdio>
#include <kernwell/error.hpp>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "image/codecs.hpp"
#include "image/photo_metadata.hpp"

// libjpeg's headers need <cstdio> before them, and each other in this order.
#include <jpeglib.h>
// clang-format off
#include <jerror.h>
// clang-format on

namespace kernwell::image {
namespace {

// Owns libjpeg's state for one direction, and turns its long jumps into exceptions.
template <class State>
class Jpeg {
 public:
  explicit Jpeg(const char* failure) : failure_(failure) {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.error_exit = fail;
    errors_.emit_message = warn;
  }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;
  ~Jpeg() {
    jpeg_destroy(reinterpret_cast<j_common_ptr>(&state));
    std::free(given);
  }

  // `calls` must own nothing that has a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(jump_) != 0) throw Error(failure_ + message_.data());
    calls();
  }

  State state{};
  unsigned char* given = nullptr;  // Memory that libjpeg has handed over.
  bool has_surplus = false;        // Whether there are unused bytes after the pixels.

 private:
  static void fail(j_common_ptr common) {
    Jpeg& self = *static_cast<Jpeg*>(common->client_data);
    common->err->format_message(common, self.message_.data());
    std::longjmp(self.jump_, 1);
  }

  // libjpeg only warns of damaged or missing data, and goes on with grey.
  static void warn(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    bool is_padding = code == JWRN_EXTRANEOUS_DATA &&
                      reinterpret_cast<j_decompress_ptr>(common)->input_scan_number == 0;
    // Some cameras pad the last scan.
    if (code == JWRN_EXTRANEOUS_DATA && common->err->msg_parm.i[1] == JPEG_EOI)
      is_padding = static_cast<Jpeg*>(common->client_data)->has_surplus = true;
    if (level < 0 && !is_padding && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
      fail(common);
  }

  std::string failure_;
  jpeg_error_mgr errors_{};
  std::jmp_buf jump_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

void read_metadata(const jpeg_decompress_struct& state, Image& image) {
  using namespace std::string_view_literals;
  PhotoMetadata photo(image.metadata);
  if (state.density_unit <= 2 && (state.density_unit != 0 || state.X_density != state.Y_density))
    image.metadata.resolution = {1.0 * state.X_density, 1.0 * state.Y_density,
                                 static_cast<Resolution::Unit>(state.density_unit)};
  std::string comment;
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    constexpr auto xmp = "http://ns.adobe.com/xap/1.0/\0"sv;
    constexpr auto photoshop = "Photoshop 3.0\0"sv;
    if (marker->marker == JPEG_COM)
      comment.append(comment.empty() ? "" : "\n").append(data.substr(0, data.find('\0')));
    else if (data.starts_with(exif_prefix))
      photo.read_exif(data);
    else if (data.starts_with(xmp))
      photo.read_xmp(data.substr(xmp.size()));
    else if (data.starts_with(photoshop))
      photo.read_photoshop(data.substr(photoshop.size()));
    else if (data.starts_with("MPF\0"sv))
      photo.leave_out("the further pictures in the file");
  }
  if (!comment.empty()) image.metadata.credits.erase(Credit::comment);
  image.metadata.add(Credit::comment, comment);
  photo.add_notes(image.notes);
}

// Like Photoshop, other programs store a JPEG's inks with 255 for none.
void invert(std::span<unsigned char> inks) {
  for (unsigned char& ink : inks) ink = static_cast<unsigned char>(~ink);
}

// JFIF has only whole numbers, and 300 dots an inch are 118.11 a centimetre.
void set_density(Resolution resolution, jpeg_compress_struct* state) {
  if (!resolution.is_known()) return;
  if (resolution.unit == Resolution::Unit::centimetre && resolution.x != std::round(resolution.x))
    resolution = {resolution.x * 2.54, resolution.y * 2.54, Resolution::Unit::inch};
  if (std::min(resolution.x, resolution.y) < 1 || std::max(resolution.x, resolution.y) > 65535)
    return;
  state->density_unit = static_cast<UINT8>(resolution.unit);
  state->X_density = static_cast<UINT16>(std::lround(resolution.x));
  state->Y_density = static_cast<UINT16>(std::lround(resolution.y));
}

void write_marker(jpeg_compress_struct* state, int marker, std::string_view data) {
  if (data.empty()) return;
  jpeg_write_marker(state, marker, reinterpret_cast<const JOCTET*>(data.data()),
                    static_cast<unsigned>(data.size()));
}

// Some of the image's rows as a JPEG of their own, in one restart interval.
std::string encoded_strip(const Image& image, std::size_t first, std::size_t rows,
                          std::size_t strip_rows, unsigned quality) {
  const Metadata none;
  const Metadata& metadata = first == 0 ? image.metadata : none;
  Metadata in_exif = metadata;
  const auto comment = in_exif.credits.extract(Credit::comment);
  const std::string exif = exif_block(in_exif);
  const bool is_cmyk = image.metadata.colours == Colours::cmyk;
  std::vector<unsigned char> inks(image.row_bytes());
  unsigned long size = 0;
  Jpeg<jpeg_compress_struct> file("libjpeg: ");
  jpeg_compress_struct* const state = &file.state;
  unsigned char* bytes = nullptr;  // Not the file's until the end, since libjpeg reallocates it.
  file.run([&] {
    jpeg_create_compress(state);
    jpeg_mem_dest(state, &bytes, &size);
    state->image_width = static_cast<JDIMENSION>(image.layout.width);
    state->image_height = static_cast<JDIMENSION>(rows);
    state->input_components = static_cast<int>(image.layout.channels);
    state->in_color_space = image.layout.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    if (is_cmyk) state->in_color_space = JCS_CMYK;
    jpeg_set_defaults(state);
    set_density(metadata.resolution, state);
    jpeg_set_quality(state, static_cast<int>(quality), TRUE);
    state->comp_info[0].h_samp_factor = state->comp_info[0].v_samp_factor = 1;  // No subsampling.
    if (strip_rows < image.layout.height)
      state->restart_in_rows = static_cast<int>(strip_rows / DCTSIZE);
    jpeg_start_compress(state, TRUE);
    write_marker(state, JPEG_APP0 + 1, exif);
    if (!metadata.icc_profile.empty())
      jpeg_write_icc_profile(state, reinterpret_cast<const JOCTET*>(metadata.icc_profile.data()),
                             static_cast<unsigned>(metadata.icc_profile.size()));
    if (comment && comment.mapped().size() <= longest_credit)
      write_marker(state, JPEG_COM, comment.mapped());
    for (std::size_t y = first; y < first + rows; ++y) {
      auto* row = const_cast<JSAMPROW>(image.row(y));
      if (is_cmyk) row = std::copy_n(row, inks.size(), inks.data()) - inks.size();
      if (is_cmyk) invert(inks);
      jpeg_write_scanlines(state, &row, 1);
    }
    jpeg_finish_compress(state);
    file.given = bytes;
  });
  return {reinterpret_cast<const char*>(bytes), size};
}

// Where the last of the headers that begins with this marker lies, and where the headers end.
std::pair<std::size_t, std::size_t> find_header(std::string_view jpeg, unsigned char wanted) {
  constexpr unsigned char start_of_scan = 0xDA;
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(jpeg.at(i)); };
  std::size_t found = 0;
  for (std::size_t place = 2;;) {
    const unsigned char marker = byte(place + 1);
    if (marker == wanted) found = place;
    place += 2 + std::size_t{256} * byte(place + 2) + byte(place + 3);
    if (marker == start_of_scan) return {found, place};
  }
}

}  // namespace

Image read_jpeg(std::string_view bytes) {
  Jpeg<jpeg_decompress_struct> file("it is a damaged or unusual JPEG: ");
  jpeg_decompress_struct* const state = &file.state;
  unsigned profile_size = 0;
  file.run([&] {
    jpeg_create_decompress(state);
    jpeg_mem_src(state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    for (const int marker : {JPEG_APP0 + 1, JPEG_APP0 + 2, JPEG_APP0 + 13, JPEG_COM})
      jpeg_save_markers(state, marker, 0xFFFF);
    jpeg_read_header(state, TRUE);
    jpeg_read_icc_profile(state, &file.given, &profile_size);
  });
  const auto channels = static_cast<unsigned>(state->num_components);
  if (channels == 2 || channels > 4) throw Error("it is neither grey, RGB nor CMYK");
  Image image(state->image_width, state->image_height, channels, SampleType::uint8);
  image.metadata.icc_profile.assign(file.given, file.given + profile_size);
  read_metadata(*state, image);
  file.run([&] {
    jpeg_start_decompress(state);
    while (state->output_scanline < state->output_height) {
      JSAMPROW row = image.row(state->output_scanline);
      jpeg_read_scanlines(state, &row, 1);
    }
    jpeg_finish_decompress(state);
  });
  if (file.has_surplus)
    image.notes.emplace_back(
        "ignored bytes after the last pixel, which are padding or a sign of damage");
  if (channels == 4) {
    image.metadata.colours = Colours::cmyk;
    image.metadata.has_alpha = false;
    invert(image.samples<unsigned char>());
  }
  return image;
}

// libjpeg works on one thread. After a restart marker nothing depends on earlier pixels, so strips
// that are encoded apart join into one scan.
void write_jpeg(std::ostream& out, const Image& image, unsigned quality) {
  constexpr std::size_t strip_blocks = 8192;
  constexpr unsigned char start_of_frame = 0xC0;
  const std::size_t height = image.layout.height;
  const std::size_t rows =
      DCTSIZE * detail::divide_up(strip_blocks, detail::divide_up(image.layout.width, DCTSIZE));
  std::vector<std::string> strips(detail::divide_up(height, rows));
  detail::parallel_each(strips.size(), 1, [&](std::size_t i) {
    strips[i] = encoded_strip(image, i * rows, std::min(rows, height - i * rows), rows, quality);
  });
  for (std::size_t i = 0; i < strips.size(); ++i) {
    std::string& strip = strips[i];
    const auto [frame, scan] = find_header(strip, start_of_frame);
    strip[frame + 5] = static_cast<char>(height >> 8);
    strip[frame + 6] = static_cast<char>(height);
    if (i + 1 < strips.size()) strip.back() = static_cast<char>(JPEG_RST0 + i % 8);
    out << std::string_view(strip).substr(i == 0 ? 0 : scan);
  }
}

}  // namespace kernwell::image
