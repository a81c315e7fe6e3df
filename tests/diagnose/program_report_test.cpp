#include <fmt/format.h>
#include <rapidcheck.h>

#include <kernwell/error.hpp>
#include <kernwell/program_report.hpp>
#include <random>

#include "base/text.hpp"
#include "diagnose/program/verdict.hpp"
#include "support/mock_machine.hpp"

namespace kernwell::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

void put(std::string& bytes, std::size_t offset, std::uint64_t value, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) bytes[offset + i] = static_cast<char>(value >> 8 * i);
}

// One module, from images such as "cubin:90a ptx:75". Its PTX is that of CUDA 12.4.
std::string module_of(const std::string& images) {
  std::string entries;
  for (const std::string& image : detail::split(images, " ")) {
    const std::string payload = image.starts_with("ptx") ? ".entry k" : ".text.k ";
    std::string header(64, '\0');
    put(header, 0, image.starts_with("ptx") ? 1 : image.starts_with("lto") ? 8 : 2, 2);
    put(header, 4, header.size(), 4);
    put(header, 8, payload.size(), 8);
    put(header, 24, 0x0008'0004, 4);
    put(header, 28, std::stoul(image.substr(image.find(':') + 1)), 4);
    put(header, 40, image.ends_with('a') ? 0x100000 : image.ends_with('f') ? 0x200000 : 0, 8);
    entries += header + payload;
  }
  std::string container(16, '\0');
  put(container, 0, 0x0010'0001'BA55ED50, 8);
  put(container, 8, entries.size(), 8);
  return container + entries;
}

std::string_view verdict_on(const std::string& section, const TargetGpu& gpu) {
  diagnose::BinaryFile file;
  file.modules = diagnose::read_fat_binaries(section);
  return to_string(diagnose::outcome_of({{"test", file}}, gpu).verdict);
}

TEST(Verdicts, FollowCudasRulesOfCompatibility) {
  for (const auto& [images, gpu, verdict] :
       std::vector<std::tuple<std::string, unsigned, std::string>>{
           {"cubin:80", 80, "native"},
           {"cubin:80", 89, "native"},
           {"cubin:86", 80, "fails"},
           {"cubin:87", 87, "native"},
           {"cubin:87", 89, "fails"},
           {"cubin:80 cubin:86", 87, "fails"},
           {"cubin:72", 75, "fails"},
           {"cubin:101", 103, "fails"},
           {"cubin:87 ptx:87", 89, "jit"},
           {"cubin:80", 90, "fails"},
           {"ptx:80", 80, "jit"},
           {"ptx:80", 120, "jit"},
           {"ptx:80", 75, "fails"},
           {"cubin:75 ptx:75", 75, "native"},
           {"cubin:90a", 90, "native"},
           {"ptx:90a", 90, "jit"},
           {"cubin:100a ptx:100a", 103, "fails"},
           {"cubin:100f", 103, "native"},
           {"ptx:100f", 103, "jit"},
           {"cubin:100f ptx:100f", 120, "fails"}}) {
    EXPECT_EQ(verdict_on(module_of(images), {gpu}), verdict) << images << " on " << gpu;
  }
}

TEST(Verdicts, SayWhatAFailingModuleHolds) {
  diagnose::BinaryFile file;
  file.modules = diagnose::read_fat_binaries(module_of("cubin:90 ptx:90 lto:90"));
  EXPECT_THAT(diagnose::outcome_of({{"test", file}}, {86}).reasons.at(0),
              AllOf(HasSubstr(" cubin"), HasSubstr(" PTX"), HasSubstr(" LTO code")));
}

TEST(Verdicts, NeedADriverThatKnowsTheToolkit) {
  EXPECT_EQ(verdict_on(module_of("ptx:75"), {86, "", 12'040}), "jit");
  EXPECT_EQ(verdict_on(module_of("ptx:75"), {86, "", 12'020}), "fails");
  EXPECT_EQ(verdict_on(module_of("cubin:86 ptx:86"), {86, "", 12'020}), "native");
  EXPECT_EQ(verdict_on(module_of("cubin:86 ptx:86"), {86, "", 11'080}), "fails");
}

TEST(Verdicts, SpareALibraryThatPicksItsModulesByGpu) {
  std::string section;
  for (int i = 0; i < 10; ++i) {
    for (const char* images : {"cubin:75", "cubin:80", "cubin:90a", "cubin:75 cubin:80 cubin:90"})
      section += module_of(images);
  }
  EXPECT_EQ(verdict_on(section, {90}), "native");
  EXPECT_EQ(verdict_on(section, {61}), "fails");
}

TEST(Verdicts, SpareExtraModulesForAnotherFamilyOfGpus) {
  const std::string extra = module_of("cubin:100f ptx:120");
  EXPECT_EQ(verdict_on(module_of("cubin:75 cubin:80 cubin:90") + extra, {90}), "native");
  EXPECT_EQ(verdict_on(module_of("cubin:75 cubin:80 cubin:90") + extra, {100}), "fails");
  EXPECT_EQ(verdict_on(module_of("cubin:90") + extra, {90}), "fails");
}

TEST(TargetGpus, AreParsedHoweverTheyAreTyped) {
  for (const char* text : {"sm_86", "SM86", "86", "8.6", "compute_86"})
    EXPECT_EQ(TargetGpu::parse(text).architecture, 86U);
  EXPECT_EQ(TargetGpu::parse("12.0").architecture, 120U);
  for (const char* text : {"", "8", "sm_", "RTX 3090", "3090"})
    EXPECT_THROW((void)TargetGpu::parse(text), UsageError);
}

class ProgramDoctor : public MockMachine {
 protected:
  void assemble(const std::string& name, const std::string& images) {
    sandbox.write(name + ".bin", module_of(images));
    sandbox.write(name + ".s",
                  fmt::format(".section .nv_fatbin,\"a\"\n.balign 64\n.incbin \"{}.bin\"\n", name));
    ASSERT_EQ(run(fmt::format("g++ -c -Wa,--noexecstack {}.s", name)).status, 0);
  }

  Json doctor(const std::string& arguments) {
    const Outcome outcome = run("kernwell doctor --json " + arguments);
    Json report = Json::parse(outcome.out);
    EXPECT_EQ(outcome.status, report.at("verdict") == "fails" ? 1 : 0) << arguments;
    return report;
  }
};

TEST_F(ProgramDoctor, FollowsNeededLibrariesAndSaysWhenOnlySomeModulesFail) {
  assemble("new", "cubin:75 cubin:90");
  assemble("old", "cubin:75");
  ASSERT_EQ(run(R"(
    mkdir lib; g++ -shared new.o old.o -o lib/libk.so; g++ -shared new.o -o libgone.so
    echo 'int main() {}' | g++ -xc++ - -o app -Wl,--no-as-needed -Llib -L. -lk -lgone -Wl,-rpath,'$ORIGIN/lib'
    rm libgone.so; ar rc both.a new.o old.o)")
                .status,
            0);
  EXPECT_EQ(doctor("--gpu sm_75 app").at("verdict"), "native");
  EXPECT_EQ(doctor("new.o --gpu sm_90").at("verdict"), "native");
  EXPECT_THAT(doctor("app").at("notes"), AllOf(Says("libgone.so"), Says("--gpu")));
  for (const std::string file : {"app", "lib/libk.so", "both.a"}) {
    const Json report = doctor(file + " --gpu sm_90");
    EXPECT_EQ(report.at("verdict"), "fails");
    EXPECT_EQ(report.at("files").at(0).at("cubin"), Json({{"sm_75", 2}, {"sm_90", 1}}));
    EXPECT_THAT(report.at("gpus"),
                AllOf(Says("only some modules"), Says("(1 of 2)"), Says("ARCHITECTURES=90")));
  }
}

TEST_F(ProgramDoctor, JudgesForTheGpusThatAreInstalled) {
  install_cuda();
  assemble("k", "ptx:75");
  EXPECT_EQ(doctor("k.o").at("verdict"), "jit");
  set("MOCK_VERSION=12020");
  EXPECT_THAT(doctor("k.o").at("gpus"), Says("needs a driver for CUDA 12.4"));
  EXPECT_EQ(doctor("true").at("verdict"), nullptr);
}

TEST_F(ProgramDoctor, RefusesCutOffAndForeignFiles) {
  assemble("k", "cubin:75");
  run("ar rc k.a k.o; head -c 100 k.o >cut.o; head -c -40 k.a >cut.a; head -c -9 /bin/true >cut; : "
      ">empty");
  for (const std::string file :
       {"cut.o", "cut.a", "cut", "empty", "small.txt", "vendors", "absent", "/dev/zero"}) {
    const Outcome outcome = run("kernwell doctor --gpu sm_75 " + file);
    EXPECT_EQ(outcome.status, 2) << file;
    EXPECT_THAT(outcome.err, HasSubstr("cannot examine " + file));
  }
}

// The number of cubins and PTX texts in a file, or nothing if the file is refused.
std::optional<std::size_t> count_images(const std::string& name, std::string bytes) try {
  const auto modules = name == "k.bin" ? diagnose::read_fat_binaries(bytes)
                                       : diagnose::read_binary(std::span(bytes)).modules;
  std::size_t count = 0;
  for (const diagnose::Module& module : modules) count += module.images.size();
  return count;
} catch (const Error&) {
  return std::nullopt;
}

class DamagedProgram : public ProgramDoctor {
 protected:
  void SetUp() override {
    assemble("k", "cubin:75 ptx:75");
    run("ar rc k.a k.o; g++ -shared -nostdlib -Wl,-z,noseparate-code,-rpath,x k.o -o k.so");
  }
};

TEST_F(DamagedProgram, IsRefusedIfCutOff) {
  for (const std::string name : {"k.bin", "k.o", "k.a", "k.so"}) {
    const std::string bytes = sandbox.read(name);
    EXPECT_EQ(count_images(name, bytes), 2) << name;
    for (std::size_t size = 100; size < bytes.size(); size += 7)
      ASSERT_EQ(count_images(name, bytes.substr(0, size)), std::nullopt) << name << ", " << size;
  }
}

// Under the sanitizers this also shows that no read goes astray.
TEST_F(DamagedProgram, NeverGainsAnImage) {
  EXPECT_TRUE(rc::check([&] {
    const auto name = *rc::gen::element<std::string>("k.bin", "k.o", "k.a", "k.so");
    std::string bytes = sandbox.read(name);
    std::mt19937 random(*rc::gen::arbitrary<unsigned>());
    for (int i = 0; i < 200; ++i) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
      RC_ASSERT(count_images(name, bytes).value_or(0) <= 2U);
    }
  }));
}

TEST_F(ProgramDoctor, MendsRealOutputOfNvcc) {
  if (run("nvcc --list-gpu-code | grep -q sm_90").status != 0)
    GTEST_SKIP() << "nvcc is absent, or old";
  sandbox.write("k.cu",
                "__global__ void k(int* p) { *p = 1; }\nint main() { k<<<1, 1>>>(nullptr); }\n");
  const auto built_with = [&](const std::string& flags) {
    EXPECT_EQ(run("nvcc k.cu -o app " + flags).status, 0) << flags;
    return doctor("app --gpu sm_90").at("gpus").at(0);
  };
  // The empty module that nvcc links in has no PTX, and must not count.
  for (const std::string flags : {"", "-Xfatbin -compress-all", "-rdc=true"}) {
    EXPECT_EQ(built_with("-arch=sm_75 " + flags).at("verdict"), "jit") << flags;
  }
  const Json failing = built_with("-gencode arch=compute_75,code=sm_75");
  EXPECT_EQ(failing.at("verdict"), "fails");
  EXPECT_EQ(built_with(failing.at("fix").at("nvcc")).at("verdict"), "native");
  if (run("nvcc --list-gpu-code | grep -q sm_61").status == 0) return;
  EXPECT_THAT(doctor("app --gpu sm_61").at("gpus"), Says("too new for sm_61"));
}

}  // namespace
}  // namespace kernwell::test
