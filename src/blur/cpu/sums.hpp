#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "blur/cpu/simd.hpp"
#include "blur/rules.hpp"

// The row and column passes, which add taps in the order that kernels/blur_rules.h sets. Both work
// on whole vectors, so all arrays are padded to a cache line.
namespace kernwell::blur::cpu {

// Sums in flight: enough to keep two FMA units busy.
constexpr std::size_t batch = 8;

template <class T>
struct Rows {
  T* first;
  std::size_t stride;

  T* operator[](std::size_t row) const { return first + row * stride; }
};

template <class Sum, class Vector>
void add_block(Sum* total, Vector& sum, std::size_t first_tap) {
  if (first_tap != 0) {
    Vector before;
    load(before, total);
    sum += before;
  }
  store(total, sum);
}

template <class Simd, std::size_t Vectors>
using Sums = std::array<typename Simd::Vector, Vectors>;

template <class Simd, std::size_t Vectors, class Sum>
void add_loaded_tap(Sums<Simd, Vectors>& sums, const Sum& weight, const Sum* values) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Vectors; ++i) {
    typename Simd::Vector loaded;
    load(loaded, values + i * Simd::lanes);
    Simd::add_product(sums[i], weight, loaded);
  }
}

// Adds up to a vector's width of adjacent taps. Loads that straddle cache lines would run at half
// the rate of the FMAs, so some of the vectors are shifted out of aligned ones instead.
template <class Simd, std::size_t Vectors, class Sum, std::size_t... Taps>
void add_adjacent_taps(Sums<Simd, Vectors>& sums, std::span<const Sum> weights, const Sum* values,
                       std::index_sequence<Taps...>) {
  Sums<Simd, Vectors + 1> aligned;
#pragma GCC unroll 9
  for (std::size_t i = 0; i <= Vectors; ++i) load(aligned[i], values + i * Simd::lanes);
  const auto add = [&]<std::size_t Tap>(std::integral_constant<std::size_t, Tap>) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Vectors; ++i) {
      typename Simd::Vector shifted;
      if (Tap != 0 && i % 2 != 0) {
        load(shifted, values + i * Simd::lanes + Tap);
      } else {
        Simd::template shift<Tap>(shifted, aligned[i], aligned[i + 1]);
      }
      Simd::add_product(sums[i], weights[Tap], shifted);
    }
    return Tap + 1 < weights.size();
  };
  (add(std::integral_constant<std::size_t, Taps>{}) && ...);
}

template <class Simd, std::size_t Vectors, class Sum>
void sum_vectors_across(const Sum* values, std::size_t step, std::span<const Sum> weights,
                        Sum* totals) {
  for (std::size_t first = 0; first < weights.size(); first += TAP_BLOCK) {
    const std::size_t end = std::min(weights.size(), first + TAP_BLOCK);
    Sums<Simd, Vectors> sums{};
    std::size_t tap = first;
    if constexpr (Simd::can_shift) {
      for (; step == 1 && tap < end; tap += Simd::lanes) {
        add_adjacent_taps<Simd>(sums, weights.subspan(tap, end - tap), values + tap,
                                std::make_index_sequence<Simd::lanes>{});
      }
    }
    for (; tap < end; ++tap) add_loaded_tap<Simd>(sums, weights[tap], values + tap * step);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Vectors; ++i) add_block(totals + i * Simd::lanes, sums[i], first);
  }
}

// totals[i] is the weighted sum of values[i], values[i + step] and so on.
template <class Simd, class Sum>
void sum_across(const Sum* values, std::size_t step, std::span<const Sum> weights,
                std::size_t count, Sum* totals) {
  std::size_t i = 0;
  for (; i + batch * Simd::lanes < count + Simd::lanes; i += batch * Simd::lanes)
    sum_vectors_across<Simd, batch>(values + i, step, weights, totals + i);
  for (; i < count; i += Simd::lanes)
    sum_vectors_across<Simd, 1>(values + i, step, weights, totals + i);
}

// A window of rows slides through registers, so that each vector that is loaded serves all sums.
template <class Simd, class Sum>
void sum_block_down(const Sum* const* rows, std::size_t column, std::span<const Sum> weights,
                    Sums<Simd, batch>& sums) {
  Sums<Simd, batch> window;
#pragma GCC unroll 8
  for (std::size_t i = 0; i + 1 < batch; ++i) load(window[i], rows[i] + column);
  for (std::size_t first = 0;; first += batch) {
#pragma GCC unroll 8
    for (std::size_t turn = 0; turn < batch; ++turn) {
      const std::size_t tap = first + turn;
      if (tap == weights.size()) return;
      load(window[(turn + batch - 1) % batch], rows[tap + batch - 1] + column);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < batch; ++i)
        Simd::add_product(sums[i], weights[tap], window[(turn + i) % batch]);
    }
  }
}

// Row i of `totals`, for each i in a batch, is the weighted sum of rows[i], rows[i + 1] and so on.
template <class Simd, class Sum>
void sum_down(const Sum* const* rows, std::span<const Sum> weights, std::size_t count,
              Rows<Sum> totals) {
  for (std::size_t first = 0; first < weights.size(); first += TAP_BLOCK) {
    const auto block =
        weights.subspan(first, std::min<std::size_t>(TAP_BLOCK, weights.size() - first));
    for (std::size_t column = 0; column < count; column += Simd::lanes) {
      Sums<Simd, batch> sums{};
      sum_block_down<Simd>(rows + first, column, block, sums);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < batch; ++i) add_block(totals[i] + column, sums[i], first);
    }
  }
}

template <class Simd, std::size_t Vectors, class Sum, class Place>
void sum_vectors_of_pairs(const Place& place, std::size_t column, std::span<const Sum> weights,
                          Sum* totals) {
  const std::size_t last_place = 2 * (weights.size() - 1);
  for (std::size_t first = 0; first < weights.size(); first += TAP_BLOCK) {
    Sums<Simd, Vectors> sums{};
    for (std::size_t tap = first; tap < std::min(weights.size(), first + TAP_BLOCK); ++tap) {
      const Sum* const earlier = place(tap) + column;
      const Sum* const later = place(last_place - tap) + column;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Vectors; ++i) {
        typename Simd::Vector difference;  // As half_difference() computes it.
        typename Simd::Vector loaded;
        load(difference, earlier + i * Simd::lanes);
        load(loaded, later + i * Simd::lanes);
        difference *= Sum{-0.5};
        Simd::add_product(difference, Sum{0.5}, loaded);
        Simd::add_product(sums[i], weights[tap], difference);
      }
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Vectors; ++i)
      add_block(totals + column + i * Simd::lanes, sums[i], first);
  }
}

// An odd filter, in either direction. place(i) gives the values at place i of the filter's span.
template <class Simd, class Sum, class Place>
void sum_pairs(const Place& place, std::span<const Sum> weights, std::size_t count, Sum* totals) {
  constexpr std::size_t vectors = 4;
  std::size_t i = 0;
  for (; i + vectors * Simd::lanes < count + Simd::lanes; i += vectors * Simd::lanes)
    sum_vectors_of_pairs<Simd, vectors>(place, i, weights, totals);
  for (; i < count; i += Simd::lanes) sum_vectors_of_pairs<Simd, 1>(place, i, weights, totals);
}

}  // namespace kernwell::blur::cpu
