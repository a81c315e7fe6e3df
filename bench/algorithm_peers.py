"""Times other programs' graph algorithms. Each gives seconds by algorithm, without loading."""

import re
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

ITERATIONS = 20
Seconds = dict[str, float]


def timed(call: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def weighted_triangle(matrix: Any) -> Any:
    """Each edge once, with the weights that shortest paths are timed on."""
    lower = scipy.sparse.tril(matrix, format="coo")
    lower.data = np.random.default_rng(1).integers(1, 256, lower.nnz)
    return lower


def of_networkit(matrix: Any, sources: list[int], threads: int) -> Seconds:
    import networkit as nk

    nk.setNumberOfThreads(threads)
    lower = weighted_triangle(matrix)
    weighted = nk.Graph(matrix.shape[0], weighted=True)
    weighted.addEdges(
        (lower.data.astype(float), (lower.row.astype("uint64"), lower.col.astype("uint64")))
    )
    graph = nk.graphtools.toUnweighted(weighted)
    ranks = nk.centrality.PageRank(graph, tol=0)
    ranks.maxIterations = ITERATIONS
    seconds = {
        "bfs": timed(nk.distance.BFS(graph, sources[0], storePaths=False).run),
        "sssp": timed(nk.distance.Dijkstra(weighted, sources[0], storePaths=False).run),
        "pagerank": timed(ranks.run),
        "components": timed(nk.components.ParallelConnectedComponents(graph).run),
        "kcore": timed(nk.centrality.CoreDecomposition(graph).run),
        # It cannot be given a source, so each thread takes a random one.
        "betweenness": timed(nk.centrality.EstimateBetweenness(graph, threads, parallel=True).run)
        / threads,
    }
    graph.indexEdges()  # Counting on the edges is its quickest way to triangles.
    return seconds | {"triangles": timed(nk.sparsification.TriangleEdgeScore(graph).run)}


def of_igraph(matrix: Any, sources: list[int], _threads: int) -> Seconds:
    import igraph

    lower = scipy.sparse.tril(matrix, k=-1, format="coo")
    graph = igraph.Graph(matrix.shape[0], np.column_stack([lower.row, lower.col]))
    return {
        "bfs": timed(graph.distances, sources[0]),
        "components": timed(graph.connected_components),
        "kcore": timed(graph.coreness),
        "triangles": timed(graph.transitivity_local_undirected),
        "betweenness": timed(graph.betweenness, sources=sources[:1]),
    }


def of_cusparse(matrix: Any, _sources: list[int], _threads: int) -> Seconds:
    """As many fp32 products of the matrix and a vector as PageRank has iterations."""
    import cupy
    import cupyx.profiler
    import cupyx.scipy.sparse

    on_gpu = cupyx.scipy.sparse.csr_matrix(scipy.sparse.csr_matrix(matrix, dtype=np.float32))
    vector = cupy.random.random(matrix.shape[0], dtype=cupy.float32)
    times = cupyx.profiler.benchmark(lambda: on_gpu @ vector, n_repeat=30).gpu_times
    return {"pagerank": ITERATIONS * float(np.median(times))}


def of_gap(folder: Path, matrix: Any, sources: list[int], _threads: int) -> Seconds:
    """The programs of the GAP benchmark suite, which are not packaged."""
    with tempfile.NamedTemporaryFile(suffix=".sg") as graph:
        graph.write(struct.pack("<?qq", False, matrix.nnz, matrix.shape[0]))
        graph.write(matrix.indptr.astype(np.int64).tobytes())
        graph.write(matrix.indices.astype(np.int32).tobytes())
        graph.flush()

        def run(program: str, *words: object, trials: int = 3) -> float:
            command = [str(word) for word in (folder / program, "-f", graph.name, *words)]
            output = subprocess.check_output([*command, "-n", str(trials)], text=True)
            return statistics.median(map(float, re.findall(r"Trial Time:\s+(\S+)", output)))

        return {
            "bfs": statistics.mean(run("bfs", "-r", source) for source in sources),
            "pagerank": run("pr", "-i", ITERATIONS, "-t", 0),
            "components": run("cc"),
            "triangles": run("tc", trials=1),
            "betweenness": run("bc", "-r", sources[0]),
        }
