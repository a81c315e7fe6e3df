"""The back end's functions for traversal, ranking and structure, with NetworkX's arguments."""

import math
import numbers
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx

from kernwell import _algorithms
from kernwell._errors import KernwellWarning
from kernwell._findings import Components, Paths
from kernwell._kept_graphs import GraphOptions
from kernwell._vertices import Array

Device = str | None


def why_not(name: str, given: Mapping[str, Any]) -> str | None:
    """Why Kernwell would not give what NetworkX gives for these arguments, if so."""
    graph = given["G"]
    weight = "weight" if name == "hits" else given.get("weight")
    if name in ("betweenness_centrality", "clustering") and weight is not None:
        return "Kernwell ignores weights here"
    if name in ("core_number", "clustering") and graph.is_directed():
        return "Kernwell ignores direction here"
    if given.get("endpoints"):
        return "Kernwell counts no endpoints"
    if name == "hits" and (not given["normalized"] or given["nstart"] is not None):
        return "Kernwell starts HITS from equal scores, and normalises it"
    if callable(weight):
        return "Kernwell takes no function as the weight"
    for *_, value in graph.edges(data=weight, default=1) if weight is not None else ():
        if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
            return "Kernwell takes only finite weights that are not negative"
    return None


def options_for(graph: Any, weight: Any, device: Device) -> GraphOptions:
    # Nothing was converted, so drop the cache entry that NetworkX would warn of at the next call.
    (getattr(graph, "__networkx_cache__", None) or {}).get("backends", {}).pop("kernwell", None)
    # NetworkX takes an absent attribute as 1.
    has_weights = weight is not None and any(weight in data for *_, data in graph.edges(data=True))
    return GraphOptions(weight=weight if has_weights else None, device=device)


def single_source_shortest_path_length(
    G: Any, source: Any, cutoff: float | None = None, *, device: Device = None
) -> dict[Any, int]:
    _require_node(G, source, f"Source {source} is not in G")
    found = _algorithms.bfs(G, source, **options_for(G, None, device))
    # NetworkX goes on for as long as the last level is below the cutoff.
    most = None if cutoff is None or math.isinf(cutoff) else math.ceil(cutoff)
    return {node: int(hops) for node, hops in _nearest_first(G, found, most).items()}


def single_source_dijkstra_path_length(
    G: Any,
    source: Any,
    cutoff: float | None = None,
    weight: Any = "weight",
    *,
    device: Device = None,
) -> dict[Any, float]:
    _require_node(G, source, f"Node {source} not found in graph")
    return _nearest_first(G, _algorithms.sssp(G, source, **options_for(G, weight, device)), cutoff)


def pagerank(
    G: Any,
    alpha: float = 0.85,
    personalization: Mapping[Any, float] | None = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Any = None,
    weight: Any = "weight",
    dangling: Mapping[Any, float] | None = None,
    *,
    device: Device = None,
) -> dict[Any, float]:
    """NetworkX's `tol` allows far more error than Kernwell's, so its `max_iter` does not apply."""
    if len(G) == 0:
        return {}
    if max_iter <= 0:
        raise nx.PowerIterationFailedConvergence(max_iter)
    found = _converged(
        _algorithms.pagerank,
        G,
        damping=alpha,
        personalization=_own_part(G, personalization),
        dangling=_own_part(G, dangling),
        tolerance=min(max(tol, 1e-10), 1e-6),
        **options_for(G, weight, device),
    )
    return _by_node(G, found.scores)


def hits(
    G: Any,
    max_iter: int = 100,
    tol: float = 1e-8,
    nstart: Any = None,
    normalized: bool = True,
    *,
    method: str = "power_iteration",
    device: Device = None,
) -> tuple[dict[Any, float], dict[Any, float]]:
    if method not in ("power_iteration", "svd"):
        raise ValueError(f"method not supported: {method}")
    if len(G) != 0 and max_iter <= 0:
        raise nx.PowerIterationFailedConvergence(max_iter)
    found = _converged(_algorithms.hits, G, **options_for(G, "weight", device))
    return _by_node(G, found.hubs), _by_node(G, found.authorities)


