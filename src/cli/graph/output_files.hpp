// What the graph subcommands share in writing files.
#pragma once

#include "cli/graph/graph_flags.hpp"
#include "graph/io/label_file.hpp"

namespace kernwell::cli {

// In lower case, with the dot.
std::string suffix_of(const std::string& path);
bool names_xml(const std::string& path);
char separator_for(const std::string& path);

void refuse_empty_names(const CLI::App& command, std::initializer_list<const char*> flags);
// Checks -o, --jsonfile and the files of other flags before any work. Returns whether one goes to
// standard output.
bool check_output_files(const GraphFlags& flags,
                        std::vector<std::pair<const char*, std::string>> others = {});
// Checks that the output can hold the graph's ids.
void check_ids(const GraphFlags& flags, const graph::VertexIds& ids);

// Writes -o, on the first rank.
void write_columns(const GraphFlags& flags, const graph::LoadedGraph& loaded,
                   const std::vector<graph::VertexColumn>& columns, const Monitor& monitor);

// Warns of flags without effect, writes --jsonfile, and prints the one form of report that is
// wanted.
void publish(const GraphFlags& flags, const nlohmann::ordered_json& document,
             const std::string& text, bool is_standard_output_taken, const Monitor& monitor);

}  // namespace kernwell::cli
