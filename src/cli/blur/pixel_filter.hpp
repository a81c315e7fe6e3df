#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "blur/engine.hpp"
#include "blur/verification.hpp"
#include "cli/blur/blur_flags.hpp"
#include "image/tiff/axes.hpp"

namespace kernwell::cli {

struct BlurOutcome {
  [[nodiscard]] bool has_failed() const {
    return verification && !verification->within_tolerance();
  }

  ImageLayout layout;  // Of the first page.
  SampleType type{};
  std::size_t pages = 1;
  DeviceInfo device{};
  std::optional<blur::Verification> verification{};
  double read_seconds = 0;
  double blur_seconds = 0;
  double write_seconds = 0;
};

// Does `step`, and names the file in its errors.
template <class Step>
auto writing(const std::string& output, const Step& step) try {
  return step();
} catch (const FileError&) {
  throw;
} catch (const Error& error) {
  throw FileError("cannot write " + output + ": " + error.what());
}

// An array of pixels: like pages along some axes, or some rows of one page.
struct PixelArray {
  const image::Header& page;
  std::vector<image::PageAxis> page_axes;
  std::size_t rows;  // Of a page.
};

// Applies the flags to the pixels of files. It keeps its devices and kernels.
class PixelFilter {
 public:
  explicit PixelFilter(const BlurFlags& flags) : flags_(flags) {}

  [[nodiscard]] const BlurFlags& flags() const { return flags_; }
  [[nodiscard]] image::Header result_for(const image::Header& source) const;
  // Where the result may not be what its user expects.
  [[nodiscard]] std::vector<std::string> cautions_for(const image::Header& source) const;
  void warn(const std::string& file, const std::vector<std::string>& warnings) const;

  // Along the array's first axis.
  [[nodiscard]] blur::Reach reach(const PixelArray& array) const;
  // Writes the `wanted` part of the first axis, and adds to the outcome.
  void apply(const PixelArray& array, const unsigned char* source, unsigned char* result,
             blur::Range wanted, BlurOutcome& outcome);

  // For a caller that reports the progress of a larger job itself.
  void report_progress(bool reports) { reports_progress_ = reports; }

 private:
  [[nodiscard]] SampleType result_type(const image::Header& source) const;
  [[nodiscard]] bool weighs_by_alpha(const image::Header& source) const;
  [[nodiscard]] FilterOptions options_for(const PixelArray& array) const;
  [[nodiscard]] blur::Arrays arrays_for(const PixelArray& array) const;

  const BlurFlags& flags_;
  bool reports_progress_ = true;
  // By all in which the options of two arrays can differ.
  std::map<std::tuple<std::string, bool, std::optional<double>>, std::unique_ptr<blur::Engine>>
      engines_;
};

}  // namespace kernwell::cli
