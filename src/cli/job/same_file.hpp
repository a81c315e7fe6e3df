#pragma once

#include <string>

namespace kernwell::cli {

// For an input that every rank opens. Throws UsageError for a pipe, and FileError if the ranks'
// copies differ in their size or in a sample of their bytes. A missing file is left for
// its reader to report.
void require_same_file(const std::string& path);

}  // namespace kernwell::cli
