#include "diagnose/compile/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "base/text.hpp"
#include "diagnose/compile/options.hpp"
#include "runtime/backends.hpp"
#include "runtime/program/assembly.hpp"
#include "runtime/program/build.hpp"
#include "runtime/program/includes.hpp"
#include "runtime/program/program_state.hpp"
#include "runtime/program/rejected_options.hpp"

namespace kernwell::diagnose {
namespace {

using Status = CompileReport::Status;

std::string_view name_of(std::string_view option) {
  return detail::trimmed(option.substr(0, option.find('=')), "-");
}

// The precision's options, unless the user sets the same.
Options own_options(detail::Context& context, Precision precision, const Options& users) {
  Options own = context.options_for(precision);
  std::erase_if(own, [&](const std::string& option) {
    return std::ranges::count(users, name_of(option), name_of) != 0;
  });
  return own;
}

void look_for_headers_beside(const CompileJob& job, CompileReport& report) {
  if (!detail::contains(job.text, "include")) return;
  const std::string folder = std::filesystem::path(job.path).parent_path();
  if (folder.find_first_of(" \t\"'\\") == std::string::npos) {
    report.options.push_back("-I" + (folder.empty() ? "." : folder));
  } else {
    report.notes.emplace_back(
        "drivers misread a folder with blanks or quotes; for its headers, run this inside it");
  }
}

detail::BuildResult attempt(const detail::DeviceState& device, const std::string& source,
                            Precision precision, const Options& options, const Monitor& monitor) {
  return build_safely(device, detail::BuildJob::trial(source, precision, without_defines(options)),
                      monitor);
}

void leave_out_rejected(const detail::DeviceState& device, const Options& users,
                        CompileReport& report) {
  const auto builds = [&](const Options& options) {
    return attempt(device, detail::trivial_kernel, Precision::driver, options, {}).built;
  };
  for (const std::string& option : detail::rejected_among(report.options, builds)) {
    std::erase(report.options, option);
    if (std::ranges::count(users, option) != 0) {
      report.rejected.push_back(option);
    } else {
      report.notes.push_back("left out " + option + ", which the driver rejects");
    }
  }
}

// Line numbers come from a second build, so that the line-info option cannot affect the first.
void inspect_ptx(const detail::DeviceState& device, const std::string& source,
                 const CompileJob& job, CompileReport& report) {
  Options options = report.options;
  options.emplace_back(detail::backend_entry(report.device.backend).line_info_option);
  const std::string with_lines =
      attempt(device, source, report.precision, options, job.monitor).ptx;
  report.findings =
      find_in_ptx(with_lines.empty() ? report.ptx : with_lines, detail::marker_name(job.path));
}

std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string& line : detail::split(text, "\n"))
    lines += "    " + detail::printable(line) + "\n";
  return lines;
}

}  // namespace

std::string first_error_in(std::string_view log) {
  for (const std::string& line : detail::split(log, "\n")) {
    if (detail::contains(line, "error")) return line;
  }
  return log.empty() ? "the compiler gives no reason" : std::string(log.substr(0, 300));
}

CompileReport compile_for(const Device& device, const CompileJob& job) {
  const detail::DeviceState& state = detail::DeviceState::of(device);
  const Options users = separated(job.options);
  const detail::UserSource text = source_under({job.path, job.text}, users);
  const bool is_cuda = device.info().backend == Backend::cuda;
  CompileReport report{device.info(), job.precision_for(text.is_plain)};
  report.options = own_options(state.context(), report.precision, users);
  if (text.has_unread_header && !is_cuda) look_for_headers_beside(job, report);
  report.options.insert(report.options.end(), users.begin(), users.end());
  leave_out_rejected(state, users, report);

  // Without a precision to enforce, OpenCL's drivers get plain OpenCL C as any program gives it.
  const bool needs_dialect = !text.is_plain || is_cuda || report.precision == Precision::strict;
  const detail::GroupShape group =
      text.is_plain ? detail::any_group
                    : detail::GroupShape{detail::default_group_size(device.info()), 1, 1};
  const std::string source =
      state.context().preamble(report.precision) +
      (needs_dialect ? assemble_user_source(text, device.info().backend, group) : text.text);
  detail::BuildResult result =
      attempt(state, source, report.precision, report.options, job.monitor);
  if (result.built && report.rejected.empty()) {
    report.status = Status::built;
  } else if (is_cuda && text.is_plain) {
    report.status = Status::skipped;
    report.notes.emplace_back(
        "this is plain OpenCL C, and CUDA takes only the dialect and NVRTC's options");
    if (!result.built) report.notes.push_back(detail::printable(first_error_in(result.log)));
  }
  report.log = std::move(result.log);
  report.ptx = std::move(result.ptx);
  if (!report.ptx.empty() && report.status != Status::skipped)
    inspect_ptx(state, source, job, report);
  return report;
}

std::string_view to_string(Status status) {
  if (status == Status::skipped) return "skipped";
  return status == Status::built ? "built" : "failed";
}

std::string to_string(const CompileReport& report) {
  std::string text = fmt::format("{}: {}\n", detail::printable(detail::label(report.device)),
                                 to_string(report.status));
  for (const std::string& note : report.notes) text += "  note: " + note + "\n";
  if (report.status == Status::skipped) return text;
  text += fmt::format("  precision: {}\n", to_string(report.precision));
  if (!report.options.empty())
    text += fmt::format("  options: {}\n", fmt::join(report.options, " "));
  for (const std::string& option : report.rejected)
    text += "  the driver rejects the option " + option + "; the rest is without it\n";
  if (!report.log.empty()) text += "  log:\n" + indented(report.log);
  if (!report.ptx.empty() && report.findings.empty())
    text += "  the PTX has no approximate, fused or stray fp32 operations\n";
  for (const PtxFinding& found : report.findings) {
    const std::string lines = fmt::format(", line{} {}", found.lines.size() == 1 ? "" : "s",
                                          fmt::join(found.lines, ", "));
    text += fmt::format("  {}{}: {} ({} x {})\n    to be rid of it: {}\n", found.function,
                        found.lines.empty() ? "" : lines, found.what, found.count,
                        fmt::join(found.instructions, ", "), found.remedy);
  }
  return text;
}

}  // namespace kernwell::diagnose
