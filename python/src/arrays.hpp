#pragma once

#include <nanobind/ndarray.h>

#include <vector>

#include "bindings.hpp"

namespace kernwell::python {

// Hands a vector to NumPy without a copy. `Shown` has the same size as its elements.
template <class Shown, class T>
nb::object to_array(std::vector<T> values) {
  static_assert(sizeof(Shown) == sizeof(T));
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* done) noexcept { delete static_cast<std::vector<T>*>(done); });
  return nb::ndarray<nb::numpy, Shown>(kept->data(), {kept->size()}, owner).cast();
}

template <class T>
using GivenVector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

}  // namespace kernwell::python
