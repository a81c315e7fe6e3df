#include "graph/community/device/resident.hpp"

#include "base/arithmetic.hpp"
#include "embedded/survey_sources.hpp"
#include "graph/community/device/backend.hpp"
#include "graph/community/device/check.hpp"
#include "runtime/known_answer.hpp"

namespace kernwell::graph {
namespace {

#include "graph/community/kernels/survey_layout.h"

using std::uint32_t;
using std::uint64_t;

// Launches the kernels of kernels/survey.cl.
class Surveyor {
 public:
  Surveyor(Queue queue, ResidentMatrix matrix)
      : queue_(std::move(queue)),
        matrix_(std::move(matrix)),
        program_(survey_program().build(queue_.device())),
        lengths_(queue_.allocate<uint32_t>(rows_)),
        survey_(queue_.allocate<Survey>(1)) {}

  // Unset unless the matrix is a CsrGraph as it stands, with an edge and without repeats.
  std::optional<WeightScale> check_and_scale() {
    queue_.zero(survey_);
    queue_.launch(program_.kernel("survey_offsets"), rows_, matrix_.offsets, rows_, arcs_, lengths_,
                  survey_);
    launch("survey_arcs", survey_);
    const Survey found = queue_.download(survey_).front();
    if (found.kind == IRREGULAR || found.imbalance != 0 || found.heaviest == 0 ||
        (matrix_.removes_self_loops && found.loops != 0))
      return std::nullopt;
    const uint64_t terms = arcs_ + found.loops;
    has_weights_ = found.kind != ONES;
    if (!has_weights_) return WeightScale{0, terms, 0, found.loops == 0};
    const int exponent = scale_exponent(static_cast<int>(found.heaviest) - EXPONENT_BIAS, terms,
                                        found.kind == WHOLE_WEIGHTS);
    launch("scale_values", exponent, Buffer<uint32_t>(), Buffer<uint64_t>(), survey_);
    const Survey sums = queue_.download(survey_).front();
    return WeightScale{exponent, sums.total_strength, sums.lost_ends / 2};
  }

  // Gives the matrix away.
  template <class Weight>
  primitives::Rows<uint32_t, Weight> to_fixed_point(const WeightScale& scale) {
    auto weights = queue_.allocate<Weight>(has_weights_ ? arcs_ : 0);
    Buffer<Weight> none;
    const bool is_narrow = sizeof(Weight) == sizeof(uint32_t);
    if (has_weights_)
      launch("scale_values", scale.exponent, is_narrow ? weights : none, is_narrow ? none : weights,
             survey_);
    return {std::move(matrix_.offsets), std::move(lengths_), std::move(matrix_.targets),
            std::move(weights)};
  }

 private:
  template <class... Arguments>
  void launch(const char* kernel, const Arguments&... arguments) {
    const auto value_words = static_cast<uint32_t>(matrix_.values.size() / std::max(arcs_, 1U));
    queue_.launch(program_.kernel(kernel), detail::divide_up(arcs_, ARCS_PER_SURVEYOR),
                  matrix_.offsets, rows_, arcs_, matrix_.targets, matrix_.values, value_words,
                  arguments...);
  }

  Queue queue_;
  ResidentMatrix matrix_;
  uint32_t rows_ = static_cast<uint32_t>(matrix_.offsets.size() - 1);
  uint32_t arcs_ = static_cast<uint32_t>(matrix_.targets.size());
  Program program_;
  Buffer<uint32_t> lengths_;
  Buffer<Survey> survey_;
  bool has_weights_ = false;
};

bool surveys_as_cpu_does(const Device& device) {
  const std::vector<uint32_t> offsets{0, 3, 3, 5, 7};
  const std::vector<uint64_t> wide_offsets(offsets.begin(), offsets.end());
  const std::vector<uint32_t> targets{0, 2, 3, 0, 3, 0, 2};
  const std::vector<double> weights{0.3, 7, 1e-9, 7, 0, 1e-9, 0};
  const CsrGraph graph{wide_offsets, targets, weights};
  const WeightScale expected = check_and_scale(graph);
  Queue queue(device);
  const std::span words(reinterpret_cast<const uint32_t*>(weights.data()), 2 * weights.size());
  Surveyor surveyor(queue, {queue.upload(offsets), queue.upload(targets), queue.upload(words)});
  const auto scale = surveyor.check_and_scale();
  return scale && scale->total_strength == expected.total_strength &&
         std::ranges::equal(queue.download(surveyor.to_fixed_point<uint64_t>(*scale).weights),
                            to_fixed_point<uint64_t>(graph, expected).weights);
}

}  // namespace

detail::ProgramSource survey_program() { return {embedded::survey_sources(), {}}; }

std::optional<Communities> cluster_resident(const Queue& queue, ResidentMatrix matrix,
                                            Method method, const ClusterOptions& options,
                                            const Buffer<uint32_t>& labels) {
  check_options(options, labels.size());
  if (options.objective == Objective::cpm || options.hierarchy || options.min_size > 1 ||
      options.target_count != 0)
    return std::nullopt;
  detail::Stopwatch clock;
  const Device device = queue.device();
  detail::require_known_answer(
      device, {"a matrix's survey", {survey_program()}, surveys_as_cpu_does}, options.monitor);
  GraphSize size{static_cast<uint32_t>(labels.size()), matrix.targets.size(), {}};
  Surveyor surveyor(queue, std::move(matrix));
  const std::optional<WeightScale> scale = surveyor.check_and_scale();
  if (!scale) return std::nullopt;
  if (scale->lost_edges != 0)
    detail::log(options.monitor, LogLevel::warning, describe_lost_edges(scale->lost_edges));

  const auto backend_of = [&]<class Weight>(Weight) {
    check_device<uint32_t, Weight>(device, method, options);
    return make_resident_backend<Weight>(
        queue, {surveyor.to_fixed_point<Weight>(*scale), scale->strengths_are_degrees, &labels},
        options.advance_mode);
  };
  const auto backend = scale->is_narrow() ? backend_of(uint32_t{}) : backend_of(uint64_t{});
  const double prepare_seconds = clock.lap();
  size.scale = *scale;
  Communities found = optimise(*backend, size, method, options, starts_for(size, method));
  found.modularity = found.quality;
  found.lost_edges = scale->lost_edges;
  found.device = device.info();
  found.peak_device_bytes = backend->peak_device_bytes();
  found.seconds.prepare = prepare_seconds;
  return found;
}

}  // namespace kernwell::graph
