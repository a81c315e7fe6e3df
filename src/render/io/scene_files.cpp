#include "render/io/scene_files.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>
#include <optional>

#include "runtime/reporting.hpp"
#include "runtime/text.hpp"

namespace kernwell::render {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> in_any_case(fs::path found, const fs::path& name) {
  std::error_code absent;
  for (const fs::path& part : name) {
    if (fs::exists(found / part, absent)) {
      found /= part;
      continue;
    }
    std::vector<fs::path> fitting;
    for (const auto& entry : fs::directory_iterator(found / ".", absent)) {
      const fs::path own = entry.path().filename();
      if (detail::lower_case(own.string()) == detail::lower_case(part.string()))
        fitting.push_back(own);
    }
    if (fitting.size() != 1) return std::nullopt;
    found /= fitting.front();
  }
  return found;
}

}  // namespace

SceneFiles::SceneFiles(const std::string& path, const Monitor& monitor)
    : scene_(path), folder_(fs::path(path).parent_path()), monitor_(monitor), paths_{path} {}

std::string_view SceneFiles::read(const fs::path& path) {
  std::error_code absent;
  // A device or a pipe might never end.
  if (!fs::is_regular_file(path, absent) || detail::contains(path.native(), {"\0", 1})) {
    throw Error(fmt::format("it needs {}, which is {}", detail::printable(path.string()),
                            fs::exists(path, absent) ? "not a file" : "missing"));
  }
  const auto [place, is_new] = others_.try_emplace(path, ("." / path).string());
  if (is_new) paths_.push_back(path.string());
  return place->second.view();
}

void SceneFiles::warn(const std::string& warning) {
  if (warnings_.insert(warning).second)
    detail::log(monitor_, LogLevel::warning, fmt::format("{}: {}", name(), warning));
}

fs::path locate(const fs::path& folder, std::string name) {
  const bool has_drive = name.size() > 2 && name[1] == ':';
  std::ranges::replace(name, '\\', '/');
  const fs::path path(name);
  if (const auto found = in_any_case(folder, path)) return *found;
  const bool is_absolute = has_drive || path.is_absolute();
  // Another machine's folders are dropped one by one, since the last ones may have come along.
  for (size_t slash = name.find('/');
       (is_absolute || name.starts_with("../")) && slash != std::string::npos;
       slash = name.find('/', slash + 1)) {
    if (const auto found = in_any_case(folder, name.substr(slash + 1))) return *found;
  }
  return is_absolute ? path : folder / path;
}

}  // namespace kernwell::render
