#pragma once

#include <optional>

#include "cli/graph/graph_flags.hpp"

namespace kernwell::cli {

// The vertex that --from, or Gunrock's --src, names.
class SourceFlags {
 public:
  void add_to(CLI::App& command, const char* help);
  [[nodiscard]] bool is_given() const { return from_ || gunrocks_; }
  // Both throw UsageError.
  void require(const GraphFlags& flags) const;
  void resolve(const GraphFlags& flags, const graph::LoadedGraph& loaded);

  std::optional<std::uint32_t> vertex;
  std::string id;

 private:
  std::optional<std::string> from_;
  std::optional<std::string> gunrocks_;
};

}  // namespace kernwell::cli
