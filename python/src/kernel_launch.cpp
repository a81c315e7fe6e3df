#include "kernel_launch.hpp"

#include <bit>

#include "calls.hpp"
#include "runtime/launch_shape.hpp"

namespace kernwell::python {
namespace {

using Code = nb::dlpack::dtype_code;

std::optional<Extent> extent_of(nb::handle given) {
  Extent extent{0};
  if (!nb::isinstance<nb::tuple>(given))
    return nb::try_cast(given, extent.sizes[0], false) ? std::optional(extent) : std::nullopt;
  const auto sizes = nb::borrow<nb::tuple>(given);
  if (sizes.empty() || sizes.size() > 3) return std::nullopt;
  extent.dimensions = static_cast<unsigned>(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!nb::try_cast(sizes[i], extent.sizes.at(i), false)) return std::nullopt;
  }
  return extent;
}

// The bytes of a number as the parameter's type, from the lowest up. Unset if it does not fit.
std::optional<std::uint64_t> number_as(nb::handle number, DlpackType type) {
  const auto [code, bits] = type;
  if (static_cast<Code>(code) == Code::Float) {
    double real = 0;
    if (!nb::try_cast(number, real)) return std::nullopt;
    return bits == 64 ? std::bit_cast<std::uint64_t>(real)
                      : std::bit_cast<std::uint32_t>(static_cast<float>(real));
  }
  std::int64_t whole = 0;
  if (PyIndex_Check(number.ptr()) == 0 || !nb::try_cast(number, whole)) return std::nullopt;
  const bool is_signed = static_cast<Code>(code) == Code::Int;
  const std::int64_t beyond = whole >> std::min(bits - (is_signed ? 1 : 0), 63);
  return beyond == 0 || (is_signed && beyond == -1)
             ? std::optional(static_cast<std::uint64_t>(whole))
             : std::nullopt;
}

// Vectors of reals may be given as complex numbers.
bool has_type(nb::dlpack::dtype given, const Parameter& parameter) {
  if (parameter.width > 1 && static_cast<Code>(given.code) == Code::Complex)
    given = {static_cast<std::uint8_t>(Code::Float), static_cast<std::uint8_t>(given.bits / 2), 1};
  return parameter.type[1] == 0 || given == dlpack_dtype(parameter.type);
}

// A vector of three is stored as four, so rows of three would be misread.
bool has_rows_of_three(nb::handle array, const Parameter& parameter) {
  if (parameter.width != 3) return false;
  const nb::object shape = array.attr("shape");
  return nb::len(shape) != 0 && nb::cast<std::size_t>(shape[nb::len(shape) - 1]) == 3;
}

}  // namespace

std::optional<WorkItems> work_items_of(nb::handle work_items, nb::handle group) {
  const auto items = extent_of(work_items);
  const auto shape = group.is_none() ? Extent() : extent_of(group);
  if (!items || !shape) return std::nullopt;
  if (group.is_none() && !nb::isinstance<nb::tuple>(work_items)) return items->sizes[0];
  return Grid{*items, *shape};
}

// The arguments of one launch. The vectors never grow past their first size, so nothing moves.
struct Launcher::Call {
  explicit Call(std::size_t count) {
    arguments.reserve(count);
    numbers.reserve(count);
  }

  std::vector<KernelArgument> arguments;
  std::vector<std::uint64_t> numbers;
  bool has_arrays = false;
  std::vector<DeviceMemory> borrowed;
  std::vector<std::pair<PyObject*, std::uintptr_t>> streams;  // One for each lending library.
};

Launcher::Launcher(std::shared_ptr<SharedQueue> owner, Kernel kernel,
                   std::vector<Parameter> parameters, nb::dict lenders, nb::object scalar_type,
                   nb::object listener)
    : owner_(std::move(owner)),
      kernel_(std::move(kernel)),
      parameters_(std::move(parameters)),
      lenders_(std::move(lenders)),
      scalar_type_(std::move(scalar_type)),
      listener_(std::move(listener)) {}

