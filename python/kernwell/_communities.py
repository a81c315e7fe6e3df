"""Louvain and Leiden, and the score of any partition."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from kernwell import _core, _options
from kernwell._errors import UsageError
from kernwell._gpu_graphs import gpu_matrix, on_host
from kernwell._graphs import Directions, Loaded
from kernwell._kept_graphs import Kept, refuse_settled
from kernwell._labels import numbered_labels
from kernwell._listener import LOGGER, Listener
from kernwell._loading import ReadOptions, cells_of, load, read_options, refuse_unknown
from kernwell._results import Communities, result_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Resolution = float | Iterable[float] | None


class ScoreOptions(ReadOptions, total=False):
    objective: Literal["modularity", "cpm"]


class Options(ScoreOptions, total=False):
    communities: int | None
    min_size: int
    summary: bool
    seed: int
    initial: ArrayLike | Mapping[Any, Any] | None
    hierarchy: bool
    max_passes: int
    max_iters: int
    key_added: str | None
    restrict_to: tuple[str, Sequence[str]] | None
    device: str | int | None


@overload
def louvain(
    graph: Any, *, resolution: float | None = None, **options: "Unpack[Options]"
) -> Communities: ...
@overload
def louvain(
    graph: Any, *, resolution: Iterable[float], **options: "Unpack[Options]"
) -> list[Communities]: ...
def louvain(
    graph: Any, *, resolution: Resolution = None, **options: "Unpack[Options]"
) -> Communities | list[Communities]:
    """Finds communities by the Louvain method, with the same labels on every device.

    Args:
        graph: A SciPy sparse array; an array or list of (source, target[, weight]); a table of
            edges from pandas, Polars, PyArrow or DuckDB; a NetworkX or igraph graph; an AnnData;
            a sparse matrix of CuPy or PyTorch; the path of a graph file, .npz or Parquet; or a
            `Graph`.
        directed: True asks for directed modularity. By default only a directed graph of NetworkX
            or igraph gets that.
        resolution: Higher gives smaller communities; 1 by default. A list is a sweep, which loads
            the graph once and returns a list of results.
        communities: Instead, search for a resolution that gives about this many.
        min_size: Merge smaller communities into their best neighbours.
        summary: Fill the result's `summary`.
        key_added, neighbors_key, restrict_to: For an AnnData, as in Scanpy.
        objective: "modularity" (the default) or "cpm".
        seed: Another seed gives another order of moves; 0 by default.
        initial: A label of any kind for each vertex, to start from: in the order of the result's
            vertices, or a mapping or Series by vertex.
        hierarchy: Fill the result's `finer_levels`.
        max_passes, max_iters: The most levels, and iterations on a level; 32 by default.
        weight: The column or edge attribute that has the weights; "weight" by default, if there is
            one. None, like unweighted=True, ignores all weights.
        remove_self_loops: False by default, as in the command and in NetworkX.
        source, target: The columns of the ends. A number counts from 1, unless it is the label
            of a table's column.
        header, format: Of a file, where they cannot be told from it.
        device: "auto", "cpu", "gpu", "cuda:0" and so on, as for the command.
        threads: By default, all the cores that this process may use.
        progress: Called on this thread with a stage's name and its share done.
    """
    found = cluster(graph, False, _core.ClusterOptions(), resolution, options)
    return found if _is_sweep(resolution) else found[0]


@overload
def leiden(
    graph: Any,
    *,
    resolution: float | None = None,
    iterations: int = 0,
    **options: "Unpack[Options]",
) -> Communities: ...
@overload
def leiden(
    graph: Any, *, resolution: Iterable[float], iterations: int = 0, **options: "Unpack[Options]"
) -> list[Communities]: ...
def leiden(
    graph: Any, *, resolution: Resolution = None, iterations: int = 0, **options: "Unpack[Options]"
) -> Communities | list[Communities]:
    """Finds connected communities by the Leiden method. Takes the arguments of `louvain`, and:

    Args:
        iterations: How often to run, each time from the last result; 0 or -1 means until stable.
    """
    method = _core.ClusterOptions()
    method.leiden_iterations = 0 if iterations == -1 else _options.count("iterations", iterations)
    found = cluster(graph, True, method, resolution, options)
    return found if _is_sweep(resolution) else found[0]


def modularity(
    graph: Any, labels: Any, *, resolution: float = 1, **options: "Unpack[ScoreOptions]"
) -> float:
    """Scores any partition. The graph and the options are as for `louvain`.

    Args:
        labels: A result of `louvain` or `leiden`; labels as for their `initial`; or, for an
            AnnData, the name of a column of `obs`.
    """
    refuse_unknown(options, ScoreOptions.__optional_keys__)
    if (cells := cells_of(graph, options)) and isinstance(labels, str):
        labels = cells.column_named(labels).to_numpy()
    if isinstance(labels, str | os.PathLike):
        raise UsageError("give the labels themselves; only the command reads them from a file")
    kept = graph if isinstance(graph, Kept) else None
    loaded = kept._loaded if kept else load(graph, cells, options, _directions(options))
    labels = _by_vertex(labels, loaded) if isinstance(labels, Communities) else on_host(labels)
    numbered = numbered_labels(labels, loaded, "the partition")
    if kept:
        directed = _keeps_direction(kept, options)
        with kept._lock:
            return _core.score_kept(
                kept._native, directed, numbered, float(resolution), _objective(options)
            )
    threads = _options.count("threads", options.get("threads", 0))
    return _core.score(loaded.native, numbered, float(resolution), _objective(options), threads)


def cluster(
    given: Any,
    is_leiden: bool,
    method: _core.ClusterOptions,
    resolution: Resolution,
    options: Options,
) -> list[Communities]:
    refuse_unknown(options, Options.__optional_keys__)
    resolutions = _resolutions(resolution, options)
    _fill_method(method, options)
    cells = cells_of(given, options)
    listener = Listener(options.get("progress"))
    start, has_summary = options.get("initial"), bool(options.get("summary"))
    device = _options.selector(options.get("device"))

    def job(chosen: list[float]) -> _core.ClusterJob:
        return _core.ClusterJob(is_leiden, method, chosen, has_summary)

    if isinstance(given, Kept):
        directed = _keeps_direction(given, options)
        initial = None if start is None else numbered_labels(start, given._loaded, "initial")
        with given._lock:
            sweep = _core.cluster_kept(given._native, directed, job(resolutions), initial, listener)
        return [result_of(found, given._loaded, given._notes, has_summary) for found in sweep]

    if on_gpu := gpu_matrix(given, options.get("device"), listener):
        device, start = on_gpu.arrays.device, on_host(start)
        jobs = [job([each]) for each in resolutions]
        may_stay = start is None and not has_summary and not options.get("directed")
        if may_stay and (resident := on_gpu.cluster(jobs, read_options(options))):
            return resident

    graph = load(given, cells, options, _directions(options))
    initial = None if start is None else numbered_labels(start, graph, "initial")
    threads = _options.count("threads", options.get("threads", 0))
    sweep = _core.cluster(graph.native, job(resolutions), initial, device, threads, listener)
    notes = graph.notes + graph.native.notes()
    for note in notes:
        LOGGER.info("%s", note)
    results = [result_of(found, graph, notes, has_summary) for found in sweep]
    if cells:
        name = "leiden" if is_leiden else "louvain"
        cells.annotate(results, name, options.get("key_added"), method.seed)
    return [on_gpu.from_host(found) for found in results] if on_gpu else results


def _by_vertex(found: Communities, graph: Loaded) -> Any:
    """The result may come from a graph that has its vertices in another order."""
    vertices, labels = on_host(found.vertices), on_host(found.labels)
    if np.array_equal(vertices, graph.vertices):
        return labels
    return dict(zip(vertices.tolist(), labels.tolist(), strict=True))


def _directions(options: ScoreOptions) -> Directions:
    is_cpm = _objective(options) is _core.Objective.cpm
    return Directions.IGNORED if is_cpm else Directions.OF_OBJECTS


def _keeps_direction(graph: Kept, options: ScoreOptions) -> bool:
    refuse_settled(options, "directed")
    if (directed := options.get("directed")) is not None:
        return bool(directed)
    return graph._clusters_with_direction and _directions(options) is not Directions.IGNORED


def _is_sweep(resolution: object) -> bool:
    return np.iterable(resolution) and not isinstance(resolution, str)


def _resolutions(given: Any, options: Options) -> list[float]:
    if given is None:
        return [1]
    if options.get("communities") is not None:
        raise UsageError("resolution and communities exclude each other")
    resolutions = [float(each) for each in (given if _is_sweep(given) else [given])]
    if not resolutions or len(set(resolutions)) < len(resolutions):
        raise UsageError("a sweep needs at least one resolution, and none twice")
    return resolutions


def _objective(options: ScoreOptions) -> _core.Objective:
    return _options.choice("objective", options.get("objective", "modularity"), _core.Objective)


def _fill_method(method: _core.ClusterOptions, options: Options) -> None:
    method.objective = _objective(options)
    method.seed = _options.count("seed", options.get("seed", 0), bits=64)
    method.max_passes = _options.count(
        "max_passes", options.get("max_passes", method.max_passes), 1
    )
    method.max_iterations = _options.count(
        "max_iters", options.get("max_iters", method.max_iterations), 1
    )
    method.hierarchy = bool(options.get("hierarchy"))
    method.min_size = _options.count("min_size", options.get("min_size", 0))
    if (target := options.get("communities")) is not None:
        method.target_count = _options.count("communities", target, 1)
