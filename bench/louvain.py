"""Times `kernwell louvain` on each GPU and the CPU beside NetworKit's PLM, and checks targets."""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SHAPES = ("social", "road", "rmat")
# The fastest GPU peer's milliseconds on an H200, at scale 1.
PEER_MILLISECONDS = {"social": 280, "road": 120, "rmat": 115}


@dataclass
class Result:
    name: str
    modularity: float
    cluster_seconds: float
    process_seconds: float = 0
    host_bytes_per_arc: float = 0
    device_bytes_per_arc: float = 0
    labels_digest: str = ""


def run_kernwell(kernwell: Path, graph: Path, device: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        labels = Path(folder) / "labels.tsv"
        command = [str(kernwell), "louvain", str(graph), "--device", device, "-o", str(labels)]
        start = time.perf_counter()
        with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        report = json.loads(output)
        arcs = max(1, 2 * report["edges"])
        return Result(
            report["device_name"],
            report["modularity"],
            report["seconds"]["cluster"],
            seconds,
            usage.ru_maxrss * 1024 / arcs,
            report["peak_device_bytes"] / arcs,
            hashlib.sha256(labels.read_bytes()).hexdigest(),
        )


def measure_kernwell(kernwell: Path, graph: Path, device: str, runs: int) -> Result:
    """The median of `runs`, after one on a GPU that fills the kernel cache."""
    if device != "cpu":
        run_kernwell(kernwell, graph, device)
    results = [run_kernwell(kernwell, graph, device) for _ in range(runs)]
    if len({result.labels_digest for result in results}) != 1:
        sys.exit(f"the labels of {graph} differ from run to run on {device}")
    median = results[0]
    median.cluster_seconds = statistics.median(result.cluster_seconds for result in results)
    median.process_seconds = statistics.median(result.process_seconds for result in results)
    return median


def run_plm(graph: Path, threads: int) -> Result:
    import networkit
    import scipy.io
    import scipy.sparse

    networkit.setNumberOfThreads(threads)
    lower = scipy.sparse.tril(scipy.io.mmread(graph, spmatrix=False), k=-1, format="coo")
    network = networkit.Graph(lower.shape[0])
    network.addEdges((lower.row.astype("uint64"), lower.col.astype("uint64")))
    plm = networkit.community.PLM(network)
    start = time.perf_counter()
    plm.run()
    seconds = time.perf_counter() - start
    modularity = networkit.community.Modularity().getQuality(plm.getPartition(), network)
    return Result(f"NetworKit {networkit.__version__} PLM", modularity, seconds)


def measure_plm(graph: Path, threads: int) -> Result:
    # Apart, because a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(run_plm, graph, threads).result()


def targets(shape: str, full_size: bool, found: dict[str, Result]) -> Iterator[tuple[str, bool]]:
    cpu, plm = found["cpu"], found["peer"]
    cuda, opencl = found.get("cuda:0"), found.get("opencl:0")
    ours = [result for device, result in found.items() if device != "peer"]
    yield "the same labels on every device", len({result.labels_digest for result in ours}) == 1
    if not full_size:
        return
    yield "modularity at least PLM's", cpu.modularity >= plm.modularity
    yield "the CPU 5 times as fast as PLM", 5 * cpu.cluster_seconds <= plm.cluster_seconds
    if cuda and opencl:
        yield "OpenCL within 1.5 times CUDA", opencl.cluster_seconds <= 1.5 * cuda.cluster_seconds
    if shape == "social":
        most = max(max(result.host_bytes_per_arc, result.device_bytes_per_arc) for result in ours)
        yield "at most 24 bytes an arc on the host and on the device", most <= 24
    if cuda and "H200" in cuda.name:
        limit = PEER_MILLISECONDS[shape]
        yield f"CUDA within {limit} ms", 1000 * cuda.cluster_seconds <= limit
        if shape == "social":
            yield "file to labels within 3 s", cuda.process_seconds <= 3


def print_table(shape: str, found: dict[str, Result]) -> None:
    print(f"\n{shape:<10}modularity  cluster ms  vs peer  process s  host B/arc  device B/arc")
    for device, result in found.items():
        row = f"{device:<10}{result.modularity:>10.5f}{1000 * result.cluster_seconds:>12.1f}"
        if device != "peer":
            row += f"{found['peer'].cluster_seconds / result.cluster_seconds:>8.1f}x"
            row += f"{result.process_seconds:>11.2f}{result.host_bytes_per_arc:>12.1f}"
            row += f"{result.device_bytes_per_arc:>14.1f}"
        print(f"{row:<80}{result.name}", flush=True)


def parse_arguments() -> argparse.Namespace:
    build = Path(__file__).resolve().parent.parent / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the graphs' sizes")
    parser.add_argument("--runs", type=int, default=3, help="of Kernwell; the peer runs once")
    parser.add_argument("--graphs", type=Path, help="a folder of SHAPE.mtx files to use instead")
    parser.add_argument("--binaries", type=Path, default=build / "bin")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    kernwell = arguments.binaries / "kernwell"
    listed = json.loads(subprocess.check_output([kernwell, "devices", "--json"]))["devices"]
    devices = [d for d in listed if d["usable"] and (d["type"] == "gpu" or d["id"] == "cpu")]
    threads = next(device["compute_units"] for device in devices if device["id"] == "cpu")
    print(f"{threads} cores")

    all_met = True
    for shape in arguments.shapes:
        with tempfile.TemporaryDirectory() as folder:
            graph = (arguments.graphs or Path(folder)) / f"{shape}.mtx"
            if not arguments.graphs:
                generate = [arguments.binaries / "generate_graph", shape, "-o", graph]
                subprocess.run([*generate, "--scale", str(arguments.scale)], check=True)
            found = {
                device["id"]: measure_kernwell(kernwell, graph, device["id"], arguments.runs)
                for device in devices
            }
            found["peer"] = measure_plm(graph, threads)
        print_table(shape, found)
        for target, met in targets(shape, arguments.scale == 1, found):
            print(f"  {'met   ' if met else 'MISSED'} {target}")
            all_met &= met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
