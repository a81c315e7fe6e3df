#include "blur/cpu/blur.hpp"

#include <functional>
#include <mutex>

#include "base/arithmetic.hpp"
#include "base/host_array.hpp"
#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "blur/cpu/tile.hpp"

namespace kernwell::blur {
namespace cpu {
namespace {

using detail::divide_up;

// The widest tile whose ring of filtered rows stays in the L2 cache, in whole batches of vectors.
std::size_t strip_pixels(const Pass& pass, std::size_t sum_bytes) {
  constexpr std::size_t ring_bytes = std::size_t{256} << 10;
  const std::size_t unit = batch * cache_line / sum_bytes;
  const std::size_t samples = std::min<std::size_t>(ring_bytes / sum_bytes / pass.y.span(), 2048);
  return std::max<std::size_t>(samples / (unit * pass.channels), 1) * unit;
}

// A tile's height. Each tile filters its halo rows again, so there are no more than threads need.
std::size_t band_rows(const Pass& pass, std::size_t height, std::size_t strips) {
  constexpr std::size_t tiles_per_thread = 8;
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  const std::size_t even = divide_up(height, divide_up(tiles_per_thread * threads, strips));
  const std::size_t least = (strips >= 2 * threads ? 24 : 4) * pass.y.span();
  return divide_up(std::max({even, least, std::size_t{64}}), batch) * batch;
}

Span piece(std::size_t index, std::size_t size, std::size_t length) {
  return {static_cast<int>(index * size), static_cast<int>(std::min((index + 1) * size, length))};
}

// Hears of each tile, with its share of the launch.
using TileDone = std::function<void(double)>;

template <class Sum>
void run_tiles(const Work<Sum>& work, const TileDone& on_done) {
  constexpr std::size_t least_samples = std::size_t{1} << 16;  // Are worth a tile's memory.
  const auto width = static_cast<std::size_t>(work.region.width);
  const auto height = static_cast<std::size_t>(work.region.height);
  const auto images = static_cast<std::size_t>(work.region.images);
  const std::size_t strip = strip_pixels(work.pass, sizeof(Sum));
  const std::size_t strips = divide_up(width, strip);
  const std::size_t band = band_rows(work.pass, height, strips * images);
  const std::size_t per_image = strips * divide_up(height, band);
  const std::size_t at_once = divide_up(least_samples, width * height * work.pass.channels);
  const std::size_t tiles = per_image * divide_up(images, at_once);
  detail::parallel_each(tiles, 1, [&](std::size_t i) {
    Tile<Sum> tile(work, piece(i % strips, strip, width),
                   piece(i % per_image / strips, band, height));
    const Span some = piece(i / per_image, at_once, images);
    detail::run_with<64>(work.set, [&]<std::size_t Bytes>(detail::VectorBytes<Bytes>) {
      for (int image = some.first; image < some.end; ++image)
        tile.template run<Simd<Sum, Bytes>>(static_cast<std::size_t>(image));
    });
    on_done(1 / static_cast<double>(tiles));
  });
}

void run_pass(const Pass& pass, const TileRegion& region, InstructionSet set, const void* source,
              const void* partial, void* result, const TileDone& on_done) {
  const auto in = [&]<class Sum>(Sum /*sum*/) {
    run_tiles(Work<Sum>{pass, region, set, static_cast<const std::byte*>(source),
                        static_cast<const Sum*>(partial), static_cast<std::byte*>(result)},
              on_done);
  };
  if (pass.in_doubles) return in(double{});
  in(float{});
}

}  // namespace
}  // namespace cpu

void filter_on_cpu(const Plan& plan, const Window& window, const void* source, void* result,
                   const Monitor& monitor, InstructionSet set) {
  const Schedule slabs = schedule(plan, window, Slabs::small);
  std::vector<detail::HostArray<std::byte>> arrays;
  arrays.reserve(slabs.sums.size());
  for (const std::size_t sums : slabs.sums) arrays.emplace_back(sums * plan.sum_bytes());
  std::mutex reporting;
  const auto launches = static_cast<double>(slabs.launches.size());
  double done = 0;
  const cpu::TileDone on_done = [&](double share) {
    const std::lock_guard lock(reporting);
    done += share / launches;
    detail::checkpoint(monitor, "blurring", done < 1 - 1e-9 ? done : 1);
  };
  for (const auto& [pass, from, to, region] : slabs.launches) {
    cpu::run_pass(*pass, region, set, from == source_array ? source : arrays[from].data(),
                  arrays[partial_array].data(), to == result_array ? result : arrays[to].data(),
                  on_done);
  }
}

void pass_on_cpu(const Pass& pass, const TileRegion& region, const void* source,
                 const void* partial, void* result) {
  cpu::run_pass(pass, region, detail::best_instruction_set(), source, partial, result,
                [](double) {});
}

}  // namespace kernwell::blur
