#include "blur/cpu/samples.hpp"

namespace kernwell::blur::cpu {
namespace {

// The types that are summed in floats; doubles take all.
template <class Sum, class T>
constexpr bool is_summed_in = std::is_same_v<Sum, double> || std::is_same_v<T, float> ||
                              (sizeof(T) <= 2 && !std::is_signed_v<T>);

// Doubles have many types of sample, and gain little from wider vectors.
template <class Sum>
constexpr std::size_t widest_vector = std::is_same_v<Sum, float> ? 64 : 32;

template <class T>
constexpr unsigned top = image::top_level(sample_type_of<T>);

template <std::size_t Channels, class Sum, class Combine>
void combine_with_alpha(Sum* values, std::size_t count, const Combine& combine) {
  for (std::size_t first = 0; first < count; first += Channels) {
    for (std::size_t c = 0; c + 1 < Channels; ++c)
      values[first + c] = combine(values[first + c], values[first + Channels - 1]);
  }
}

template <class Sum, class Combine>
void combine_with_alpha(const Pass& pass, Sum* values, std::size_t count, const Combine& combine) {
  if (pass.channels == 2) return combine_with_alpha<2>(values, count, combine);
  combine_with_alpha<4>(values, count, combine);
}

template <class T, class Sum>
void decode_as(const Pass& pass, const T* __restrict samples, std::size_t count,
               Sum* __restrict values) {
  if constexpr (top<T> != 0) {
    if (pass.decodes_srgb) {
      for (std::size_t i = 0; i < count; ++i) values[i] = pass.linear_table[samples[i]];
      for (std::size_t i = pass.channels - 1; pass.has_alpha && i < count; i += pass.channels)
        values[i] = samples[i];
      return;
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<T, Half>)
      values[i] = float_from_half(samples[i].bits);
    else
      values[i] = static_cast<Sum>(samples[i]);
  }
}

template <class T, class Sum>
void round_to_levels(const EpilogueOf<Sum> epilogue, const Sum* __restrict values,
                     std::size_t count, std::size_t step, T* __restrict samples) {
  if constexpr (std::is_same_v<Sum, double>) {
    for (std::size_t i = 0; i < count; i += step)
      samples[i] = static_cast<T>(whole_number(values[i], epilogue));
  } else if (epilogue.floors != 0) {
    for (std::size_t i = 0; i < count; i += step)
      samples[i] = static_cast<T>(floor_level(values[i], top<T>));
  } else {
    for (std::size_t i = 0; i < count; i += step)
      samples[i] = static_cast<T>(nearest_level(values[i], top<T>));
  }
}

template <class T, class Sum>
void encode_srgb(const Pass& pass, const Sum* __restrict values, std::size_t count,
                 T* __restrict samples) {
  const float* linear_table = pass.linear_table.data();
  for (std::size_t i = 0; i < count; ++i)
    samples[i] = static_cast<T>(srgb_level(static_cast<float>(values[i]), linear_table, top<T>));
  const std::size_t alpha = pass.channels - 1;
  if (pass.has_alpha)
    round_to_levels(pass.epilogue_in<Sum>(), values + alpha, count - alpha, pass.channels,
                    samples + alpha);
}

template <class T, class Sum>
void encode_as(const Pass& pass, const Sum* __restrict values, std::size_t count,
               T* __restrict samples) {
  if constexpr (std::is_integral_v<T>) {
    if constexpr (top<T> != 0) {
      if (pass.encodes_srgb) return encode_srgb(pass, values, count, samples);
    }
    round_to_levels(pass.epilogue_in<Sum>(), values, count, 1, samples);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (std::is_same_v<T, Half>)
        samples[i].bits = static_cast<ushort>(half_from_float(static_cast<float>(values[i])));
      else if constexpr (std::is_same_v<T, float>)
        samples[i] = as_float(canonical_bits(static_cast<float>(values[i])));
      else
        samples[i] = canonical_double(values[i]);
    }
  }
}

void store_floats(const fp32::Epilogue epilogue, const float* __restrict sums, std::size_t count,
                  float* __restrict samples) {
  for (std::size_t i = 0; i < count; ++i)
    samples[i] = as_float(canonical_bits(without_headroom(sums[i], epilogue)));
}

// finished() in steps, so that each loop is simple.
template <class Sum>
void finish(const EpilogueOf<Sum> epilogue, Sum* __restrict sums, const Sum* __restrict partial,
            std::size_t count) {
  const auto combine = [&](auto combination) {
    for (std::size_t i = 0; i < count; ++i)
      sums[i] = combined(sums[i], combination < ADD ? 0 : partial[i], combination, epilogue.amount);
  };
  switch (epilogue.combination) {
    case TAKE_SQUARE: combine(std::integral_constant<int, TAKE_SQUARE>{}); break;
    case ADD: combine(std::integral_constant<int, ADD>{}); break;
    case ADD_SQUARE: combine(std::integral_constant<int, ADD_SQUARE>{}); break;
    case SUBTRACT: combine(std::integral_constant<int, SUBTRACT>{}); break;
    case SHARPEN: combine(std::integral_constant<int, SHARPEN>{}); break;
    default: break;
  }
  if (epilogue.takes_root != 0) {
    for (std::size_t i = 0; i < count; ++i) sums[i] = square_root(sums[i]);
  }
  for (std::size_t i = 0; i < count; ++i) sums[i] = clipped(sums[i] * epilogue.scale, epilogue);
}

}  // namespace

