#pragma once

#include <cstddef>
#include <cstdint>
#include <kernwell/blur.hpp>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

namespace kernwell {

/// The bits of an IEEE 754 half-precision number.
struct Half {
  std::uint16_t bits = 0;
};

/// The type of an array's samples, by NumPy's name.
enum class SampleType {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float16,
  float32,
  float64
};

/// A C++ type that an array can hold.
template <class T>
concept Sample = (std::integral<T> && !std::same_as<T, bool>) || std::same_as<T, Half> ||
                 std::same_as<T, float> || std::same_as<T, double>;

/// The SampleType of a C++ type.
template <Sample T>
constexpr SampleType sample_type_of = [] {
  if (std::is_same_v<T, Half>) return SampleType::float16;
  if (std::is_floating_point_v<T>)
    return sizeof(T) == sizeof(float) ? SampleType::float32 : SampleType::float64;
  const int size_rank = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T) / 2);
  return static_cast<SampleType>(2 * size_rank + (std::is_signed_v<T> ? 1 : 0));
}();

/// What is computed from the Gaussians along the axes.
enum class FilterKind {
  /// A Gaussian, or one of its derivatives, along each axis in turn.
  gaussian,
  /// The length of the vector of first derivatives. As in SciPy, the derivative along an axis is
  /// taken with that axis's border on all axes.
  gradient_magnitude,
  /// The sum of the second derivatives, with borders as for the gradient.
  laplace,
  /// The blur with `sigma`, less the blur with `high_sigma`.
  difference,
  /// source + amount * (source - blur).
  unsharp_mask,
};

/// The Gaussian along one axis of an array.
struct GaussianAxis {
  std::size_t axis = 0;  ///< An index into the shape.
  double sigma = 0;      ///< In samples, from 0, which leaves the axis as it is, to 1,000,000.
  unsigned order = 0;    ///< Of the derivative, up to 10. Only for FilterKind::gaussian.
  Border border = Border::reflect;
  std::optional<std::size_t> radius{};  ///< If unset, int(truncate * sigma + 0.5).
  std::optional<double> high_sigma{};   ///< For FilterKind::difference; if unset, 1.6 * sigma.
};

/// All that decides a filter's result, apart from the array.
struct FilterOptions {
  FilterKind kind = FilterKind::gaussian;
  std::vector<GaussianAxis> axes{};
  double truncate = 4;
  /// What lies beyond a Border::constant. Axes are filtered in ascending order, each with this
  /// value beyond its ends, as in SciPy.
  double cval = 0;
  double amount = 1;  ///< For FilterKind::unsharp_mask.
  /// The result is multiplied by `scale`, and then clipped to `least` and `most`.
  double scale = 1;
  std::optional<double> least{};
  std::optional<double> most{};
  Rounding rounding = Rounding::nearest;  ///< For an integer result, which also saturates.
  /// These three are as in BlurOptions, and only for a plain blur. The last axis has the channels.
  bool normalized = true;
  bool linear = false;
  bool straight_alpha = false;
  Monitor monitor{};
};

/// The lengths of a packed array's axes. Samples along the last one are adjacent.
using Shape = std::vector<std::size_t>;

/// SciPy's Gaussian filters for arrays of any shape, with the same bytes on every device. Sums are
/// in fp32 if source and result are both among uint8, uint16, Half and float. Otherwise, and for a
/// radius above 9,000, they are in fp64, which the device must support. It keeps its kernels and
/// weights from one array to the next. One thread may use it at a time.
class GaussianFilter {
 public:
  /// The device opens at the first array. Under "auto", the CPU takes over from a device that
  /// fails. Throws UsageError for options that are out of range.
  explicit GaussianFilter(const FilterOptions& options, DeviceRequest request = {});
  GaussianFilter(const FilterOptions& options, const Queue& queue);

  /// Filters host arrays, which may overlap. An array that does not fit the device is tiled.
  template <Sample Source, Sample Result>
  void apply(const Source* source, Result* result, const Shape& shape) {
    apply(source, sample_type_of<Source>, result, sample_type_of<Result>, shape);
  }
  void apply(const void* source, SampleType source_type, void* result, SampleType result_type,
             const Shape& shape);

  /// Filters one buffer into another, on the queue given to the constructor. Does not wait.
  template <Sample Source, Sample Result>
  void apply(const Buffer<Source>& source, Buffer<Result>& result, const Shape& shape) {
    if constexpr (std::is_same_v<Source, Result>) check_apart(&source == &result);
    apply(KernelArgument(source), sample_type_of<Source>, KernelArgument(result),
          sample_type_of<Result>, shape,
          source.size() < result.size() ? source.size() : result.size());
  }

  /// Where the last array was filtered.
  [[nodiscard]] DeviceInfo device() const;

 private:
  static void check_apart(bool is_same_buffer);
  void apply(const KernelArgument& source, SampleType source_type, const KernelArgument& result,
             SampleType result_type, const Shape& shape, std::size_t buffer_size);

  class State;
  std::shared_ptr<State> engine_;
};

}  // namespace kernwell
