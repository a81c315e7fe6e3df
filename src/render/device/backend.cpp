#include "render/backend.hpp"

#include <bit>
#include <kernwell/queue.hpp>
#include <span>

#include "base/arithmetic.hpp"
#include "embedded/render_base_sources.hpp"
#include "embedded/render_mega_sources.hpp"
#include "embedded/render_split_sources.hpp"
#include "render/integrator.hpp"
#include "runtime/program/program_state.hpp"

namespace kernwell::render {
namespace {

static_assert(sizeof(SceneConstants) % alignof(KernelSceneLayout) == 0);

// Arrays that share a buffer, since OpenCL promises a kernel few arguments.
class Bundle {
 public:
  // Returns the array's byte offset in the buffer.
  template <class Range>
  ulong add(const Range& array) {
    parts_.emplace_back(detail::round_up(bytes_, 128), std::as_bytes(std::span(array)));
    bytes_ = parts_.back().first + parts_.back().second.size();
    return parts_.back().first;
  }

  [[nodiscard]] size_t bytes() const { return bytes_; }

  [[nodiscard]] Buffer<std::byte> upload(Queue& queue) const {
    auto buffer = queue.allocate<std::byte>(bytes_);
    for (const auto& [start, part] : parts_) queue.write(buffer, part, start);
    return buffer;
  }

 private:
  std::vector<std::pair<size_t, std::span<const std::byte>>> parts_;
  size_t bytes_ = 0;
};

Bundle bundled_shapes(const SceneData& world, const Primitive* primitives,
                      KernelSceneLayout& layout) {
  Bundle shapes;
  layout.nodes = shapes.add(world.geometry.nodes);
  layout.primitives = shapes.add(std::span(primitives, world.geometry.primitives.size()));
  layout.instances = shapes.add(world.geometry.instances);
  layout.normals = shapes.add(world.geometry.normals);
  layout.tangents = shapes.add(world.geometry.tangents);
  layout.colours = shapes.add(world.geometry.colours);
  layout.uvs = shapes.add(world.geometry.uvs);
  layout.materials = shapes.add(world.props.materials);
  layout.maps = shapes.add(world.props.maps);
  layout.lamps = shapes.add(world.props.lamps);
  layout.light_nodes = shapes.add(world.lights.nodes);
  layout.emitter_leaves = shapes.add(world.lights.emitter_leaves);
  return shapes;
}

Bundle bundled_images(const Job& job, KernelSceneLayout& layout) {
  Bundle images;
  layout.tables = images.add(std::span(job.scene().tables, 1));
  layout.own_albedos = images.add(job.world.own_albedos);
  layout.texels = images.add(job.world.props.texels);
  layout.sky = images.add(job.sky.texels);
  layout.sky_cdf = images.add(job.sky.sums);
  return images;
}

// The device state that the megakernel and the wavefront schedule have in common.
class DeviceBackend : public RenderBackend {
 public:
  DeviceBackend(const Job& job, const Device& device)
      : queue(device),
        view(job.view),
        shapes(bundled_shapes(job.world, job.scene().primitives, layout).upload(queue)),
        images(bundled_images(job, layout).upload(queue)),
        film(queue.allocate<Sums>(size_t{view.width} * view.height)),
        guides(queue.allocate<GuideSums>(job.has_guides ? film.size() : 0)),
        program(render_program(job.kernel, job.scene().constants.features, job.world.geometry.depth,
                               detail::small_group_size(device))
                    .build(device)) {
    layout.constants = job.scene().constants;
    queue.zero(film);
    queue.zero(guides);
    queue.finish();
  }

  [[nodiscard]] uint min_pixels() const override {
    return 1024 * max(queue.device().info().compute_units, 1U);
  }

  void choose_pixels(std::span<const uint> chosen) override { pixels = queue.upload(chosen); }

  Film take_film() override {
    Film taken(view, guides.size() != 0);
    queue.read(film, taken.sums);
    queue.read(guides, taken.guides);
    queue.zero(film);
    queue.zero(guides);
    return taken;
  }

 protected:
  Queue queue;
  CameraParams view;
  KernelSceneLayout layout{};
  Buffer<std::byte> shapes, images;
  Buffer<Sums> film;
  Buffer<GuideSums> guides;
  Buffer<uint> pixels;
  Program program;
};

class MegakernelBackend final : public DeviceBackend {
 public:
  MegakernelBackend(const Job& job, const Device& device) : DeviceBackend(job, device) {
    queue.zero(cost_classes_);
  }

