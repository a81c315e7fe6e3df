// The subcommands `louvain` and `leiden`.
#include <fmt/format.h>
#include <sys/resource.h>

#include <future>
#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "base/threads.hpp"
#include "cli/commands.hpp"
#include "cli/graph/cluster_files.hpp"
#include "cli/graph/cluster_flags.hpp"
#include "cli/graph/cluster_report.hpp"
#include "cli/graph/output_files.hpp"
#include "cli/job/job.hpp"
#include "graph/community/clustering.hpp"
#include "graph/community/estimates.hpp"
#include "graph/io/label_file.hpp"

namespace kernwell::cli {
namespace {

using graph::Method;
using Result = ClusterReport::Result;

// The device request, with the estimated CPU time of all runs and resolutions for "auto" to weigh.
DeviceRequest request_for(const ClusterFlags& flags, std::uint64_t vertices, std::uint64_t arcs) {
  DeviceRequest request = flags.device;
  request.cpu_seconds = graph::cpu_seconds(vertices, arcs) *
                        graph::relative_cost(flags.method, flags.options) * flags.runs *
                        static_cast<double>(flags.resolutions.size());
  return request;
}

// Starts the device that the job is likely to get, and compiles its kernels, while the file is
// being read. Any failure is left for the real selection to report.
class WarmUp {
 public:
  explicit WarmUp(const ClusterFlags& flags)
      : method_(flags.method),
        options_(flags.options),
        device_(detail::start_or_defer(
            [request = request_for(flags, 0, flags.input.estimated_arcs() / comm_world().size())] {
              return Device(request);
            })) {
    options_.monitor = {.log = options_.monitor.log, .stop = stop_.get_token()};
  }
  WarmUp(const WarmUp&) = delete;
  WarmUp& operator=(const WarmUp&) = delete;
  ~WarmUp() { stop_.request_stop(); }

  void compile() {
    kernels_ = detail::start_or_defer(
        [this] { graph::prepare_kernels(device_.get(), method_, options_); });
  }

  void wait_for_kernels() const {
    if (kernels_.valid() &&
        kernels_.wait_for(std::chrono::seconds(0)) != std::future_status::deferred)
      kernels_.wait();
  }

