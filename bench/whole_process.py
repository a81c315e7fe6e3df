"""Times `kernwell louvain FILE -o LABELS` from start to end, on files as users have them."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import scipy.io

from graph_inputs import write_gzipped_edges, write_named_edges
from harness import KERNWELL, Checks, Table, report
from runners import Result, measure_kernwell

TABLE = Table("seconds")


def write_inputs(folder: Path) -> None:
    for shape in ("social", "rmat"):
        matrix = folder / f"{shape}.mtx"
        if not matrix.exists():
            subprocess.run([KERNWELL.with_name("generate_graph"), shape, "-o", matrix], check=True)
    if not (folder / "names.csv").exists():
        write_named_edges(folder / "social.mtx", 20_000_000, folder / "names.csv")
    if not (folder / "rmat.txt.gz").exists():
        write_gzipped_edges(folder / "rmat.mtx", folder / "rmat.txt.gz")
    convert = [KERNWELL, "convert", "-q", "social.mtx", "social.kwg"]
    subprocess.run([str(word) for word in convert], cwd=folder, check=True)
    os.sync()


def seconds_to_read(path: Path) -> float:
    """What SciPy or pandas takes only to read the file."""
    import pandas

    start = time.perf_counter()
    if path.suffix == ".mtx":
        scipy.io.mmread(path, spmatrix=False)
    else:
        pandas.read_csv(path, sep="," if path.suffix == ".csv" else " ", header=None)
    return time.perf_counter() - start


def results(folder: Path, runs: int, with_peers: bool) -> Iterator[tuple[str, Result, float]]:
    """Each row's name, result and target on an H200's host."""
    measure_kernwell(1, KERNWELL, "louvain", folder / "social.mtx")  # Fills the kernel cache.
    for row, name, target in (
        ("social, Matrix Market", "social.mtx", 0.55),
        ("social, binary graph", "social.kwg", 0.6),
        ("20 million edges with string ids, CSV", "names.csv", 1.0),
        ("rmat, gzipped edge list", "rmat.txt.gz", 1.2),
    ):
        yield row, measure_kernwell(runs, KERNWELL, "louvain", folder / name), target
        if with_peers and not name.endswith(".kwg"):
            TABLE.put(row, "SciPy or pandas, reading only", f"{seconds_to_read(folder / name):.2f}")
    with tempfile.TemporaryDirectory() as cache:
        empty = ("env", f"XDG_CACHE_HOME={cache}", f"CUDA_CACHE_PATH={cache}")
        first = measure_kernwell(1, *empty, KERNWELL, "louvain", folder / "social.mtx")
        yield "social, Matrix Market, with empty caches", first, 2.0


def check(folder: Path, runs: int, with_peers: bool) -> Checks:
    for row, result, target in results(folder, runs, with_peers):
        seconds = result.process_seconds
        TABLE.put(row, "Kernwell", f"{seconds:.2f}")
        if "H200" in result.name:
            yield f"{row} within {target} s: {seconds:.2f}", seconds <= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--graphs", type=Path, help="a folder to keep the inputs in")
    parser.add_argument("--peers", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.graphs or Path(temporary)
        write_inputs(folder)
        all_met = report(check(folder, arguments.runs, arguments.peers))
    TABLE.print()
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