  // Each lane takes many pixels in turn, so that few lanes are idle at the end of a launch.
  [[nodiscard]] uint min_pixels() const override { return 4 * DeviceBackend::min_pixels(); }

  void trace(Batch batch) override {
    if (const size_t room = size_t{COST_CLASSES} * batch.pixel_count; queued_.size() < room)
      queued_ = queue.allocate<uint>(std::bit_ceil(room));
    queue.zero(counts_);
    queue.launch(enqueue_, batch.pixel_count, batch, pixels, cost_classes_, queued_, counts_);
    queue.launch(render_, batch.pixel_count, shapes, images, layout, view, batch, queued_, counts_,
                 cost_classes_, film, guides);
    queue.finish();
  }

 private:
  Kernel enqueue_ = program.kernel("queue_pixels");
  Kernel render_ = program.kernel("render_pixels");
  Buffer<uchar> cost_classes_ = queue.allocate<uchar>(film.size());
  Buffer<uint> queued_;
  Buffer<uint> counts_ = queue.allocate<uint>(COST_CLASSES + 1);
};

class WavefrontBackend final : public DeviceBackend {
 public:
  using DeviceBackend::DeviceBackend;

  void trace(Batch batch) override {
    const size_t waves = detail::divide_up(batch.pixel_count, paths_.size());
    const auto wave_size = static_cast<uint>(detail::divide_up(batch.pixel_count, waves));
    for (uint done = 0; done < batch.pixel_count; done += wave_size) {
      trace_wave({batch.first_pixel + done, min(wave_size, batch.pixel_count - done),
                  batch.first_sample, batch.end_sample});
    }
  }

 private:
  // The queue of live paths never grows, so an old length is a safe launch size for many rounds.
  void trace_wave(Batch batch) {
    constexpr uint rounds_per_readback = 8;
    queue.launch(start_, batch.pixel_count, view, batch, pixels, paths_, waiting_);
    for (uint count = batch.pixel_count; count != 0; queue.read(waiting_, {&count, 1})) {
      for (uint round = 0; round < rounds_per_readback; ++round) {
        queue.launch(extend_, count, shapes, images, layout, waiting_, paths_, hits_, going_on_,
                     shadowed_);
        queue.launch(shade_, count, shapes, images, layout, view, batch, pixels, waiting_, hits_,
                     paths_, shadows_, film, guides, going_on_, shadowed_);
        queue.launch(light_, count, shapes, images, layout, batch, pixels, shadowed_, shadows_,
                     film);
        std::swap(waiting_, going_on_);
      }
    }
  }

  Kernel start_ = program.kernel("start_paths");
  Kernel extend_ = program.kernel("extend_paths");
  Kernel shade_ = program.kernel("shade_paths");
  Kernel light_ = program.kernel("light_paths");
  Buffer<Path> paths_ = queue.allocate<Path>(min(film.size(), size_t{4} * min_pixels()));
  Buffer<Hit> hits_ = queue.allocate<Hit>(paths_.size());
  Buffer<Shadow> shadows_ = queue.allocate<Shadow>(paths_.size());
  Buffer<uint> waiting_ = queue.allocate<uint>(1 + paths_.size());
  Buffer<uint> going_on_ = queue.allocate<uint>(1 + paths_.size());
  Buffer<uint> shadowed_ = queue.allocate<uint>(1 + paths_.size());
};

}  // namespace

detail::ProgramSource render_program(RenderKernel kernel, uint features, uint depth,
                                     uint group_size) {
  std::vector<SourceFile> files = embedded::render_base_sources();
  const auto own = kernel == RenderKernel::split ? embedded::render_split_sources()
                                                 : embedded::render_mega_sources();
  files.insert(files.end(), own.begin(), own.end());
  // Rounded, so that most scenes with the same features share a program.
  const size_t stack_depth = detail::round_up(depth, 16);
  return {files,
          {.defines = {{"FEATURES", std::to_string(features)},
                       {"STACK_DEPTH", std::to_string(stack_depth)}},
           .precision = Precision::fast,
           .group_size = group_size}};
}

size_t shape_bytes(const SceneData& world) {
  KernelSceneLayout unused{};
  return bundled_shapes(world, world.geometry.primitives.data(), unused).bytes();
}

std::unique_ptr<RenderBackend> make_device_backend(const Job& job, const Device& device) {
  if (job.kernel == RenderKernel::split) return std::make_unique<WavefrontBackend>(job, device);
  return std::make_unique<MegakernelBackend>(job, device);
}

}  // namespace kernwell::render
