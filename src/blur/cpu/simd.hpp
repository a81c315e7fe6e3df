#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

// A vector of sums for each instruction set. Vectors go by reference, since the code between the
// dispatch and these functions is not itself compiled for their registers until it is inlined.
namespace kernwell::blur::cpu {

constexpr std::size_t cache_line = 64;

template <class Number, std::size_t Bytes>
struct VectorOf {
  using Sum = Number;
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef Number Vector __attribute__((vector_size(Bytes)));
  static constexpr std::size_t lanes = Bytes / sizeof(Number);
  static constexpr bool can_shift = false;
};

// std::fma is one instruction wherever there is one, and otherwise slow but as exact.
template <class Number, std::size_t Bytes>
struct Simd : VectorOf<Number, Bytes> {
  using Vector = typename VectorOf<Number, Bytes>::Vector;

  static void add_product(Vector& sum, const Number& weight, const Vector& values) {
    for (std::size_t i = 0; i < Simd::lanes; ++i) sum[i] = std::fma(weight, values[i], sum[i]);
  }
};

#ifdef __x86_64__

template <>
struct Simd<float, 32> : VectorOf<float, 32> {
  [[gnu::target("avx2,fma")]] static void add_product(Vector& sum, const float& weight,
                                                      const Vector& values) {
    sum = _mm256_fmadd_ps(_mm256_set1_ps(weight), values, sum);
  }
};

template <>
struct Simd<double, 32> : VectorOf<double, 32> {
  [[gnu::target("avx2,fma")]] static void add_product(Vector& sum, const double& weight,
                                                      const Vector& values) {
    sum = _mm256_fmadd_pd(_mm256_set1_pd(weight), values, sum);
  }
};

template <>
struct Simd<double, 64> : VectorOf<double, 64> {
  [[gnu::target("avx512f")]] static void add_product(Vector& sum, const double& weight,
                                                     const Vector& values) {
    sum = _mm512_fmadd_pd(_mm512_set1_pd(weight), values, sum);
  }
};

template <>
struct Simd<float, 64> : VectorOf<float, 64> {
  static constexpr bool can_shift = true;

  [[gnu::target("avx512f")]] static void add_product(Vector& sum, const float& weight,
                                                     const Vector& values) {
    sum = _mm512_fmadd_ps(_mm512_set1_ps(weight), values, sum);
  }

  // The lanes from number `By` on, of `low` followed by `high`.
  template <int By>
  [[gnu::target("avx512f")]] static void shift(Vector& to, const Vector& low, const Vector& high) {
    to = _mm512_castsi512_ps(
        _mm512_maskz_alignr_epi32(0xFFFF, _mm512_castps_si512(high), _mm512_castps_si512(low), By));
  }
};

#endif

template <class Vector, class Sum>
void load(Vector& vector, const Sum* from) {
  std::memcpy(&vector, from, sizeof vector);
}

template <class Vector, class Sum>
void store(Sum* to, const Vector& vector) {
  std::memcpy(to, &vector, sizeof vector);
}

}  // namespace kernwell::blur::cpu
