#pragma once

#include <optional>
#include <variant>

#include "device_arrays.hpp"

namespace kernwell::python {

// What the source shows of a parameter; see kernwell/_signatures.py.
struct Parameter {
  enum class Kind { unknown, value, pointer, local };
  Kind kind = Kind::unknown;
  DlpackType type{};          // Of the value or the elements; 0 bits if it is not known.
  std::size_t alignment = 0;  // That a pointer needs.
  unsigned width = 1;         // Of a vector.
};

// A value that Python has already given its parameter's type.
struct PackedValue {
  std::string bytes;
};

using WorkItems = std::variant<std::size_t, Grid>;

// From an int or a tuple, and None or a group's. Unset for anything else.
std::optional<WorkItems> work_items_of(nb::handle work_items, nb::handle group);

// A kernel, and the short way from Python's objects to a launch. Whatever that does not take is
// left to kernwell/_kernels.py, which converts it or says what is wrong.
class Launcher {
 public:
  // `lenders` maps the type of another library's arrays to two functions of an array: for its
  // DLPack capsule, and for its library's current stream. The first gives None for an array on the
  // host. `scalar_type` is NumPy's integers and floats.
  Launcher(std::shared_ptr<SharedQueue> owner, Kernel kernel, std::vector<Parameter> parameters,
           nb::dict lenders, nb::object scalar_type, nb::object listener);

  // Returns false, and launches nothing, unless every argument is ready for the device.
  bool try_launch(nb::handle work_items, nb::handle group, const nb::tuple& arguments);

 private:
  struct Call;
  bool add_array(nb::handle argument, const Parameter& parameter, Call& call) const;
  bool add_value(nb::handle argument, const Parameter& parameter, Call& call) const;
  void build_for(const WorkItems& work_items) const;

  std::shared_ptr<SharedQueue> owner_;
  Kernel kernel_;
  std::vector<Parameter> parameters_;
  nb::dict lenders_;
  nb::object scalar_type_;
  nb::object listener_;
};

}  // namespace kernwell::python
