"""Runs Kernwell or a peer on one graph, and measures it."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Result:
    name: str
    modularity: float
    cluster_seconds: float
    process_seconds: float = 0
    arcs: int = 1
    host_bytes: int = 0
    device_bytes: int = 0
    labels_digest: str = ""


def run_kernwell(words: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        labels = Path(folder) / "labels.tsv"
        command = [*words, "--json", "-o", str(labels)]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        report = json.loads(output)
        digest = subprocess.check_output(["cksum", labels], text=True).split()[0]
        return Result(
            report["device_name"],
            report["modularity"],
            report["seconds"]["cluster"],
            seconds,
            max(1, 2 * report["edges"]),
            usage.ru_maxrss * 1024,
            report["peak_device_bytes"],
            digest,
        )


def measure_kernwell(runs: int, *words: str | Path) -> Result:
    """The median of `runs` processes."""
    command = [str(word) for word in words]
    results = [run_kernwell(command) for _ in range(runs)]
    if len({result.labels_digest for result in results}) != 1:
        sys.exit(f"the labels differ from run to run: {' '.join(command)}")
    median = results[0]
    median.cluster_seconds = statistics.median(result.cluster_seconds for result in results)
    median.process_seconds = statistics.median(result.process_seconds for result in results)
    return median


def lower_triangle(graph: Path) -> Any:
    import scipy.io
    import scipy.sparse

    return scipy.sparse.tril(scipy.io.mmread(graph, spmatrix=False), k=-1, format="coo")


def networkit_plm(graph: Path, threads: int) -> Result:
    import networkit

    networkit.setNumberOfThreads(threads)
    lower = lower_triangle(graph)
    is_weighted = bool((lower.data != 1).any())
    network = networkit.Graph(lower.shape[0], weighted=is_weighted)
    ends = lower.row.astype("uint64"), lower.col.astype("uint64")
    network.addEdges((lower.data.astype(float), ends) if is_weighted else ends)
    plm = networkit.community.PLM(network)
    start = time.perf_counter()
    plm.run()
    seconds = time.perf_counter() - start
    modularity = networkit.community.Modularity().getQuality(plm.getPartition(), network)
    return Result(f"NetworKit {networkit.__version__}", modularity, seconds)


def run_igraph(graph: Path, cluster: Callable[[Any, Any], Any]) -> Result:
    import igraph

    lower = lower_triangle(graph)
    network = igraph.Graph(lower.shape[0], zip(lower.row.tolist(), lower.col.tolist(), strict=True))
    weights = lower.data.tolist() if (lower.data != 1).any() else None
    start = time.perf_counter()
    found = cluster(network, weights)
    seconds = time.perf_counter() - start
    return Result(
        f"igraph {igraph.__version__}", network.modularity(found.membership, weights), seconds
    )


def igraph_louvain(graph: Path, _threads: int) -> Result:
    return run_igraph(graph, lambda network, weights: network.community_multilevel(weights))


def igraph_leiden(graph: Path, _threads: int) -> Result:
    return run_igraph(
        graph, lambda network, weights: network.community_leiden("modularity", weights)
    )


def measure_peer(peer: Callable[[Path, int], Result], graph: Path, threads: int) -> Result:
    # Apart, because a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(peer, graph, threads).result()
