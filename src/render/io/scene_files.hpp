#pragma once

#include <filesystem>
#include <kernwell/monitor.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/file_bytes.hpp"

namespace kernwell::render {

// A scene's own file and those that it names. Their bytes last as long as this does.
class SceneFiles {
 public:
  // Throws FileError.
  SceneFiles(const std::string& path, const Monitor& monitor);

  [[nodiscard]] const std::string& name() const { return scene_.name(); }
  [[nodiscard]] std::string_view scene() const { return scene_.view(); }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

  // Throws Error.
  std::string_view read(const std::filesystem::path& path);
  // Says each thing once.
  void warn(const std::string& warning);

 private:
  detail::FileBytes scene_;
  std::filesystem::path folder_;
  const Monitor& monitor_;
  std::vector<std::string> paths_;
  std::map<std::filesystem::path, detail::FileBytes> others_;
  std::set<std::string> warnings_;
};

// Where a name in a file of `folder` leads. One from Windows may have backslashes, another letter
// case, or the folders of another machine. If nothing fits, it is the name as it stands.
std::filesystem::path locate(const std::filesystem::path& folder, std::string name);

}  // namespace kernwell::render