template <class Sum>
void decode(const Pass& pass, detail::InstructionSet set, const std::byte* samples,
            std::size_t count, Sum* values) {
  detail::run_with<widest_vector<Sum>>(set, [&](auto /*bytes*/) {
    image::with_sample_type(pass.source, [&]<class T>(T /*sample*/) {
      if constexpr (is_summed_in<Sum, T>)
        decode_as(pass, reinterpret_cast<const T*>(samples), count, values);
    });
    if (pass.premultiplies) combine_with_alpha(pass, values, count, std::multiplies{});
  });
}

template <class Sum>
void encode(const Pass& pass, detail::InstructionSet set, Sum* sums, const Sum* partial,
            std::size_t count, std::byte* samples) {
  detail::run_with<widest_vector<Sum>>(set, [&, sums, count](auto /*bytes*/) {
    const EpilogueOf<Sum> epilogue = pass.epilogue_in<Sum>();
    if constexpr (std::is_same_v<Sum, float>) {
      // The usual case for floats is one loop.
      if (pass.result == SampleType::float32 && !pass.unpremultiplies && !pass.has_epilogue &&
          pass.has_headroom())
        return store_floats(epilogue, sums, count, reinterpret_cast<float*>(samples));
      if (pass.has_headroom()) {
        for (std::size_t i = 0; i < count; ++i) sums[i] = without_headroom(sums[i], epilogue);
      }
    }
    if (pass.unpremultiplies)
      combine_with_alpha(pass, sums, count,
                         [](Sum colour, Sum alpha) { return unpremultiplied(colour, alpha); });
    if (pass.has_epilogue) finish(epilogue, sums, partial, count);
    image::with_sample_type(pass.result, [&]<class T>(T /*sample*/) {
      if constexpr (is_summed_in<Sum, T>)
        encode_as(pass, sums, count, reinterpret_cast<T*>(samples));
    });
  });
}

template void decode(const Pass&, detail::InstructionSet, const std::byte*, std::size_t, float*);
template void decode(const Pass&, detail::InstructionSet, const std::byte*, std::size_t, double*);
template void encode(const Pass&, detail::InstructionSet, float*, const float*, std::size_t,
                     std::byte*);
template void encode(const Pass&, detail::InstructionSet, double*, const double*, std::size_t,
                     std::byte*);

}  // namespace kernwell::blur::cpu
