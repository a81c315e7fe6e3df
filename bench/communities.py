"""Times Louvain and Leiden on each GPU and the CPU beside their peers, and checks the targets."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chart
from graph_inputs import write_neighbour_graph
from harness import Checks, Table, device_title, report, timed_devices
from runners import (
    Result,
    igraph_leiden,
    igraph_louvain,
    measure_kernwell,
    measure_peer,
    networkit_plm,
)

PEERS: dict[str, dict[str, Callable[[Path, int], Result]]] = {
    "networkit": {"NetworKit PLM": networkit_plm},
    "igraph": {"igraph Louvain": igraph_louvain, "igraph Leiden": igraph_leiden},
}


@dataclass
class Target:
    """At scale 1."""

    h200_milliseconds: int | None = None
    times_plm: int | None = None


TARGETS = {"social": Target(20, 8), "road": Target(20, 22), "rmat": Target(35, 11), "knn": Target()}


class Benchmark:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments = arguments
        self.folder = folder
        self.kernwell = arguments.binaries / "kernwell"
        self.devices = timed_devices(self.kernwell)
        self.threads = self.devices["cpu"]["compute_units"]
        for device in self.devices:  # Fills the kernel cache.
            self.run(1, "leiden", "rmat", "--device", device)

    def run(self, runs: int, *words: str | Path) -> Result:
        return measure_kernwell(runs, self.kernwell, *words)

    def generate(self, shape: str, scale: float) -> Path:
        graph = self.folder / f"{shape}-{scale}.mtx"
        if shape == "knn":
            write_neighbour_graph(round(1_000_000 * scale), graph)
            return graph
        generator = self.arguments.binaries / "generate_graph"
        subprocess.run([generator, shape, "--scale", str(scale), "-o", graph], check=True)
        return graph

    def convert(self, graph: Path) -> Path:
        binary = self.folder / "graph.kwg"
        subprocess.run([self.kernwell, "convert", "-q", graph, "-o", binary], check=True)
        return binary

    def measure(self, graph: Path) -> dict[str, Result]:
        found = {}
        runs, binary = self.arguments.runs, self.convert(graph)
        for device in self.devices:
            on_device = ("--device", device)
            found[f"Louvain {device}"] = self.run(runs, "louvain", graph, *on_device)
            found[f"Leiden {device}"] = self.run(runs, "leiden", binary, *on_device)
        for package in self.arguments.peers:
            for name, peer in PEERS[package].items():
                found[name] = measure_peer(peer, graph, self.threads)
        return found

    def check_agreement(self, found: dict[str, Result]) -> Checks:
        for method in ("Louvain", "Leiden"):
            digests = {found[f"{method} {device}"].labels_digest for device in self.devices}
            yield f"{method} gives the same labels on every device", len(digests) == 1
        loss = found["Louvain cpu"].modularity - found["Leiden cpu"].modularity
        yield "Leiden's modularity at most 0.002 below Louvain's", loss <= 0.002

    def check_speed(self, target: Target, found: dict[str, Result]) -> Checks:
        for device in self.devices:
            ratio = (
                found[f"Leiden {device}"].cluster_seconds
                / found[f"Louvain {device}"].cluster_seconds
            )
            yield f"Leiden within 4 times Louvain's time on {device}: {ratio:.2f}", ratio <= 4
        cpu, cuda = found["Louvain cpu"], found.get("Louvain cuda:0")
        if (plm := found.get("NetworKit PLM")) and target.times_plm:
            yield "modularity at least PLM's", cpu.modularity >= plm.modularity
            ratio = plm.cluster_seconds / cpu.cluster_seconds
            yield (
                f"the CPU {target.times_plm} times as fast as PLM: {ratio:.1f}",
                ratio >= target.times_plm,
            )
        if cuda and (opencl := found.get("Louvain opencl:0")):
            yield (
                "OpenCL within 1.5 times CUDA",
                opencl.cluster_seconds <= 1.5 * cuda.cluster_seconds,
            )
        if cuda and "H200" in cuda.name and (limit := target.h200_milliseconds):
            yield f"CUDA within {limit} ms", 1000 * cuda.cluster_seconds <= limit

    def check_overheads(self, found: dict[str, Result]) -> Checks:
        runs = self.arguments.runs
        ours = [found[f"Louvain {device}"] for device in self.devices]
        most = max(max(result.host_bytes, result.device_bytes) / result.arcs for result in ours)
        yield "at most 24 bytes an arc on the host and on the device", most <= 24
        tiny = self.run(runs, "louvain", "smallworld", "--graph-nodes=34", "--graph-edges=78")
        yield (
            f"34 vertices within 20 ms: {1000 * tiny.process_seconds:.0f}",
            tiny.process_seconds < 0.02,
        )

    def check_against_earlier(self, graph: Path, found: dict[str, Result]) -> Checks:
        earlier, fastest = self.arguments.earlier, next(iter(self.devices))
        before = measure_kernwell(self.arguments.runs, earlier, "louvain", graph, "--device=cpu")
        now = found["Louvain cpu"]
        ratio = before.cluster_seconds / now.cluster_seconds
        yield f"the CPU 1.5 times as fast as the earlier build: {ratio:.2f}", ratio >= 1.5
        loss = before.modularity - now.modularity
        yield f"Louvain loses at most 0.0002: {loss:.6f}", loss <= 0.0002
        ratio = now.host_bytes / before.host_bytes
        yield f"no more memory on the host: {ratio:.2f} times", ratio <= 1.02
        before = measure_kernwell(1, earlier, "leiden", graph, "--device", fastest)
        now = found[f"Leiden {fastest}"]
        loss = 1 - now.modularity / before.modularity
        yield f"Leiden loses at most 0.1%: {loss:.3%}", loss <= 0.001
        ratio = now.device_bytes / max(before.device_bytes, 1)
        yield f"no more memory on the device: {ratio:.2f} times", ratio <= 1.02

    def check_growth(self, shape: str, found: dict[str, Result]) -> Checks:
        tenth = self.generate(shape, 0.1)
        for device in self.devices:
            small = self.run(self.arguments.runs, "louvain", tenth, "--device", device)
            large = found[f"Louvain {device}"]
            time = large.cluster_seconds / small.cluster_seconds
            memory = max(
                large.host_bytes / small.host_bytes, large.device_bytes / max(small.device_bytes, 1)
            )
            figures = f"{time:.1f} times the time, {memory:.1f} times the memory"
            yield (
                f"ten times the graph within 12 times on {device}: {figures}",
                max(time, memory) <= 12,
            )

    def check(self, shape: str, graph: Path, found: dict[str, Result]) -> Checks:
        yield from self.check_agreement(found)
        if self.arguments.earlier:
            yield from self.check_against_earlier(graph, found)
        if self.arguments.scale == 1:
            yield from self.check_speed(TARGETS[shape], found)
            if self.arguments.growth:
                yield from self.check_growth(shape, found)
            if shape == "social":
                yield from self.check_overheads(found)


def print_tables(results: dict[str, dict[str, Result]]) -> None:
    times, scores = Table("milliseconds to cluster"), Table("modularity")
    processes, memory = Table("seconds for the whole process"), Table("bytes an arc: host, device")
    for shape, found in results.items():
        for label, result in found.items():
            method, device = label.split()
            row = f"{method}, {device_title(device)}" if result.labels_digest else label
            times.put(row, shape, f"{1000 * result.cluster_seconds:,.0f}")
            scores.put(method if result.labels_digest else label, shape, f"{result.modularity:.4f}")
            if result.labels_digest and method == "Louvain":
                processes.put(row, shape, f"{result.process_seconds:.2f}")
                host, card = result.host_bytes / result.arcs, result.device_bytes / result.arcs
                memory.put(row, shape, f"{host:.0f}, {card:.0f}")
    for table in (times, scores, processes, memory):
        table.print()


def parse_arguments() -> argparse.Namespace:
    build = Path(__file__).resolve().parent.parent / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the graphs' sizes")
    parser.add_argument(
        "--peers", nargs="*", choices=PEERS, default=["networkit"], help="igraph is slow at scale 1"
    )
    parser.add_argument("--runs", type=int, default=3, help="of Kernwell; a peer runs once")
    parser.add_argument("--graphs", type=Path, help="a folder of SHAPE.mtx files to use instead")
    parser.add_argument("--earlier", type=Path, help="a build of release 0.1.0 to compare with")
    parser.add_argument(
        "--growth", action=argparse.BooleanOptionalAction, default=True, help="also run a tenth"
    )
    parser.add_argument("--binaries", type=Path, default=build / "bin")
    parser.add_argument("--chart", type=Path, default=build / "communities.svg")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    results = {}
    all_met = True
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(arguments, Path(folder))
        for shape in arguments.shapes:
            given = arguments.graphs and arguments.graphs / f"{shape}.mtx"
            graph = given or benchmark.generate(shape, arguments.scale)
            results[shape] = benchmark.measure(graph)
            print(shape)
            all_met &= report(benchmark.check(shape, graph, results[shape]))
    print_tables(results)
    title = f"scale {arguments.scale:g}, {benchmark.threads} cores"
    chart.draw(results, title, arguments.chart)
    print(f"\n{title}; the chart is in {arguments.chart}")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
