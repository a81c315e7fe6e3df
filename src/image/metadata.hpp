#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace kernwell::image {

// The transfer function of colour samples. Measurements, such as counts or depths, have none.
enum class Transfer { none, srgb, linear };

// What a pixel's first channels mean. Any alpha follows them, and any other channels follow that.
enum class Colours { grey, white_is_zero, rgb, cmyk };

// The texts that pass from any format to any other. Whatever is not listed may give away what a
// blur hides, as a preview or a GPS position does, and so is never read.
enum class Credit { title, artist, copyright, description, comment };
using Credits = std::map<Credit, std::string>;

// Pixels in a unit of length. Without a unit, it gives only a pixel's shape.
struct Resolution {
  enum class Unit { none, inch, centimetre };  // Numbered as in JFIF; TIFF and EXIF add 1.

  double x = 0;  // 0 if it is unknown.
  double y = 0;
  Unit unit = Unit::none;

  [[nodiscard]] bool is_known() const { return x > 0 && y > 0 && x < 4e9 && y < 4e9; }
};

struct ExrDetails;
struct TiffDetails;

// What a file says about its pixels, to be written again with them.
struct Metadata {
  struct Chunk {
    std::string name;
    std::string data;
  };

  // Keeps the first text of each kind that is not blank, in UTF-8.
  void add(Credit credit, std::string_view text);

  Colours colours = Colours::grey;
  bool has_alpha = false;
  bool is_premultiplied = false;
  Transfer transfer = Transfer::none;
  // The sample that stands for white, or 0 for an integer type's greatest value and a float's 1.
  double maxval = 0;
  unsigned orientation = 1;  // As in EXIF. Only a TIFF that stays one is not turned upright.

  std::string icc_profile;
  Resolution resolution;
  Credits credits;

  std::vector<Chunk> png_chunks;  // The chunks on colour space.
  bool is_lossless_webp = false;
  bool has_exr_colours = false;
  bool keeps_exr_halves = true;
  std::shared_ptr<const ExrDetails> exr;
  std::shared_ptr<const TiffDetails> tiff;
};

}  // namespace kernwell::image
