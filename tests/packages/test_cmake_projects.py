"""Kernwell in another CMake project."""

import shutil

import pytest

from commands import ROOT, TRIANGLES, build, configure, run, write_project

NO_TOOLS_LIBRARIES = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in ("Boost", "CLI11", "FastFloat", "JPEG", "OpenEXR", "PNG", "ZLIB")
]


def test_fetch_content_from_a_git_url(repository, tmp_path):
    write_project(
        tmp_path,
        f"""include(FetchContent)
        FetchContent_Declare(kernwell GIT_REPOSITORY file://{repository} GIT_TAG main)
        FetchContent_MakeAvailable(kernwell)
        add_subdirectory({repository}/examples examples)""",
    )
    built = build(tmp_path, "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_BUILD_TYPE=")
    assert run(built / "examples/example_louvain") == TRIANGLES
    assert run(built / "examples/example_embedded") == "99 * 99 = 9801\n"
    assert not list(built.rglob("libkernwell_image*"))
    run("cmake", "--install", built, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


@pytest.fixture(params=["find_package", "add_subdirectory"])
def inclusion(request, prefix, repository):
    if request.param == "find_package":
        return f"find_package(kernwell 0.1 REQUIRED PATHS {prefix})"
    return f"add_subdirectory({repository} kernwell)"


def user_of(part, inclusion, folder):
    return write_project(
        folder,
        f"""{inclusion}
        add_executable(user {ROOT}/examples/kernel.cpp)
        target_link_libraries(user PRIVATE kernwell::{part})""",
    )


def test_the_runtime_needs_none_of_the_tools_libraries(inclusion, tmp_path):
    has_worked, said = configure(user_of("runtime", inclusion, tmp_path), *NO_TOOLS_LIBRARIES)
    assert has_worked, said
    link = run("ninja", "-C", tmp_path / "build", "-t", "commands", "user").splitlines()[-1]
    libraries = {word.rsplit("/")[-1].split(".")[0] for word in link.split() if ".so" in word}
    assert libraries == {"libfmt", "libtbb"}


def test_a_tool_names_the_package_that_it_lacks(inclusion, tmp_path):
    has_worked, said = configure(user_of("graph", inclusion, tmp_path), *NO_TOOLS_LIBRARIES)
    assert not has_worked
    assert "libboost-iostreams-dev" in said


@pytest.mark.parametrize(("part", "message"), [("graph", "zlib1g-dev"), ("grpah", "none of its")])
def test_a_component_is_required(prefix, tmp_path, part, message):
    write_project(tmp_path, f"find_package(kernwell REQUIRED COMPONENTS {part} PATHS {prefix})")
    has_worked, said = configure(tmp_path, *NO_TOOLS_LIBRARIES)
    assert not has_worked
    assert message in said


def test_kernwells_own_build_names_all_that_it_lacks(repository, tmp_path):
    source = shutil.copytree(repository, tmp_path / "source")
    has_worked, said = configure(
        source,
        "-DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON",
        "-DKERNWELL_mpfr_LIBRARY=",
        *NO_TOOLS_LIBRARIES,
    )
    assert not has_worked
    for package in ("libtbb-dev", "tbb-devel", "libmpfr-dev", "libopenexr-dev", "libcli11-dev"):
        assert package in said


def test_an_embedded_file_keeps_its_bytes_and_is_followed(prefix, tmp_path):
    kernel = tmp_path / "my kernel.cl"
    (tmp_path / "main.cpp").write_text("""#include <iostream>
        #include "embedded/dialect_sources.hpp"
        int main() {
          const auto [name, text] = mine::dialect_sources().at(0);
          std::cout << name << ':' << std::hex;
          for (const unsigned char byte : text) std::cout << ' ' << int{byte};
        }""")
    write_project(
        tmp_path,
        f"""find_package(kernwell REQUIRED PATHS {prefix})
        add_executable(user main.cpp)
        target_link_libraries(user PRIVATE kernwell::runtime)
        kernwell_embed_kernels(user dialect_sources NAMESPACE mine "{kernel.name}")""",
    )
    for content in (b')kernel" ;${a} \\\r\n' + bytes(range(256)) * 400, b""):
        kernel.write_bytes(content)
        shown = "".join(f" {byte:x}" for byte in content)
        assert run(build(tmp_path) / "user") == f"{kernel.name}:{shown}"
