#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <kernwell/runtime.hpp>
#include <optional>

#include "calls.hpp"

namespace kernwell::python {
namespace {

using std::uint8_t;
using Bytes = nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WritableBytes = nb::ndarray<uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
// An index among the arrays, or a value.
using Argument = std::variant<std::size_t, Bytes>;

struct UserProgram {
  Queue queue;
  Program program;
};

UserProgram compile(const std::string& name, const std::string& source,
                    std::map<std::string, std::string> defines, Precision precision,
                    unsigned group_size, const std::string& selector, nb::handle listener) {
  const ProgramOptions options{std::move(defines), precision, group_size};
  std::optional<UserProgram> compiled;
  run(listener, [&](const Monitor& monitor) {
    const Device device({.selector = selector, .monitor = monitor});
    keep_started(device.info());
    compiled = {Queue(device), Program(device, std::vector<SourceFile>{{name, source}}, options)};
  });
  return std::move(compiled).value();
}

void launch(UserProgram& own, const std::string& kernel, std::size_t work_items,
            const std::vector<Argument>& arguments, const std::vector<Bytes>& arrays,
            const std::vector<std::pair<std::size_t, WritableBytes>>& results,
            nb::handle listener) {
  run(listener, [&](const Monitor&) {
    std::vector<Buffer<uint8_t>> buffers;
    buffers.reserve(arrays.size());
    for (const Bytes& array : arrays)
      buffers.push_back(own.queue.upload(std::span(array.data(), array.size())));
    std::vector<KernelArgument> list;
    for (const Argument& argument : arguments) {
      if (const Bytes* value = std::get_if<Bytes>(&argument)) {
        list.emplace_back(std::as_bytes(std::span(value->data(), value->size())));
      } else {
        list.emplace_back(buffers.at(std::get<std::size_t>(argument)));
      }
    }
    own.queue.launch_with(own.program.kernel(kernel), work_items, list);
    own.queue.finish();
    for (const auto& [index, array] : results)
      own.queue.read(buffers.at(index), {array.data(), array.size()});
  });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::enum_<Precision>(module, "Precision")
      .value("strict", Precision::strict)
      .value("fast", Precision::fast)
      .value("driver", Precision::driver);
  nb::class_<UserProgram>(module, "Program")
      .def(nb::new_(&compile))
      .def("device", [](const UserProgram& own) { return own.queue.device().info().id; })
      .def("group_size", [](const UserProgram& own) { return own.program.group_size(); })
      .def("require_kernel",
           [](const UserProgram& own, const std::string& name) {
             run_here([&] { static_cast<void>(own.program.kernel(name)); });
           })
      .def("launch", launch);
}

}  // namespace kernwell::python