bool Launcher::try_launch(nb::handle work_items, nb::handle group, const nb::tuple& arguments) {
  const auto items = work_items_of(work_items, group);
  if (!items || (!parameters_.empty() && parameters_.size() != arguments.size())) return false;
  Call call(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter parameter = parameters_.empty() ? Parameter{.alignment = 16} : parameters_[i];
    const auto may_be = [&](Parameter::Kind kind) {
      return parameter.kind == kind || parameter.kind == Parameter::Kind::unknown;
    };
    const nb::handle argument = arguments[i];
    if (may_be(Parameter::Kind::pointer) && add_array(argument, parameter, call)) {
      call.has_arrays = true;
      continue;
    }
    if (may_be(Parameter::Kind::value) && add_value(argument, parameter, call)) continue;
    if (!may_be(Parameter::Kind::local) || !nb::isinstance<LocalMemory>(argument)) return false;
    call.arguments.emplace_back(nb::cast<LocalMemory>(argument));
  }
  build_for(*items);
  run_here([&] {
    for (const auto& [library, stream] : call.streams) owner_->wait_for(stream);
    std::visit(
        [&](const auto& shape) { owner_->queue.launch_with(kernel_, shape, call.arguments); },
        *items);
    for (const auto& [library, stream] : call.streams) owner_->make_wait(stream);
    // Such a kernel can only print, and nothing else would wait for it.
    if (!call.has_arrays) owner_->queue.finish();
  });
  return true;
}

bool Launcher::add_array(nb::handle argument, const Parameter& parameter, Call& call) const {
  if (nb::isinstance<DeviceMemory>(argument)) {
    const auto& memory = nb::cast<const DeviceMemory&>(argument);
    const bool is_aligned =
        reinterpret_cast<std::uintptr_t>(memory.lender.data()) % parameter.alignment == 0;
    if (memory.owner != owner_ || !has_type(memory.dtype, parameter) ||
        has_rows_of_three(argument, parameter))
      return false;
    if (!is_aligned)
      throw UsageError("an array does not start where its parameter's type may; pass a copy");
    call.arguments.emplace_back(memory.buffer);
    return true;
  }
  PyObject* const library = PyDict_GetItem(lenders_.ptr(), argument.type().ptr());
  if (library == nullptr) return false;
  const auto functions = nb::borrow<nb::tuple>(library);
  const nb::object capsule = functions[0](argument);
  if (capsule.is_none()) return false;
  const DeviceMemory& memory =
      call.borrowed.emplace_back(borrow(owner_, capsule, parameter.alignment));
  if (!has_type(memory.dtype, parameter) || has_rows_of_three(argument, parameter)) return false;
  call.arguments.emplace_back(memory.buffer);
  if (std::ranges::none_of(call.streams, [&](const auto& known) { return known.first == library; }))
    call.streams.emplace_back(library, nb::cast<std::uintptr_t>(functions[1](argument)));
  return true;
}

bool Launcher::add_value(nb::handle argument, const Parameter& parameter, Call& call) const {
  if (nb::isinstance<PackedValue>(argument)) {
    call.arguments.emplace_back(
        std::as_bytes(std::span(nb::cast<const PackedValue&>(argument).bytes)));
    return true;
  }
  const bool is_number = PyLong_Check(argument.ptr()) || PyFloat_Check(argument.ptr()) ||
                         nb::isinstance(argument, scalar_type_);
  const auto bytes =
      is_number && parameter.type[1] != 0 ? number_as(argument, parameter.type) : std::nullopt;
  if (bytes)
    call.arguments.emplace_back(std::as_bytes(std::span(&call.numbers.emplace_back(*bytes), 1))
                                    .first(parameter.type[1] / 8U));
  return bytes.has_value();
}

// A new shape of group may need a compilation, which must report progress and be interruptible.
void Launcher::build_for(const WorkItems& work_items) const {
  const detail::KernelState& kernel = *detail::KernelState::of(kernel_);
  if (kernel.program->built_for == detail::GroupShape{}) return;
  const auto shape = std::visit(
      [&](const auto& given) { return detail::launch_shape(kernel, given); }, work_items);
  if (kernel.is_built_for(shape.group)) return;
  run(listener_,
      [&](const Monitor& monitor) { static_cast<void>(kernel.variant_for(shape.group, monitor)); });
}

}  // namespace kernwell::python