 private:
  Method method_;
  ClusterOptions options_;
  std::stop_source stop_;
  std::shared_future<Device> device_;  // It stays started for as long as this is held.
  std::future<void> kernels_;
};

void refuse_what_ranks_cannot_do(const ClusterFlags& flags) {
  if (flags.validation != Validation::none)
    throw UsageError("no rank has the whole graph to validate; check with `kernwell modularity`");
  require_same_file(flags.input.file);
  require_same_file(flags.initial);
}

Result cluster(graph::Clustering& clustering, const CsrGraph& csr, const ClusterFlags& flags) {
  Result result;
  for (unsigned run = 1; run <= flags.runs; ++run) {
    const Communities::Seconds before = result.found.seconds;
    result.found = clustering.run(flags.method, flags.options);
    result.run_seconds.push_back(result.found.seconds.cluster);
    result.found.seconds += before;
    if (flags.validates(run) && result.fault.value_or("").empty())
      result.fault = graph::find_fault(csr, flags.method, flags.options, result.found);
  }
  return result;
}

// Writes the files, and finds the communities that the terminal shows.
void present(const ClusterFlags& flags, const graph::LoadedGraph& loaded,
             const graph::ScaledGraph& graph, ClusterReport& report) {
  constexpr std::uint32_t max_shown = 5;
  write_summary_and_plot(flags, graph, loaded.ids, report.results);
  const Communities& found = report.results.front().found;
  if (!flags.report.json && !flags.report.quiet && report.results.size() == 1)
    report.largest = largest_as_text(
        graph::summarise_first(graph, found.labels, std::min(found.count, max_shown)), loaded.ids);
  write_labels(flags, loaded, report.results);
}

std::uint64_t peak_host_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
}

void log_afterwards(const ClusterFlags& flags, const ClusterReport& report) {
  const Communities& found = report.results.back().found;
  const auto log = std::bind_front(detail::log, flags.options.monitor);
  if (flags.report.verbosity <= 0) return;
  if (flags.has_advance_mode && found.device.backend == Backend::cpu)
    log(LogLevel::info, "--advance-mode has no effect on the native CPU");
  for (const std::string& line : report.degrees) log(LogLevel::info, line);
  log(LogLevel::info, fmt::format("peak memory: {:.1f} MiB on the host, {:.1f} MiB on the device",
                                  static_cast<double>(report.peak_host_bytes) / (1 << 20),
                                  static_cast<double>(found.peak_device_bytes) / (1 << 20)));
}

void run(ClusterFlags flags) {
  detail::Stopwatch whole;
  const bool is_standard_output_taken = check_outputs(flags);
  if (!comm_world().is_alone()) refuse_what_ranks_cannot_do(flags);
  Console console(flags.report.quiet, flags.report.verbosity);
  flags.input.read.monitor = flags.options.monitor = console.monitor();
  ClusterReport report{.algorithm = flags.method == Method::leiden ? "leiden" : "louvain",
                       .objective = flags.options.objective,
                       .seed = flags.options.seed,
                       .has_searched = flags.options.target_count != 0,
                       .with_passes = flags.pass_stats,
                       .with_iterations = flags.iteration_stats,
                       .with_gunrocks_lines = flags.uses_gunrock_flags};

  detail::Stopwatch step;
  auto warm = std::make_unique<WarmUp>(flags);
  const graph::LoadedGraph loaded = flags.input.load(comm_world(), [&] { warm->compile(); });
  check_ids(flags, loaded.ids);
  std::vector<std::uint32_t> initial;
  if (!flags.initial.empty())
    initial = graph::read_labels(flags.initial, loaded.ids, flags.initial_column);
  flags.options.initial = initial;
  report.graph = loaded.summary;
  report.read_seconds = step.lap();
  warm->wait_for_kernels();
  report.warm_up_seconds = step.lap();

  auto clustering = std::make_unique<graph::Clustering>(
      loaded.csr, request_for(flags, loaded.ids.count, loaded.csr.targets.size()), comm_world());
  for (const double resolution : flags.resolutions) {
    flags.options.resolution = resolution;
    report.results.push_back(cluster(*clustering, loaded.csr, flags));
  }
  console.erase_bar();
  report.ranks = comm_world().size();
  report.threads = flags.device.threads;
  report.exchanged_bytes = clustering->exchanged_bytes();
  if (flags.report.verbosity > 0) report.degrees = degree_histogram(loaded.csr, comm_world());
  const auto has_failed = [](const Result& result) { return !result.fault.value_or("").empty(); };
  const bool is_valid = std::ranges::none_of(report.results, has_failed);
  step.lap();
  const graph::ScaledGraph graph = clustering->graph();
  // Stopping a GPU's driver takes about as long as writing the labels.
  std::future<void> stopped = detail::start_or_defer([&] {
    clustering.reset();
    warm.reset();
  });
  if (is_valid)
    detail::with_threads(flags.device.threads, [&] { present(flags, loaded, graph, report); });
  report.peak_host_bytes = comm_world().max(peak_host_bytes());
  if (!comm_world().is_root()) return;
  report.write_seconds = step.lap();
  stopped.get();
  report.total_seconds = whole.lap();

  log_afterwards(flags, report);
  publish(flags, as_json(report), as_text(report), is_standard_output_taken, flags.options.monitor);
  if (!is_valid) throw ProblemFound();
}

}  // namespace

void add_louvain_and_leiden(CLI::App& app) {
  add_cluster_command(*app.add_subcommand("louvain", "Find a graph's communities"), Method::louvain,
                      run);
  add_cluster_command(
      *app.add_subcommand("leiden", "Find better ones, each connected; takes longer"),
      Method::leiden, run);
}

}  // namespace kernwell::cli
