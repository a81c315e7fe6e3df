#pragma once

#include <vector>

#include "blur/filter.hpp"
#include "image/levels.hpp"

namespace kernwell::blur {

constexpr std::size_t max_channels = 4;

// One reading and writing of an array, which it takes for a stack of images. It filters their rows
// by `x`, and then their columns by `y`. Either may be the identity, and then has any length.
struct Pass {
  Filter x;
  Filter y;
  // The array's axis that comes first among the filtered ones, and the samples in a step along it.
  std::size_t length = 1;
  std::size_t inner = 1;
  bool is_across = false;  // Whether that axis is x.
  bool is_batch = false;   // Whether that axis is y, and there are several images.
  unsigned channels = 1;

  SampleType source = SampleType::float32;
  SampleType result = SampleType::float32;
  bool in_doubles = false;
  double cval = 0;

  bool has_alpha = false;
  bool premultiplies = false;
  bool unpremultiplies = false;
  bool decodes_srgb = false;
  bool encodes_srgb = false;
  std::vector<float> linear_table{};  // See srgb_level().

  bool has_epilogue = false;  // If not, finished() would change no stored sample.
  fp64::Epilogue epilogue{.headroom = 1,
                          .amount = 0,
                          .scale = 1,
                          .least = -HUGE_VAL,
                          .most = HUGE_VAL,
                          .floor_slack = 0,
                          .combination = TAKE,
                          .takes_root = 0,
                          .is_integer = 0,
                          .floors = 0};

  [[nodiscard]] std::size_t row_samples() const { return is_across ? length * inner : inner; }
  [[nodiscard]] bool has_headroom() const { return epilogue.headroom != 1; }

  template <class Sum>
  [[nodiscard]] EpilogueOf<Sum> epilogue_in() const {
    const auto narrowed = [](double value) { return static_cast<Sum>(value); };
    return {narrowed(epilogue.headroom), narrowed(epilogue.amount),
            narrowed(epilogue.scale),    narrowed(epilogue.least),
            narrowed(epilogue.most),     narrowed(epilogue.floor_slack),
            epilogue.combination,        epilogue.takes_root,
            epilogue.is_integer,         epilogue.floors};
  }

  // Whether the kernels that load packs of samples can take it. Only such a pass filters two axes.
  [[nodiscard]] bool is_plain() const {
    return !in_doubles && cval == 0 && !x.is_odd && !y.is_odd && source != SampleType::float16 &&
           result != SampleType::float16;
  }
};

template <class Sum>
std::vector<Sum> weights_in(const Filter& filter) {
  if constexpr (std::is_same_v<Sum, float>)
    return filter.float_weights();
  else
    return filter.weights;
}

}  // namespace kernwell::blur
