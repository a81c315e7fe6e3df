"""Times traversal, ranking and structure on each GPU and the CPU, beside their peers."""

import argparse
import functools
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse.csgraph

import algorithm_peers
from algorithm_peers import ITERATIONS, Seconds
from harness import KERNWELL, Checks, Table, device_title, report, timed_devices

Peer = Callable[[Any, list[int], int], Seconds]
PEERS: dict[str, Peer] = {
    "NetworKit": algorithm_peers.of_networkit,
    "igraph": algorithm_peers.of_igraph,
    "cuSPARSE": algorithm_peers.of_cusparse,
}
ALGORITHMS = ["bfs", "sssp", "pagerank", "hits", "components", "kcore", "triangles", "betweenness"]
TIMES_GAP = {"social": 10, "road": 3, "rmat": 10}


class Shape:
    """One graph, with and without weights."""

    def __init__(self, arguments: argparse.Namespace, name: str, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder
        self.kernwell = arguments.binaries / "kernwell"
        text = folder / "graph.mtx"
        generator = arguments.binaries / "generate_graph"
        subprocess.run([generator, name, "--scale", str(arguments.scale), "-o", text], check=True)
        self.convert(text, "plain.kwg")
        self.matrix = scipy.io.mmread(text, spmatrix=False).tocsr()
        rng = np.random.default_rng(1)
        hub = np.diff(self.matrix.indptr).argmax()
        reached = scipy.sparse.csgraph.breadth_first_order(self.matrix, hub)[0]
        self.sources: list[int] = rng.choice(reached, 4).tolist()
        if "sssp" in arguments.algorithms:
            lower = algorithm_peers.weighted_triangle(self.matrix)
            scipy.io.mmwrite(text, lower, symmetry="symmetric")
            self.convert(text, "weighted.kwg")

    def convert(self, text: Path, name: str) -> None:
        subprocess.run([self.kernwell, "convert", "-q", text, "-o", self.folder / name], check=True)

    def run(self, algorithm: str, device: str, source: int) -> tuple[float, bytes]:
        """The median time, with the graph on the device, and the output's checksum."""
        graph = self.folder / ("weighted.kwg" if algorithm == "sssp" else "plain.kwg")
        summary, output = self.folder / "report.json", self.folder / "output.tsv"
        words = [algorithm, graph, "--device", device, "--num-runs", self.arguments.runs]
        if algorithm in ("bfs", "sssp", "betweenness"):
            words += ["--from", source + 1]
        if algorithm in ("pagerank", "hits"):
            words += ["--max-iters", ITERATIONS, "--tolerance", 1e-10]
        words += ["-q", "--jsonfile", summary, "-o", output]
        subprocess.run([self.kernwell, *map(str, words)], check=True)
        found = json.loads(summary.read_text())
        seconds = statistics.median(found.get("run_seconds", [found["seconds"]["compute"]]))
        if algorithm == "pagerank":
            seconds *= ITERATIONS / found["iterations"]
        return seconds, subprocess.check_output(["cksum", output])

    def measure(self, algorithm: str, device: str) -> tuple[float, list[bytes]]:
        sources = self.sources if algorithm == "bfs" else self.sources[:1]
        runs = [self.run(algorithm, device, source) for source in sources]
        return statistics.mean(run[0] for run in runs), [run[1] for run in runs]


def check_speed(name: str, seconds: dict[str, Seconds]) -> Checks:
    for ours, theirs, most in [
        ("CUDA", "GAP", 1 / TIMES_GAP[name]),
        ("CUDA", "cuSPARSE", 1.3),
        ("OpenCL", "CUDA", 2),
        ("CPU", "NetworKit", 1),
        ("CPU", "GAP", 1.25),
    ]:
        for algorithm, own in seconds.get(ours, {}).items():
            if other := seconds.get(theirs, {}).get(algorithm):
                target = f"{algorithm}: {ours} within {most:.3g} times {theirs}'s time"
                yield f"{target}: {own / other:.3f}", own / other <= most


def measure(arguments: argparse.Namespace, shape: Shape, seconds: dict[str, Seconds]) -> Checks:
    devices = timed_devices(shape.kernwell)
    for algorithm in arguments.algorithms:
        outputs = []
        for device in arguments.devices or devices:
            own, output = shape.measure(algorithm, device)
            seconds.setdefault(device_title(device), {})[algorithm] = own
            outputs.append(output)
        yield f"{algorithm}: the same bytes on every device", outputs[1:] == outputs[:-1]
    peers = {name: PEERS[name] for name in arguments.peers}
    if "cuda:0" not in devices:
        peers.pop("cuSPARSE", None)
    if arguments.gap:
        peers["GAP"] = functools.partial(algorithm_peers.of_gap, arguments.gap)
    for name, peer in peers.items():
        # Apart, so that no peer's threads or memory are in the next one's way.
        with ProcessPoolExecutor(1) as pool:
            threads = devices["cpu"]["compute_units"]
            seconds[name] = pool.submit(peer, shape.matrix, shape.sources, threads).result()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, default=KERNWELL.parent)
    parser.add_argument("--shapes", nargs="+", choices=TIMES_GAP, default=list(TIMES_GAP))
    parser.add_argument("--scale", type=float, default=1, help="the targets are for 1")
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=ALGORITHMS)
    parser.add_argument("--devices", nargs="+", help="by default each GPU and the CPU")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--gap", type=Path, help="a folder with the GAP benchmark suite's programs")
    parser.add_argument("--runs", type=int, default=3)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    all_met = True
    for name in arguments.shapes:
        print(f"\n{name}")
        seconds: dict[str, Seconds] = {}
        with tempfile.TemporaryDirectory() as folder:
            all_met &= report(measure(arguments, Shape(arguments, name, Path(folder)), seconds))
        all_met &= report(check_speed(name, seconds))
        table = Table(f"{name}, milliseconds")
        for program, by_algorithm in seconds.items():
            for algorithm, own in by_algorithm.items():
                table.put(
                    algorithm,
                    program,
                    f"{own * 1e3:,.{2 if own < 0.01 else 1 if own < 0.1 else 0}f}",
                )
        table.print()
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
