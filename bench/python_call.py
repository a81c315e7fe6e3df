"""Times kernwell.louvain on a SciPy matrix on each device, and on one that is on the GPU."""

import argparse
import importlib.util
import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import kernwell
from harness import KERNWELL, Checks, Command, Table, device_title, report, timed_devices
from runners import measure_kernwell

TABLE = Table("seconds")


def matrix_of(graph: Path) -> Any:
    """From a binary graph, laid out as docs/graph-files.md says, with SciPy's usual types."""
    offset_bytes, target_bytes = map(int, np.fromfile(graph, np.uint64, 2, offset=32))
    offsets = np.fromfile(graph, np.uint64, offset_bytes // 8, offset=80).astype(np.int32)
    targets = np.fromfile(graph, np.int32, target_bytes // 4, offset=80 + offset_bytes)
    shape = (len(offsets) - 1,) * 2
    return scipy.sparse.csr_array((np.ones(len(targets)), targets, offsets), shape=shape)


def run_command(graph: Path, device: str) -> tuple[float, Any]:
    """Returns the library's seconds, and the labels."""
    labels = graph.with_name("labels.tsv")
    command: Command = [KERNWELL, "louvain", graph, "-o", labels]
    seconds = json.loads(subprocess.check_output([*command, "--json", "--device", device]))[
        "seconds"
    ]
    total = seconds["prepare"] + seconds["transfer"] + seconds["cluster"]
    return total, np.loadtxt(labels, np.int32, skiprows=1, usecols=1)


def check(matrix: Any, graph: Path, device: str, runs: int) -> Checks:
    kernwell.louvain([(0, 1)], device=device)  # Starts the driver.
    times = []
    for _ in range(runs):
        in_command, labels = run_command(graph, device)
        start = time.perf_counter()
        found = kernwell.louvain(matrix, device=device)
        times.append((time.perf_counter() - start, found.seconds, in_command))
    call, library, command = map(statistics.median, zip(*times, strict=True))
    for row, seconds in (("the call", call), ("the library", library), ("the command", command)):
        TABLE.put(row, device_title(device), f"{seconds:.3f}")
    added = call / library - 1
    yield f"the call adds at most 20%: {added:.1%}", added <= 0.2
    yield "the labels are the command's", bool((found.labels == labels).all())
    if device == "cuda:0":
        yield f"the call within 70 ms: {1000 * call:.0f}", call <= 0.07
        yield from check_on_gpu(matrix, graph, labels, runs)


def gpu_matrices(matrix: Any) -> Iterator[tuple[str, Any]]:
    if importlib.util.find_spec("cupy"):
        import cupyx.scipy.sparse

        yield "CuPy", cupyx.scipy.sparse.csr_matrix(matrix)
    if importlib.util.find_spec("torch"):
        import torch

        parts = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data
        yield "PyTorch", torch.sparse_csr_tensor(*map(torch.from_numpy, parts), matrix.shape).cuda()


def check_on_gpu(matrix: Any, graph: Path, labels: Any, runs: int) -> Checks:
    clustering = measure_kernwell(runs, KERNWELL, "louvain", graph, "--device=cuda").cluster_seconds
    for library, given in gpu_matrices(matrix):
        found = kernwell.louvain(given)
        call = statistics.median(
            timeit.repeat(partial(kernwell.louvain, given), number=1, repeat=runs)
        )
        TABLE.put(f"the call, on {library}'s matrix", "CUDA", f"{call:.3f}")
        added = 1000 * (call - clustering)
        yield f"{library}'s adds at most 10 ms to the clustering: {added:.1f}", added <= 10
        yield f"{library}'s gets the same labels", found.labels.tolist() == labels.tolist()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--graph", type=Path, help="a Matrix Market file; by default, a social one is drawn"
    )
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        text = arguments.graph or Path(folder, "social.mtx")
        if not arguments.graph:
            subprocess.run([KERNWELL.with_name("generate_graph"), "social", "-o", text], check=True)
        graph = Path(folder, "graph.kwg")
        subprocess.run([KERNWELL, "convert", "-q", "--unweighted", text, "-o", graph], check=True)
        matrix = matrix_of(graph)
        print(f"{matrix.shape[0]} vertices, {matrix.nnz} arcs, {matrix.indices.dtype} indices")
        devices = timed_devices(KERNWELL)
        met = [report(check(matrix, graph, device, arguments.runs)) for device in devices]
    TABLE.print()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
