#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>

#include "support/command.hpp"

namespace kernwell::test {

// Runs commands on a machine that has only the drivers of tests/mocks that the test installs, an
// empty cache, and its own dev, proc and sys.
class MockMachine : public testing::Test {
 protected:
  using Json = nlohmann::json;

  MockMachine();

  // Sets variables, as "A=1 B=2", for all later commands.
  void set(const std::string& variables) { prelude_ += "export " + variables + "\n"; }
  // With the NVRTC that the same mock plays, and without OpenCL.
  void install_cuda();
  // Registers a copy of mocks/opencl.cpp as NAME.icd; `settings` are separated by semicolons.
  void install_opencl(const std::string& name, const std::string& settings = "");
  void install_pocl();

  Outcome run(const std::string& script) { return test::run(sandbox, prelude_ + script); }
  Json devices(const std::string& flags = "");
  // The doctor's finding of this id, with its exit status added as "status". Fails without one.
  Json finding(const std::string& id, const std::string& wrapper = "");
  // The name of the device on which "auto" ran a kernel correctly.
  std::string kernel_runs_on();
  // Clusters a graph that "auto" wants a GPU for, and checks the result.
  Outcome expect_louvain_on_cpu();

  static bool has_pocl();

  Sandbox sandbox;

 private:
  std::string prelude_;
};

// NOLINTNEXTLINE(*-identifier-naming): named as gMock's own.
MATCHER_P(Says, text, "") { return arg.dump().find(text) != std::string::npos; }

}  // namespace kernwell::test
