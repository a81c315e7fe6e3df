"""Runs tools outside the checkout, without what could lend a package its missing parts."""

import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GRAPH = ROOT / "examples/borders.csv"
TRIANGLES = "2 communities, modularity 0.357143: 0 0 0 1 1 1\n"
LEFT_OUT = ("PYTHON", "LD_LIBRARY_PATH", "KERNWELL_", "CMAKE_PREFIX_PATH", "VIRTUAL_ENV")


def attempt(*command, cwd=None, **variables):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(LEFT_OUT)
    }
    # With these, a compiler cache finds one build's objects for the next.
    environment |= {"CCACHE_BASEDIR": tempfile.gettempdir(), "SKBUILD_BUILD_DIR": "build"}
    environment |= {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        command, cwd=cwd or tempfile.gettempdir(), env=environment, capture_output=True, text=True
    )


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def labels_from(*command):
    return run(*command, "louvain", GRAPH, "-q", "-o", "-")


def configure(source, *options):
    """Returns whether it worked, and what CMake said, without its own line breaks."""
    done = attempt(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        source,
        "-B",
        source / "build",
        "-DCMAKE_BUILD_TYPE=Release",
        *options,
    )
    return done.returncode == 0, " ".join((done.stdout + done.stderr).split())


def build(source, *options):
    has_worked, said = configure(source, *options)
    assert has_worked, said
    run("cmake", "--build", source / "build", "-j", str(os.cpu_count()))
    return source / "build"


def write_project(folder, body):
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(user LANGUAGES CXX)\n{body}\n"
    )
    return folder
