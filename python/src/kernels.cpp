#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "kernel_launch.hpp"
#include "runtime/program/user_source.hpp"

namespace kernwell::python {
namespace {

struct Source {
  std::string name;
  std::string text;
  ProgramOptions options;

  [[nodiscard]] std::vector<SourceFile> files() const { return {{name, text}}; }
};

struct UserProgram {
  std::shared_ptr<SharedQueue> owner;
  Program program;
};

Source make_source(std::string name, std::string text, std::map<std::string, std::string> defines,
                   unsigned group_size, std::vector<std::string> include_folders) {
  return {std::move(name),
          std::move(text),
          {.defines = std::move(defines),
           .group_size = group_size,
           .include_folders = std::move(include_folders)}};
}

UserProgram compile(const Source& source, Precision precision, const std::string& selector,
                    nb::handle listener) {
  ProgramOptions options = source.options;
  options.precision = precision;
  std::optional<UserProgram> compiled;
  run(listener, [&](const Monitor& monitor) {
    const auto owner =
        SharedQueue::open({.selector = selector,
                           .monitor = monitor,
                           .prefers_opencl = is_plain_opencl(source.files(), options)});
    compiled = {owner, Program(owner->queue.device(), source.files(), options, monitor)};
  });
  return std::move(compiled).value();
}

Launcher launcher_for(
    const UserProgram& own, const std::string& name,
    const std::vector<std::tuple<int, DlpackType, std::size_t, unsigned>>& described,
    const nb::dict& lenders, const nb::object& scalar_type, const nb::object& listener) {
  std::vector<Parameter> parameters;
  parameters.reserve(described.size());
  for (const auto& [kind, type, alignment, width] : described)
    parameters.push_back({static_cast<Parameter::Kind>(kind), type, alignment, width});
  std::optional<Kernel> kernel;
  run_here([&] { kernel = own.program.kernel(name); });
  return {own.owner, kernel.value(), std::move(parameters), lenders, scalar_type, listener};
}

// Each argument is its kind, its bytes, and HostArgument::size.
using DescribedArgument =
    std::tuple<int, nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>,
               std::size_t>;

nb::list compare_everywhere(const Source& source, const std::string& kernel, nb::handle work_items,
                            nb::handle group, const std::vector<DescribedArgument>& arguments,
                            nb::handle listener) {
  KernelCall call{
      source.files(), kernel, work_items_of(work_items, group).value(), {}, source.options};
  for (const auto& [kind, bytes, size] : arguments)
    call.arguments.push_back({static_cast<HostArgument::Kind>(kind),
                              std::as_bytes(std::span(bytes.data(), bytes.size())), size});
  DeviceComparison comparison;
  run(listener, [&](const Monitor& monitor) { comparison = compare_devices(call, monitor); });
  nb::list runs;
  for (const DeviceComparison::Run& each : comparison.runs) {
    nb::list found;
    for (const Comparison& one : each.arguments)
      found.append(nb::make_tuple(one.compared, one.differing, one.first_index, one.worst_index,
                                  one.worst_ulp, one.worst_actual, one.worst_expected));
    runs.append(nb::make_tuple(each.device.id, to_text(each.device.name),
                               to_text(to_string(each.precision)), to_text(each.error), found));
  }
  return runs;
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::enum_<Precision>(module, "Precision")
      .value("strict", Precision::strict)
      .value("fast", Precision::fast)
      .value("driver", Precision::driver)
      .value("automatic", Precision::automatic);
  nb::class_<LocalMemory>(module, "LocalMemory")
      .def(nb::init<std::size_t>())
      .def_ro("nbytes", &LocalMemory::bytes);
  nb::class_<PackedValue>(module, "PackedValue").def(nb::new_([](const nb::bytes& bytes) {
    return PackedValue{{bytes.c_str(), bytes.size()}};
  }));
  nb::class_<Source>(module, "Source")
      .def(nb::new_(&make_source))
      .def("expanded", [](const Source& source) {
        return to_text(detail::UserSource(source.files(), source.options).text);
      });
  nb::class_<Launcher>(module, "Launcher")
      .def("try_launch", &Launcher::try_launch, nb::arg().none(), nb::arg().none(), nb::arg());
  nb::class_<UserProgram>(module, "Program")
      .def(nb::new_(&compile))
      .def("queue", [](const UserProgram& own) { return own.owner; })
      .def("group_size", [](const UserProgram& own) { return own.program.group_size(); })
      .def("launcher", launcher_for);
  module.def("compare_devices", compare_everywhere, nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace kernwell::python
