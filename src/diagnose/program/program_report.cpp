#include <fmt/format.h>

#include <array>
#include <deque>
#include <kernwell/error.hpp>
#include <kernwell/program_report.hpp>
#include <map>
#include <set>

#include "base/text.hpp"
#include "diagnose/library_search.hpp"
#include "diagnose/program/verdict.hpp"
#include "diagnose/toolkits.hpp"
#include "runtime/discovery/discovery.hpp"

namespace kernwell {
namespace diagnose {
namespace {

namespace fs = std::filesystem;

struct LinkedFile {
  fs::path path;
  BinaryFile contents;
  LibrarySearch::Folders inherited_rpath{};
};

LibrarySearch::Folders folders_in(const std::string& list, const fs::path& file) {
  LibrarySearch::Folders folders;
  for (std::string& folder : detail::split(list, ":")) {
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(origin))
        folder.replace(0, origin.size(), absolute(file).parent_path());
    }
    folders.emplace_back(folder);
  }
  return folders;
}

// Like the loader, skips a file for another processor, and stops at one that cannot be read.
std::optional<LinkedFile> first_fitting(const std::vector<fs::path>& candidates, unsigned machine) {
  for (const fs::path& candidate : candidates) {
    try {
      BinaryFile contents = read_binary(candidate);
      if (contents.machine == machine) return LinkedFile{candidate, std::move(contents)};
    } catch (const Error& error) {
      throw Error(fmt::format("{} was not examined: {}", candidate.string(), error.what()));
    }
  }
  return std::nullopt;
}

// Breadth first, as the loader goes.
void add_needed_libraries(std::deque<LinkedFile>& files, std::vector<std::string>& notes) {
  const LibrarySearch search;
  std::set<std::string> seen{files.front().path.filename()};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const LinkedFile& file = files[i];
    // An RPATH also serves the libraries' own needs; a RUNPATH does not, and overrides it.
    const fs::path origin = i == 0 ? canonical(file.path) : file.path;
    const auto runpath = folders_in(file.contents.runpath, origin);
    auto rpath = folders_in(runpath.empty() ? file.contents.rpath : "", origin);
    rpath.insert(rpath.end(), file.inherited_rpath.begin(), file.inherited_rpath.end());
    for (const std::string& name : file.contents.needed) {
      if (!seen.insert(name).second) continue;
      try {
        auto found = first_fitting(
            search.find(name, runpath.empty() ? rpath : LibrarySearch::Folders{}, runpath),
            file.contents.machine);
        if (!found)
          throw Error(fmt::format("{} needs {}, which was not found", file.path.string(), name));
        files.emplace_back(std::move(*found)).inherited_rpath = rpath;
      } catch (const Error& error) {
        notes.emplace_back(error.what());
      }
    }
  }
}

// Counts as cuobjdump does: empty modules too, and in a linked file no relocatable ones.
std::vector<ProgramReport::Images> images_in(const BinaryFile& file) {
  constexpr std::array kinds{"cubin", "ptx", "lto"};
  const bool has_final_code =
      file.is_linked && !std::ranges::all_of(file.modules, &Module::is_relocatable);
  std::map<std::tuple<Image::Kind, unsigned, char>, ProgramReport::Images> groups;
  for (const Module& module : file.modules) {
    if (has_final_code && module.is_relocatable) continue;
    for (const Image& image : module.images) {
      ProgramReport::Images& group = groups[{image.kind, image.architecture, image.suffix}];
      group = {kinds.at(static_cast<std::size_t>(image.kind)), image.target(), group.count + 1};
    }
  }
  std::vector<ProgramReport::Images> images;
  images.reserve(groups.size());
  for (const auto& [key, group] : groups) images.push_back(group);
  return images;
}

}  // namespace
}  // namespace diagnose

TargetGpu TargetGpu::parse(std::string_view text) {
  std::string digits = detail::lower_case(detail::trimmed(text));
  for (const std::string_view prefix : {"compute", "sm", "_"}) {
    if (digits.starts_with(prefix)) digits.erase(0, prefix.size());
  }
  // A GPU runs its own `a` and `f` targets, so the suffix says nothing more.
  if (digits.ends_with('a') || digits.ends_with('f')) digits.pop_back();
  if (digits.size() > 2 && digits[digits.size() - 2] == '.') digits.erase(digits.size() - 2, 1);
  const std::uint64_t number = detail::parse_unsigned(digits).value_or(0);
  if (number < 20 || number > 399)
    throw UsageError(fmt::format("GPU '{}': write its architecture, as in sm_61 or 8.6", text));
  return {static_cast<unsigned>(number)};
}

std::vector<TargetGpu> installed_gpus() {
  std::vector<TargetGpu> gpus;
  for (const detail::FoundDevice& device : detail::DriverScan(Backend::cuda).finish().devices) {
    const DeviceInfo& info = device.info;
    if (info.cuda_architecture != 0)
      gpus.push_back({info.cuda_architecture, info.name, device.version});
  }
  return gpus;
}

std::string_view to_string(Verdict verdict) {
  switch (verdict) {
    case Verdict::native: return "native";
    case Verdict::jit: return "jit";
    case Verdict::fails: break;
  }
  return "fails";
}

ProgramReport examine_program(const std::filesystem::path& program,
                              const std::vector<TargetGpu>& gpus) {
  std::deque<diagnose::LinkedFile> files;
  try {
    files.push_back({program, diagnose::read_binary(program)});
  } catch (const Error& error) {
    throw FileError(fmt::format("cannot examine {}: {}", program.string(), error.what()));
  }
  ProgramReport report;
  diagnose::add_needed_libraries(files, report.notes);

  std::vector<diagnose::LoadedCode> with_kernels;
  for (const diagnose::LinkedFile& file : files) {
    // The driver's own libraries suit whichever GPU they were installed for.
    const bool is_driver =
        &file != &files.front() && file.path.filename().string().starts_with("libcuda.so");
    if (file.contents.modules.empty() || is_driver) continue;
    diagnose::LoadedCode code(file.path.lexically_normal(), file.contents);
    report.files.push_back({code.path, code.modules.size(),
                            code.toolkit != 0 ? diagnose::version_text(code.toolkit) : "",
                            diagnose::images_in(file.contents)});
    if (!code.modules.empty()) with_kernels.push_back(std::move(code));
  }
  if (with_kernels.empty()) return report;
  for (const TargetGpu& gpu : gpus)
    report.outcomes.push_back(diagnose::outcome_of(with_kernels, gpu));
  return report;
}

}  // namespace kernwell
