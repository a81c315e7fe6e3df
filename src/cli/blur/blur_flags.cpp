#include "cli/blur/blur_flags.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "cli/commands.hpp"
#include "cli/job/job.hpp"
#include "io/output_file.hpp"

namespace kernwell::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* format_names = "png, jpg, tif, webp, pgm, ppm, pnm, pam, pfm or exr";

std::string extension_of(const fs::path& path) {
  return path.extension().string().substr(path.has_extension() ? 1 : 0);
}

BlurJob job_into_folder(const BlurFlags& flags, const std::string& input) {
  if (input == "-")
    throw UsageError("standard input has no name to give a file in " + flags.output);
  fs::path name = fs::path(input).filename();
  if (!flags.format.empty()) name.replace_extension(flags.format);
  // A blurred bitmap is grey.
  if (detail::lower_case(extension_of(name)) == "pbm") name.replace_extension("pgm");
  // Radiance HDR can be read but not written.
  if (detail::lower_case(extension_of(name)) == "hdr") name.replace_extension("pfm");
  // These formats are TIFFs with tags that are not kept.
  if (detail::is_one_of(detail::lower_case(extension_of(name)), {"lsm", "stk", "svs", "ndpi"}))
    name.replace_extension("tif");
  return {input, fs::path(flags.output) / name, image::format_named(extension_of(name))};
}

BlurJob single_job(const BlurFlags& flags) {
  if (flags.inputs.size() > 1)
    throw UsageError("for several images, -o names a folder, as in -o blurred/");
  const std::string name = flags.format.empty() ? extension_of(flags.output) : flags.format;
  const auto format = image::format_named(name);
  if (!format && !name.empty())
    throw UsageError(fmt::format("cannot tell a format from '{}'; end it in {}, or give --format",
                                 flags.output, format_names));
  return {flags.inputs.front(), flags.output, format};
}

}  // namespace

void add_blur_command(CLI::App& command, void (*run)(BlurFlags)) {
  const auto flags = std::make_shared<BlurFlags>();
  command
      .add_option("IMAGE", flags->inputs,
                  "PNG, JPEG, TIFF, WebP, PNM, PFM, EXR or HDR; - is standard input")
      ->required();
  command.add_option("-o,--output", flags->output, "A file, - for standard output, or a folder")
      ->type_name("PATH");
  add_filter_flags(command, flags->filter);
  command.add_option("--format", flags->format,
                     fmt::format("{}; by default the output's extension", format_names));
  add_count(command, "--quality", flags->quality, 1U, "Of a JPEG or WebP, up to 100", 100U)
      ->capture_default_str();
  command.add_flag("--no-srgb", flags->skips_srgb_curve,
                   "Apply no sRGB curve between formats such as PNG and EXR");
  command.add_flag("--verify", flags->verifies,
                   "Compare the result with fp64 sums, and with the CPU's");
  add_device_choice(command, flags->device);
  add_threads(command, flags->device.threads);
  add_output_flags(command, flags->report);
  command.callback([&command, flags, run] {
    finish_filter_flags(command, flags->filter);
    if (flags->output.empty() && !flags->verifies) throw UsageError("name the output with -o");
    if (!flags->format.empty() && !image::format_named(flags->format))
      throw UsageError(fmt::format("--format is {}", format_names));
    run(*flags);
  });
}

std::vector<BlurJob> jobs_of(const BlurFlags& flags) {
  std::error_code error;
  const bool is_folder =
      flags.output.ends_with('/') || (flags.output != "-" && fs::is_directory(flags.output, error));
  std::vector<BlurJob> jobs;
  std::set<fs::path> inputs;
  for (const std::string& input : flags.inputs) {
    inputs.insert(io::resolved(input));
    if (flags.output.empty())
      jobs.push_back({input, "", {}});
    else
      jobs.push_back(is_folder ? job_into_folder(flags, input) : single_job(flags));
  }
  if (flags.output.empty()) return jobs;
  std::set<fs::path> outputs;
  for (const BlurJob& job : jobs) {
    io::protect_input(job.input, job.output);
    if (job.output != "-" && inputs.contains(io::resolved(job.output)))
      throw UsageError(
          fmt::format("the output {} names an input; choose another name", job.output));
    if (!outputs.insert(io::resolved(job.output)).second)
      throw UsageError("two images would both be written to " + job.output);
  }
  if (is_folder) fs::create_directories(flags.output, error);  // A failure shows in the next step.
  if (check_output(jobs.front().output) && flags.report.json)
    throw UsageError("--json and -o - both need standard output");
  return jobs;
}

}  // namespace kernwell::cli
