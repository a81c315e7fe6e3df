#include "runtime/program/assembly.hpp"

#include <fmt/format.h>

#include "embedded/cuda_user_sources.hpp"
#include "embedded/cuda_vector_sources.hpp"
#include "embedded/dialect_base_sources.hpp"
#include "embedded/dialect_group_sources.hpp"
#include "runtime/cuda/translation.hpp"
#include "runtime/program/includes.hpp"

namespace kernwell::detail {
namespace {

std::string joined(const std::vector<SourceFile>& files) {
  std::string text;
  for (const SourceFile& file : files) text += with_line_marker(file);
  return text;
}

// For any_group, only the dialect's own unused declarations see KW_GROUP_SIZE.
std::string group_definitions(GroupShape group) {
  if (group == any_group) return "#define KW_ANY_GROUP\n#define KW_GROUP_SIZE 1U\n";
  const auto [x, y, z] = group;
  return fmt::format(
      "#define KW_GROUP_SIZE {}U\n#define KW_GROUP_X {}U\n#define KW_GROUP_Y {}U\n#define "
      "KW_GROUP_Z {}U\n",
      x * y * z, x, y, z);
}

}  // namespace

std::string assemble_source(const std::vector<SourceFile>& files, const ProgramOptions& options,
                            unsigned group_size) {
  std::string text = group_definitions({group_size, 1, 1});
  for (const auto& [name, value] : options.defines) text += definition(name, value);
  return text + joined(embedded::dialect_base_sources()) +
         joined(embedded::dialect_group_sources()) + joined(files);
}

// The user's defines come after the dialect, whose own names they could otherwise replace.
std::string assemble_user_source(const UserSource& source, Backend backend, GroupShape group) {
  const bool is_cuda = backend == Backend::cuda;
  std::string text = source.is_plain ? "#define KW_PLAIN_OPENCL\n" : "";
  text += "#define KW_USERS_KERNEL\n" + group_definitions(group) + source.dialect_settings +
          joined(embedded::dialect_base_sources());
  if (is_cuda) text += joined(embedded::cuda_user_sources());
  if (!source.is_plain) text += joined(embedded::dialect_group_sources());
  if (is_cuda && source.uses_vectors) text += joined(embedded::cuda_vector_sources());
  return text + (is_cuda ? cuda::translate(source) : source.text);
}

}  // namespace kernwell::detail
