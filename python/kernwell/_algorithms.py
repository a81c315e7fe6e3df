"""Traversal, ranking and structure. Every device gives the same bytes.

Each function takes a `Graph`, or any graph with the options for reading it that `louvain` takes.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernwell import _core, _loading, _options
from kernwell._errors import UsageError
from kernwell._findings import Betweenness, Components, Cores, Hits, PageRank, Paths, Triangles
from kernwell._graphs import Directions, Loaded
from kernwell._kept_graphs import GraphOptions, Kept, refuse_settled
from kernwell._labels import is_keyed_series
from kernwell._listener import Listener

if TYPE_CHECKING:
    from typing_extensions import Unpack

VertexWeights = ArrayLike | Mapping[Any, float] | None
Fields = dict[str, Any]


def bfs(
    graph: Any, start: Hashable, *, parents: bool = False, **options: "Unpack[GraphOptions]"
) -> Paths:
    """The hops from the vertex `start` to every other."""
    kept = _kept(graph, options, Directions.ASKED)
    (first,) = _places([start], kept._loaded)
    found = _run(kept, options, lambda native, out: native.bfs(first, bool(parents), out))
    found["distances"] = np.where(found["distances"] < 0, np.inf, found["distances"])
    return Paths(**found)


def sssp(
    graph: Any, start: Hashable, *, parents: bool = False, **options: "Unpack[GraphOptions]"
) -> Paths:
    """The weighted distances from the vertex `start`. Of parallel edges, the lightest counts."""
    kept = _kept(graph, options, Directions.ASKED, uses_weights=True)
    (first,) = _places([start], kept._loaded)
    return Paths(**_run(kept, options, lambda native, out: native.sssp(first, bool(parents), out)))


def pagerank(
    graph: Any,
    *,
    damping: float = 0.85,
    personalization: VertexWeights = None,
    dangling: VertexWeights = None,
    tolerance: float = 1e-6,
    max_iters: int | None = None,
    **options: "Unpack[GraphOptions]",
) -> PageRank:
    """PageRank, as NetworkX defines it.

    Args:
        personalization: Where walks restart: a mapping or Series from some vertices to weights, or
            a weight for each vertex.
        dangling: Where walks go on from a vertex that no arc leaves; by default the same.
        tolerance: The most that a score may be off, relative to the largest.
        max_iters: Stop after so many iterations, with a warning if that is too early.
    """
    convergence = _convergence(tolerance, max_iters)
    kept = _kept(graph, options, Directions.ASKED, uses_weights=True)
    restarts = _weights(personalization, kept._loaded, "personalization")
    onwards = _weights(dangling, kept._loaded, "dangling")

    def call(native: _core.KeptGraph, out: Listener) -> Fields:
        return native.pagerank(float(damping), restarts, onwards, convergence, out)

    return PageRank(**_run(kept, options, call))


def hits(
    graph: Any,
    *,
    tolerance: float = 1e-6,
    max_iters: int | None = None,
    **options: "Unpack[GraphOptions]",
) -> Hits:
    """Hub and authority scores, which each add up to 1. The arguments are as for `pagerank`."""
    convergence = _convergence(tolerance, max_iters)
    kept = _kept(graph, options, Directions.ASKED, uses_weights=True)
    return Hits(**_run(kept, options, lambda native, out: native.hits(convergence, out)))


def components(
    graph: Any, *, strong: bool = False, **options: "Unpack[GraphOptions]"
) -> Components:
    """Connected components, numbered by falling size. Only strong ones heed direction."""
    kept = _kept(graph, options, Directions.ASKED if strong else Directions.IGNORED)
    return Components(
        **_run(kept, options, lambda native, out: native.components(bool(strong), out))
    )


def kcore(graph: Any, **options: "Unpack[GraphOptions]") -> Cores:
    """Core numbers. Direction, weights and self-loops play no part."""
    return Cores(**_run(_kept(graph, options, Directions.IGNORED), options, _core.KeptGraph.kcore))


def triangles(graph: Any, **options: "Unpack[GraphOptions]") -> Triangles:
    """Triangles and clustering coefficients. Direction, weights and self-loops play no part."""
    kept = _kept(graph, options, Directions.IGNORED)
    return Triangles(**_run(kept, options, _core.KeptGraph.triangles))


def betweenness(
    graph: Any,
    *,
    samples: int | None = None,
    seed: int = 0,
    starts: Iterable[Hashable] | None = None,
    normalized: bool = True,
    **options: "Unpack[GraphOptions]",
) -> Betweenness:
    """Betweenness by hops.

    Args:
        samples: Estimate it from so many random vertices, which `seed` picks.
        starts: Instead, count only the paths from these vertices.
        normalized: As in NetworkX. False gives counts of pairs, as igraph does.
    """
    count = 0 if samples is None else _options.count("samples", samples, 1)
    seed = _options.count("seed", seed, bits=64)
    kept = _kept(graph, options, Directions.ASKED)
    sources = None if starts is None else np.unique(_places(starts, kept._loaded)).astype(np.uint32)
    if sources is not None and len(sources) == 0:
        raise UsageError("starts needs at least one vertex")

    def call(native: _core.KeptGraph, out: Listener) -> Fields:
        return native.betweenness(count, seed, sources, bool(normalized), out)

    return Betweenness(**_run(kept, options, call))


def _kept(
    graph: Any, options: GraphOptions, directions: Directions, uses_weights: bool = False
) -> Kept:
    if isinstance(graph, Kept):
        _loading.refuse_unknown(options, GraphOptions.__optional_keys__)
        refuse_settled(options)
        return graph
    # Weights that play no part are not read, so they may be anything.
    if not uses_weights and options.get("weight") is not None:
        raise UsageError("weights play no part here, so weight= would have no effect")
    return Kept(
        graph, options if uses_weights else options | {"unweighted": True}, directions, False
    )


def _run(
    kept: Kept, options: GraphOptions, call: Callable[[_core.KeptGraph, Listener], Fields]
) -> Fields:
    """Brings the result into the caller's order of vertices."""
    with kept._lock:
        found = call(kept._native, Listener(options.get("progress")))
    if (places := kept._loaded.places) is not None:
        for name, values in found.items():
            if isinstance(values, np.ndarray) and name != "sizes":
                found[name] = values[places]
        if (parents := found.get("parents")) is not None:
            found["parents"] = np.where(parents < 0, -1, np.argsort(places)[parents]).astype(
                np.int32
            )
    return found | {"vertices": kept._loaded.vertices, "notes": kept._notes}


def _convergence(tolerance: float, max_iters: int | None) -> _core.Convergence:
    most = 0 if max_iters is None else _options.count("max_iters", max_iters, 1)
    return _core.Convergence(float(tolerance), most)


def _places(vertices: Iterable[Hashable], loaded: Loaded) -> list[int]:
    """In the library's order."""
    places = [loaded.index_of(vertex) for vertex in vertices]
    return places if loaded.places is None else loaded.places[places].tolist()


def _weights(given: Any, loaded: Loaded, name: str) -> NDArray[np.float64] | None:
    if given is None:
        return None
    if is_keyed_series(given, loaded.vertices, name):
        given = given.to_dict()
    weights = np.zeros(len(loaded.vertices))
    if isinstance(given, Mapping):
        weights[_places(given, loaded)] = list(given.values())
    elif np.shape(given) == weights.shape:
        weights[slice(None) if loaded.places is None else loaded.places] = given
    else:
        raise UsageError(f"{name} needs a mapping, or a weight for each of {len(weights)} vertices")
    return weights
