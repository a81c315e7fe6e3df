#include "runtime/cuda/limits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery/discovery.hpp"
#include "runtime/discovery/policy.hpp"
#include "runtime/program/source_text.hpp"

namespace kernwell::detail::cuda {
namespace {

bool is_lacking(std::string_view name) {
  constexpr std::array prefixes{
      "image1d_",   "image2d_",       "image3d_",          "read_image",      "write_image",
      "get_image_", "vload_half",     "vloada_half",       "vstore_half",     "vstorea_half",
      "sub_group_", "get_sub_group_", "work_group_reduce", "work_group_scan", "atomic_fetch_"};
  return is_one_of(without_vector_width(name), {"half", "shuffle"}) ||
         is_one_of(name, {"sampler_t", "get_work_dim", "mad_sat", "rootn", "lgamma_r",
                          "async_work_group_strided_copy"}) ||
         std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

std::string opencl_alternative(const FoundDevice& device) {
  const FoundDevice* other = nullptr;
  for (const FoundDevice& candidate : opencl_devices().devices) {
    if (candidate.fault || candidate.info.type == DeviceType::simulator) continue;
    if (is_same_hardware(device, candidate))
      return fmt::format("use the device {}, which is the same GPU", candidate.info.id);
    if (other == nullptr) other = &candidate;
  }
  return other != nullptr ? "use the device " + label(other->info)
                          : "install an OpenCL driver; see `kernwell doctor`";
}

}  // namespace

std::string advice_on_limits(const UserSource& source, const FoundDevice& device) {
  std::set<std::string_view> lacking;
  for (const Token& token : tokens_of(source.text)) {
    if (is_lacking(token.text)) lacking.insert(token.text);
  }
  const std::string cause =
      lacking.empty()
          ? "If this is valid OpenCL C, it uses something that the dialect lacks on CUDA"
          : fmt::format("The dialect on CUDA lacks {}", fmt::join(lacking, ", "));
  return fmt::format("{}. For all of OpenCL C, {}.", cause, opencl_alternative(device));
}

}  // namespace kernwell::detail::cuda
