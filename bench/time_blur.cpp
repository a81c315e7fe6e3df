// Times the library's blur on square images of noise, and prints a line of JSON for each sigma.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <kernwell/blur.hpp>
#include <random>

#include "base/host_array.hpp"
#include "base/reporting.hpp"

namespace {

using namespace kernwell;

struct Flags {
  std::string device = "cpu";
  std::string type = "uint8";
  unsigned channels = 1;
  std::size_t side = 8192;
  unsigned runs = 21;
  std::vector<double> sigmas{1, 3, 10, 50};
};

// After one run that is not counted.
template <class Run>
double median_seconds(unsigned runs, const Run& run) {
  run();
  std::vector<double> seconds(runs);
  std::ranges::generate(seconds, run);
  std::ranges::sort(seconds);
  return seconds[runs / 2];
}

template <class T>
std::size_t digest(const detail::HostArray<T>& samples) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(T)});
}

template <class T>
void time_all(const Flags& flags) {
  const ImageLayout layout{flags.side, flags.side, flags.channels};
  detail::HostArray<T> source(flags.side * flags.side * flags.channels);
  detail::HostArray<T> result(source.size());
  std::minstd_rand random(1);
  for (T& sample : source) sample = static_cast<T>(random() >> 8);

  const auto on_host = [&](const BlurOptions& options) {
    GaussianBlur blur(options, DeviceRequest{.selector = "cpu"});
    return median_seconds(flags.runs, [&] {
      detail::Stopwatch clock;
      blur.apply(source.data(), layout, result.data(), layout);
      return clock.lap();
    });
  };
  std::optional<Queue> queue;
  const Monitor monitor{.log = [](LogLevel, std::string_view line) {
    if (line.ends_with(" ms")) fmt::print(stderr, "{}\n", line);  // With KERNWELL_PROFILE=1.
  }};
  if (flags.device != "cpu") queue.emplace(Device({.selector = flags.device, .monitor = monitor}));
  const Buffer<T> from = queue ? queue->upload(source) : Buffer<T>();
  Buffer<T> to = queue ? queue->allocate<T>(source.size()) : Buffer<T>();
  std::size_t scratch = 0;
  const auto on_device = [&](const BlurOptions& options) {
    Queue own(queue->device());  // Its pool then holds only what the blur takes.
    GaussianBlur blur(options, own);
    const double seconds = median_seconds(flags.runs, [&] {
      const Event start = own.record();
      blur.apply(from, layout, to, layout);
      return own.record().seconds_since(start);
    });
    scratch = own.peak_bytes();
    queue->read(to, {result.data(), result.size()});
    return seconds;
  };

  for (const double sigma : flags.sigmas) {
    const BlurOptions options{.sigma_x = sigma, .sigma_y = sigma};
    const double seconds = queue ? on_device(options) : on_host(options);
    fmt::print(R"({{"sigma": {}, "seconds": {:.6f}, "digest": {}, "scratch_bytes": {}}}{})", sigma,
               seconds, digest(result), scratch, '\n');
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Flags flags;
  CLI::App app("Times the Gaussian blur between memory of one device");
  app.add_option("--device", flags.device);
  app.add_option("--type", flags.type)->check(CLI::IsMember({"uint8", "uint16", "float32"}));
  app.add_option("--channels", flags.channels);
  app.add_option("--side", flags.side);
  app.add_option("--runs", flags.runs)->check(CLI::PositiveNumber);
  app.add_option("--sigmas", flags.sigmas);
  CLI11_PARSE(app, argc, argv);
  if (flags.type == "uint8") time_all<std::uint8_t>(flags);
  if (flags.type == "uint16") time_all<std::uint16_t>(flags);
  if (flags.type == "float32") time_all<float>(flags);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
