#pragma once

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <kernwell/error.hpp>
#include <string>
#include <utility>

namespace kernwell::detail {

// A driver or compiler loaded at run time. It is never unloaded: drivers leave threads and exit
// handlers behind that would then run unmapped code.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::string name, int flags = RTLD_LOCAL)
      : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_LAZY | flags)) {
    if (handle_ != nullptr) return;
    const char* const reason = dlerror();  // Null if RTLD_NOLOAD has found nothing.
    throw DeviceError(reason != nullptr ? reason : name_ + " is not loaded");
  }

  // Returns null if the library lacks the symbol.
  template <class Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(dlsym(handle_, symbol));
  }

  template <class Function>
  Function* require(const char* symbol) const {
    auto* function = find<Function>(symbol);
    if (function == nullptr) throw DeviceError(name_ + " has no " + symbol + "; update it");
    return function;
  }

  // The path of the file that was loaded, with links resolved.
  [[nodiscard]] std::string path() const {
    link_map* map = nullptr;
    std::error_code error;
    const auto file = std::filesystem::canonical(
        dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "", error);
    return error ? name_ : file.string();
  }

 private:
  std::string name_;
  void* handle_;
};

// Loads a library with all its symbols bound, so that none can turn out to be missing in mid-run.
// Returns why that fails, or an empty string.
inline std::string load_completely(const std::string& name) {
  return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr ? "" : dlerror();
}

// A required function that remembers its name, for error messages.
template <class Function>
struct Symbol {
  Symbol(const SharedLibrary& library, const char* symbol)
      : name(symbol), call(library.require<Function>(symbol)) {}
  const char* name;
  Function* call;
};

}  // namespace kernwell::detail
