#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernwell::diagnose {

// Operations of one kind that may cost a kernel its precision.
struct PtxFinding {
  std::string function;
  std::string id;  // Stable, as "approximate-divide".
  std::string what;
  std::string remedy;
  std::size_t count = 0;
  std::vector<std::string> instructions{};
  std::vector<unsigned> lines{};  // In the user's file, where the PTX tells.
};

std::vector<PtxFinding> find_in_ptx(std::string_view ptx, const std::string& file);

}  // namespace kernwell::diagnose
