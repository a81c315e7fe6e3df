#pragma once

#include <memory>
#include <type_traits>

#include "blur/pass.hpp"
#include "runtime/program/program_source.hpp"

namespace kernwell::blur {

static_assert(std::has_unique_object_representations_v<TileRegion>,
              "drivers disagree on the size of an argument with padding");

// Buffers of the types that a pass names. `partial` may be `result`, or empty.
struct Operands {
  KernelArgument source;
  KernelArgument partial;
  KernelArgument result;
};

// One way to carry out a pass between device buffers.
class BlurBackend {
 public:
  BlurBackend() = default;
  BlurBackend(const BlurBackend&) = delete;
  BlurBackend& operator=(const BlurBackend&) = delete;
  virtual ~BlurBackend() = default;

  virtual void launch(const Operands& operands, const TileRegion& region) = 0;
};

// Whether it takes the kernels that load packs of samples, and not kernels/one_axis.cl.
bool takes_packs(const Pass& pass);

// Throws if the driver would give wrong sums for so wide a filter.
void require_radii_fit(const Pass& pass, const DeviceInfo& device);

// Returns the fastest back end that supports the pass.
std::unique_ptr<BlurBackend> make_backend(const Pass& pass, const Queue& queue);

// Those that make_backend() builds.
std::vector<detail::ProgramSource> programs_for(const Pass& pass, const DeviceInfo& device);

// Cuts a region into strips of `strip_width` pixels, which need less scratch memory.
std::vector<TileRegion> vertical_strips(const TileRegion& region, std::size_t strip_width,
                                        unsigned channels);

// The most scratch memory that a launch allocates: up to about one float for each sample that it
// reads.
std::uint64_t scratch_bytes(const Pass& pass, const TileRegion& region);

// The rules, and the defines that all kernels share.
detail::ProgramSource base_program(const Pass& pass);
// Those, and what the kernels for a plain pass start with: kernels/samples.cl and kernels/sink.cl.
detail::ProgramSource packs_program(const Pass& pass, unsigned group_size);

inline std::string as_define(bool is_set) { return is_set ? "1" : "0"; }

}  // namespace kernwell::blur
