#pragma once

#include <kernwell/program.hpp>
#include <string>
#include <vector>

#include "runtime/program/user_source.hpp"

// A compiler's options, as the user of `kernwell compile` types them.
namespace kernwell::diagnose {

using Options = std::vector<std::string>;

// Splits at blanks outside quotes. "-D" and its like stay with their values. Throws UsageError.
Options separated(const Options& lines);

// The file as a Program would see it, with the defines and folders of the -D and -I options.
detail::UserSource source_under(const SourceFile& file, const Options& options);
// Without those defines, which a compiler would apply to the dialect's own names too.
Options without_defines(Options options);

}  // namespace kernwell::diagnose
