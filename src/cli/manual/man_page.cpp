#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/manual/reference.hpp"

namespace kernwell::cli {
namespace {

constexpr const char* opening = R"(.TH KERNWELL 1 "" "kernwell {}" "User Commands"
.nh
.ad l
.SH NAME
kernwell \- graph analysis, Gaussian blur, read mapping, path tracing and GPU diagnosis
.SH SYNOPSIS
.B kernwell
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Kernwell runs on CUDA, OpenCL and the CPU.
Communities, blurred pixels and alignments are the same on each; renders agree up to noise.
If a GPU is missing or fails,
.B kernwell doctor
says why.
.SH COMMANDS
)";

constexpr const char* closing = R"(.SH EXIT STATUS
0 when done; 1 if a check found a problem; 2 for bad usage, input or output;
3 if a device or driver failed.
.SH ENVIRONMENT
.TP
.B KERNWELL_DEVICE
The default for \fB\-\-device\fR.
.TP
.B KERNWELL_BACKENDS
The drivers that may load: a comma list of cuda, opencl and cpu.
.TP
.B XDG_CACHE_HOME
Compiled kernels are kept in its folder \fIkernwell\fR, which may be deleted at any time.
.SH SEE ALSO
The full manual is in \fIshare/doc/kernwell\fR under the prefix of the installation.
)";

std::string roff(std::string_view text) {
  std::string escaped = R"(\&)";  // Keeps a leading full stop from starting a roff request.
  for (const char c : text) {
    if (c == '\\' || c == '-') escaped += '\\';
    escaped += c == '\\' ? 'e' : c;
  }
  return escaped;
}

std::string entry_of(const Reference::Option& option) {
  const std::string flags = fmt::format("{}", fmt::join(option.flags, ", "));
  return fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(flags),
                     flags.empty() || option.value.empty() ? "" : " ", roff(option.value),
                     roff(option.help));
}

}  // namespace

std::string man_page(const Reference& reference) {
  std::string page = fmt::format(opening, reference.version);
  for (const auto& [name, help, options] : reference.commands) {
    page += fmt::format(".SS kernwell {}\n{}.\n", name, roff(help));
    for (const Reference::Option& option : options) page += entry_of(option);
  }
  return page + closing;
}

}  // namespace kernwell::cli
