"""Checks `kernwell doctor PROGRAM` against real launches, and times it beside cuobjdump.

Needs an NVIDIA GPU, nvcc and cuobjdump. Exits with 1 if anything disagrees or is too slow.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

MOST_SECONDS = 1.0

PROGRAM = """
__global__ void touch() {}
int main() {
  touch<<<1, 1>>>();
  return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def doctor(kernwell: Path, file: Path) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(output_of(kernwell, "doctor", "--json", file))
    return report


def builds() -> list[str]:
    """The nvcc flags for a cubin and for PTX of every target that nvcc knows."""
    targets = dict.fromkeys(re.findall(r"'sm_(\d+[af]?)'", output_of("nvcc", "--help")))
    flags = [
        f"-gencode=arch=compute_{target},code={kind}_{target}"
        for target in targets
        for kind in ("sm", "compute")
    ]
    return [*flags, "-arch=all-major", "-rdc=true", "-Xfatbin=-compress-all"]


def launched_verdict(program: Path) -> str:
    def runs(**variables: str) -> bool:
        return subprocess.run([program], env=os.environ | variables, check=False).returncode == 0

    if runs(CUDA_DISABLE_PTX_JIT="1", CUDA_CACHE_DISABLE="1"):
        return "native"
    return "jit" if runs() else "fails"


def check_verdicts(kernwell: Path, folder: Path) -> bool:
    source = folder / "touch.cu"
    source.write_text(PROGRAM)

    def verdicts(index: int, flags: str) -> tuple[str, str]:
        program = folder / f"build{index}"
        subprocess.run(["nvcc", flags, source, "-o", program], check=True)
        return doctor(kernwell, program)["verdict"], launched_verdict(program)

    all_flags = builds()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(verdicts, range(len(all_flags)), all_flags))
    for flags, (predicted, seen) in zip(all_flags, results, strict=True):
        if predicted != seen:
            print(f"WRONG  {flags}: the doctor says {predicted}, the launch {seen}")
    print(f"{len(results)} builds: {dict(Counter(seen for _, seen in results))}")
    return all(predicted == seen for predicted, seen in results)


def check_listing(kernwell: Path, library: Path) -> bool:
    doctor(kernwell, library)  # Brings the files into the page cache, for both.
    start = time.perf_counter()
    files = doctor(kernwell, library)["files"]
    middle = time.perf_counter()
    listing = output_of("cuobjdump", "-lelf", "-lptx", library)
    seconds, peer_seconds = middle - start, time.perf_counter() - middle

    # cuobjdump can hide the suffixes, and leaves out the libraries that this one needs.
    theirs = Counter(re.findall(r"\.(sm_\d+)[af]?\.(cubin|ptx)$", listing, re.MULTILINE))
    ours: Counter[tuple[str, str]] = Counter()
    for file in (file for file in files if library.samefile(file["path"])):
        for kind in ("cubin", "ptx"):
            for target, count in file[kind].items():
                ours[target.rstrip("af"), kind] += count
    print(
        f"{library.name}: {library.stat().st_size / 1e6:.0f} MB, {ours.total()} images "
        f"in {seconds:.2f} s; cuobjdump {theirs.total()} in {peer_seconds:.2f} s"
    )
    if ours != theirs:
        print(f"WRONG  only here: {ours - theirs}; only in cuobjdump: {theirs - ours}")
    return ours == theirs and seconds <= MOST_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", type=Path, help="to list, such as libcublas.so")
    parser.add_argument("--binaries", type=Path, default=Path(__file__).parents[1] / "build/bin")
    arguments = parser.parse_args()
    kernwell = arguments.binaries / "kernwell"
    with tempfile.TemporaryDirectory() as folder:
        passed = [check_verdicts(kernwell, Path(folder))]
    passed += [check_listing(kernwell, library) for library in arguments.libraries]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
