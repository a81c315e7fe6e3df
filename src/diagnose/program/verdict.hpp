#pragma once

#include <kernwell/program_report.hpp>
#include <string>
#include <vector>

#include "diagnose/program/binary_file.hpp"

namespace kernwell::diagnose {

// The modules of one file that the driver would load, and that have code.
struct LoadedCode {
  LoadedCode(std::string file_path, const BinaryFile& file);

  std::string path;
  std::vector<Module> modules;
  unsigned toolkit = 0;
};

Verdict verdict_of(const Image& image, const TargetGpu& gpu);

ProgramReport::Outcome outcome_of(const std::vector<LoadedCode>& files, const TargetGpu& gpu);

}  // namespace kernwell::diagnose
