#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "base/reporting.hpp"
#include "cli/blur/blur_flags.hpp"
#include "cli/blur/tiff_stream.hpp"
#include "cli/commands.hpp"
#include "io/file_bytes.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

using image::Image;
using Json = nlohmann::ordered_json;

// Keeps the device and its kernels from one file to the next.
class Worker {
 public:
  explicit Worker(const BlurFlags& flags) : flags_(flags), filter_(flags) {}

  BlurOutcome work(const BlurJob& job) {
    const detail::FileBytes bytes(job.input);
    filter_.report_progress(true);
    return detail::with_threads(flags_.device.threads, [&] {
      if (image::is_tiff(bytes.view()) &&
          job.format.value_or(image::Format::tiff) == image::Format::tiff)
        return stream_tiff(bytes, job.output, filter_);
      return work_in_memory(job, bytes);
    });
  }

 private:
  BlurOutcome work_in_memory(const BlurJob& job, const detail::FileBytes& bytes) {
    if (flags_.filter.crosses_pages())
      throw UsageError("a sigma across pages needs a TIFF as input and as output");
    detail::Stopwatch clock;
    auto [source, own_format] = image::decode_image(bytes.view(), bytes.name());
    // Linear light has a table for the type's whole range.
    if (flags_.filter.options.linear && source.metadata.maxval != 0) {
      filter_.warn(bytes.name(), source.notes);
      source = converted(source, source.type, source.metadata.is_premultiplied);
    }
    const image::Format format = job.format.value_or(own_format);
    filter_.warn(bytes.name(), source.notes);
    filter_.warn(bytes.name(), filter_.cautions_for(source));
    BlurOutcome outcome{.layout = source.layout, .type = source.type, .read_seconds = clock.lap()};
    Image result(filter_.result_for(source));
    if (!job.output.empty())
      filter_.warn(job.output, writing(job.output, [&] { return check_writable(result, format); }));

    filter_.apply({source, {}, source.layout.height}, source.bytes.data(), result.bytes.data(),
                  {0, source.layout.height}, outcome);
    source = {};
    if (job.output.empty() || outcome.has_failed()) return outcome;
    clock.lap();
    io::OutputFile output(job.output);
    writing(job.output,
            [&] { image::encode_image(output.stream(), result, format, flags_.quality); });
    output.commit();
    outcome.write_seconds = clock.lap();
    return outcome;
  }

  const BlurFlags& flags_;
  PixelFilter filter_;
};

double differing_fraction(const blur::Verification& found) {
  return static_cast<double>(found.differing) / static_cast<double>(found.pixels);
}

Json as_json(const BlurJob& job, const BlurOutcome& outcome, unsigned threads) {
  Json image{{"input", job.input},
             {"output", job.output},
             {"width", outcome.layout.width},
             {"height", outcome.layout.height},
             {"pages", outcome.pages},
             {"channels", outcome.layout.channels},
             {"samples", image::to_string(outcome.type)}};
  image = with_run_keys(std::move(image), outcome.device, threads,
                        {{"read", outcome.read_seconds},
                         {"blur", outcome.blur_seconds},
                         {"write", outcome.write_seconds}});
  if (const auto& found = outcome.verification) {
    image["verify"] = {{"passed", found->within_tolerance()},
                       {"matches_cpu", found->matches_cpu},
                       {"worst", found->worst()},
                       {"differing_pixels", found->differing},
                       {"differing_share", differing_fraction(*found)},
                       {"on_ties", found->on_ties}};
  }
  return image;
}

std::string as_text(const BlurJob& job, const FilterFlags& flags, const BlurOutcome& outcome) {
  const auto& [x, y, z, t] = flags.sigmas;
  std::string sigmas = fmt::format("{:g} across and {:g} down", x, y);
  if (z != 0) sigmas += fmt::format(", {:g} along Z", z);
  if (t != 0) sigmas += fmt::format(", {:g} along T", t);
  std::string text = fmt::format(
      "{}: {}{} x {}, {} of {}, sigma {}, on {} in {:.3f} s\n", detail::printable(job.input),
      outcome.pages > 1 ? fmt::format("{} pages of ", outcome.pages) : "", outcome.layout.width,
      outcome.layout.height, detail::counted(outcome.layout.channels, "channel"),
      image::to_string(outcome.type), sigmas, outcome.device.id, outcome.blur_seconds);
  const auto& found = outcome.verification;
  if (!found) return text;
  const std::string errors =
      !image::is_integer(found->type)
          ? fmt::format("at most {:.1e} of the largest value from the fp64 result", found->worst())
          : fmt::format(
                "{} ({:.4f}%) off the rounded fp64 result, by at most {}, {} of them on a tie",
                detail::counted(found->differing, "pixel"), 100 * differing_fraction(*found),
                found->worst(), found->on_ties);
  return text + fmt::format("  {}: {}; {} the CPU's bytes\n",
                            found->within_tolerance() ? "verified" : "FAILED, and not written",
                            errors, found->matches_cpu ? "the same as" : "not");
}

// A bad file does not stop the others; all failures are reported at the end.
void run(BlurFlags flags) {
  Console console(flags.report.quiet, flags.report.verbosity);
  flags.filter.options.monitor = console.monitor();
  Worker worker(flags);
  Json images = Json::array();
  std::vector<std::string> failures;
  bool is_verified = true;
  for (const BlurJob& job : jobs_of(flags)) {
    try {
      const BlurOutcome outcome = worker.work(job);
      console.erase_bar();
      images.push_back(as_json(job, outcome, flags.device.threads));
      const bool has_failed = outcome.has_failed();
      is_verified &= !has_failed;
      if (flags.report.json || (flags.report.quiet && !has_failed)) continue;
      print_summary(as_text(job, flags.filter, outcome), io::names_standard_output(job.output));
    } catch (const DeviceError&) {
      throw;
    } catch (const FileError& error) {
      failures.emplace_back(error.what());
    } catch (const Error& error) {
      failures.push_back(fmt::format("cannot blur {}: {}", job.input, error.what()));
    }
  }
  if (flags.report.json) print_json({{"images", images}, {"failures", failures}});
  if (!failures.empty()) throw FileError(fmt::format("{}", fmt::join(failures, "\nkernwell: ")));
  if (!is_verified) throw ProblemFound();
}

}  // namespace

void add_blur(CLI::App& app) {
  add_blur_command(
      *app.add_subcommand(
          "blur", "Filter images and stacks with a Gaussian, to the same pixels on every device"),
      run);
}

}  // namespace kernwell::cli
