#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "image/metadata.hpp"

namespace kernwell::image {

constexpr std::string_view exif_prefix{"Exif\0\0", 6};
// Five of these fit the 64 KiB of an EXIF block.
constexpr std::size_t longest_credit = 12000;

// Takes the credits, the resolution and the orientation from the blocks that photographs carry in
// any format. No block is ever copied, so that nothing unknown reaches an output.
class PhotoMetadata {
 public:
  explicit PhotoMetadata(Metadata& metadata) : metadata_(metadata) {}

  void read_exif(std::string_view block);  // With or without its prefix.
  void read_xmp(std::string_view packet);
  void read_iptc(std::string_view records);
  void read_photoshop(std::string_view resources);

  void leave_out(const std::string& thing);
  void add_notes(std::vector<std::string>& notes) const;

 private:
  Metadata& metadata_;
  std::vector<std::string> left_out_;
};

// A new block, with its prefix, of the credits and the resolution. Empty if there are none.
std::string exif_block(const Metadata& metadata);
// For a description that has no other place. Empty if that is.
std::string xmp_packet(std::string_view description);

}  // namespace kernwell::image