def connected_components(G: Any, *, device: Device = None) -> Iterator[set[Any]]:
    return _as_sets(G, _algorithms.components(G, **options_for(G, None, device)))


weakly_connected_components = connected_components


def strongly_connected_components(G: Any, *, device: Device = None) -> Iterator[set[Any]]:
    return _as_sets(G, _algorithms.components(G, strong=True, **options_for(G, None, device)))


def core_number(G: Any, *, device: Device = None) -> dict[Any, int]:
    if nx.number_of_selfloops(G) > 0:
        raise nx.NetworkXNotImplemented("Input graph has self loops which is not permitted")
    return _by_node(G, _algorithms.kcore(G, **options_for(G, None, device)).numbers)


def triangles(G: Any, nodes: Any = None, *, device: Device = None) -> Any:
    return _chosen(G, _algorithms.triangles(G, **options_for(G, None, device)).counts, nodes)


def clustering(G: Any, nodes: Any = None, weight: Any = None, *, device: Device = None) -> Any:
    return _chosen(G, _algorithms.triangles(G, **options_for(G, None, device)).clustering, nodes)


def betweenness_centrality(
    G: Any,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: Any = None,
    *,
    device: Device = None,
) -> dict[Any, float]:
    if k == 0:
        raise ZeroDivisionError("k is 0, so there is no sample")
    starts = None if k is None or k == len(G) else set(seed.sample(list(G), k))
    options = options_for(G, None, device)
    found = _algorithms.betweenness(G, starts=starts, normalized=normalized, **options)
    scores = _by_node(G, found.scores)
    if starts is None or len(G) < 3:
        return scores
    # A start lies on no path from itself, so it has one sample fewer.
    samples = {node: len(starts) - (node in starts) for node in G}
    return {
        node: score * (len(G) - 1) / samples[node] if samples[node] else math.nan
        for node, score in scores.items()
    }


def _require_node(graph: Any, node: Any, message: str) -> None:
    if node not in graph:
        raise nx.NodeNotFound(message)


def _converged(function: Any, graph: Any, **options: Any) -> Any:
    most = 10_000
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* has not converged", KernwellWarning)
        found = function(graph, max_iters=most, **options)
    if not found.converged:
        raise nx.PowerIterationFailedConvergence(most)
    return found


def _own_part(graph: Any, weights: Mapping[Any, float] | None) -> dict[Any, float] | None:
    """NetworkX skips keys that are no nodes, and divides by the sum."""
    if weights is None:
        return None
    own = {node: weight for node, weight in weights.items() if node in graph}
    if not any(own.values()):
        raise ZeroDivisionError("no node has a weight above 0")
    return own


def _by_node(graph: Any, values: Array) -> dict[Any, Any]:
    return dict(zip(graph, values.tolist(), strict=True))


def _chosen(graph: Any, values: Array, nodes: Any) -> Any:
    by_node = _by_node(graph, values)
    if nodes in graph:
        return by_node[nodes]
    return {node: by_node[node] for node in graph.nbunch_iter(nodes)}


def _nearest_first(graph: Any, found: Paths, cutoff: float | None) -> dict[Any, float]:
    most = math.inf if cutoff is None else max(cutoff, 0)
    pairs = sorted(_by_node(graph, found.distances).items(), key=lambda pair: pair[1])
    return {node: far for node, far in pairs if far <= most and far != math.inf}


def _as_sets(graph: Any, found: Components) -> Iterator[set[Any]]:
    """In the order of their first nodes, as NetworkX's are."""
    sets: dict[int, set[Any]] = {}
    for node, label in _by_node(graph, found.labels).items():
        sets.setdefault(label, set()).add(node)
    yield from sets.values()
