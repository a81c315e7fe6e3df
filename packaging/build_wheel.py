"""Builds a wheel with its libraries inside, for any Linux with glibc 2.28 or later.

Run it in the environment of environment.yml.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PLATFORM = f"manylinux_2_28_{platform.machine()}"
# What that platform promises of the libraries that stay outside the wheel.
NEWEST_VERSIONS = {"GLIBC": (2, 28), "GCC": (7, 0, 0), "ZLIB": (1, 2, 9)}
LINKER_SYMBOLS = {"_init", "_fini", "_edata", "_end", "__bss_start"}
# auditwheel leaves these to the system. But Python's slim container images have no Expat, and
# conda-forge's libraries need a newer libstdc++ than old systems have.
PRIVATE_COPIES = ("libexpat.so.1", "libstdc++.so.6")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def make(folder: Path, tool: str, *arguments: str | Path) -> Path:
    """Runs a tool whose last option names a folder, and returns what it has made there."""
    folder.mkdir()
    subprocess.run([sys.executable, "-m", tool, *arguments, folder], check=True)
    (made,) = folder.iterdir()
    return made


def is_elf(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"\x7fELF")


def symbols_defined_in(library: Path) -> list[tuple[str, str]]:
    """Each with nm's letter for its kind."""
    listing = run(
        os.environ["NM"], "--dynamic", "--defined-only", "--without-symbol-versions", library
    )
    return [(kind, name) for _, kind, name in map(str.split, listing.splitlines())]


def write_renames(renames: Path, symbols: set[str]) -> None:
    renames.write_text("".join(f"{name} {name}_kernwell\n" for name in sorted(symbols)))


def hide_bundled_symbols(tree: Path, renames: Path) -> None:
    """auditwheel renames a bundled library's file, but not its symbols. A driver that brings its
    own oneTBB or zstd would get some functions from that copy, and the others from the wheel's."""
    symbols = {
        name
        for library in (tree / "kernwell.libs").iterdir()
        for kind, name in symbols_defined_in(library)
        if kind in "TDBR" and name not in LINKER_SYMBOLS
    }
    write_renames(renames, symbols)
    for path in filter(is_elf, tree.rglob("*")):
        run("patchelf", "--rename-dynamic-symbols", renames, path)


def add_private_copy(soname: str, tree: Path, renames: Path) -> None:
    """Bundles a library under a new name. Its symbols are renamed too, or they would mix with
    those of the system's copy, which NumPy or Python itself loads."""
    libraries = tree / "kernwell.libs"
    copy = libraries / soname.replace(".so", "-kernwell.so")
    shutil.copyfile(Path(sys.prefix, "lib", soname), copy)
    run(os.environ["STRIP"], "--strip-unneeded", copy)
    symbols = {name for kind, name in symbols_defined_in(copy) if kind != "A"}
    write_renames(renames, symbols - LINKER_SYMBOLS)

    run("patchelf", "--set-soname", copy.name, copy)
    for path in filter(is_elf, tree.rglob("*")):
        if path == copy or soname in run("patchelf", "--print-needed", path).split():
            run("patchelf", "--rename-dynamic-symbols", renames, path)
            run("patchelf", "--replace-needed", soname, copy.name, path)
        if path.parent == libraries:
            run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", path)


def require_old_system(tree: Path) -> None:
    """auditwheel cannot check this, since it takes the private libstdc++ for the system's."""
    for path in filter(is_elf, tree.rglob("*")):
        listing = run(os.environ["NM"], "--dynamic", "--undefined-only", path)
        for symbol, family, version in re.findall(r"(\S+)@(GLIBC|GCC|ZLIB)_([\d.]+)", listing):
            if tuple(map(int, version.split("."))) > NEWEST_VERSIONS[family]:
                sys.exit(f"{path.name} needs {symbol} of {family} {version}, beyond {PLATFORM}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("dist"), help="default: dist")
    output = parser.parse_args().output
    if not {"NM", "STRIP"} <= os.environ.keys():
        parser.error("activate the environment of environment.yml first")
    source = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        wheel = make(
            scratch / "plain", "pip", "wheel", "--no-deps", "--no-build-isolation", source, "-w"
        )
        wheel = make(scratch / "bundled", "auditwheel", "repair", wheel, "-w")
        tree = make(scratch / "tree", "wheel", "unpack", wheel, "-d")
        hide_bundled_symbols(tree, scratch / "renames")
        for soname in PRIVATE_COPIES:
            add_private_copy(soname, tree, scratch / "renames")
        require_old_system(tree)
        wheel = make(scratch / "packed", "wheel", "pack", tree, "-d")
        tagged = run(sys.executable, "-m", "wheel", "tags", "--platform-tag", PLATFORM, wheel)
        output.mkdir(parents=True, exist_ok=True)
        print(shutil.copy(wheel.with_name(tagged.strip()), output))


if __name__ == "__main__":
    main()
