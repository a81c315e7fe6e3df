#pragma once

#include <kernwell/program.hpp>
#include <string>

namespace kernwell::detail {

// A user's files and defines as one text, and what a look at its names tells of it.
struct UserSource {
  UserSource(const std::vector<SourceFile>& files, const ProgramOptions& options);

  std::string dialect_settings;  // The defines that start with KW_, which the dialect must see.
  std::string text;              // The other defines, then the files with their headers.

  bool is_plain = true;             // It uses nothing of the dialect.
  bool uses_lanes = false;          // Lanes and teams need groups whose size is a power of two.
  bool uses_group_size = false;     // It needs KW_GROUP_SIZE to be the true size.
  bool uses_groups = false;         // Or local memory.
  bool needs_whole_groups = false;  // A last group cannot be cut short unnoticed.
  bool requires_group = false;      // It has a reqd_work_group_size.
  bool uses_vectors = false;
  bool has_unread_header = false;  // So the text does not show all that is compiled.
};

// A #define line. Throws UsageError if the name or value would spill into the source.
std::string definition(const std::string& name, const std::string& value);

}  // namespace kernwell::detail
