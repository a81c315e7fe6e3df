#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace kernwell::detail {

// All of a file, or of standard input ("-"). A plain file is mapped, so that what is never looked
// at takes no memory.
class FileBytes {
 public:
  // Throws FileError.
  explicit FileBytes(const std::string& path);

  [[nodiscard]] std::string_view view() const { return view_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::string_view view_;
  std::shared_ptr<const void> owner_;
};

}  // namespace kernwell::detail
