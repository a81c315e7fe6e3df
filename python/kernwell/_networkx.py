"""NetworkX's back end "kernwell". Its functions have NetworkX's names and arguments."""

import itertools
from collections import deque
from collections.abc import Iterator
from typing import Any, Literal

import networkx as nx

from kernwell import _core
from kernwell._communities import Options, cluster

Partition = list[set[Any]]


def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Any:
    """Each call reads the graph itself, so that NetworkX's cache of conversions cannot go stale."""
    return graph


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    given = dict(zip(("G", "weight", "resolution"), args, strict=False)) | kwargs
    graph, weight = given["G"], given.get("weight", "weight")
    if graph.is_directed():
        return "Kernwell has no directed modularity; cluster G.to_undirected() instead"
    weights = (data.get(weight, 1) for *_, data in graph.edges(data=True))
    if given.get("resolution", 1) < 0 or any(value < 0 for value in weights):
        return "Kernwell takes no negative weight or resolution"
    return True


def louvain_partitions(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    seed: Any = None,
    *,
    device: str | None = None,
) -> Iterator[Partition]:
    method = _core.ClusterOptions()
    method.least_pass_gain = max(float(threshold), 0.0)
    options = Options(device=device)
    return _partitions(G, False, method, weight, resolution, seed, options)


def leiden_partitions(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    seed: Any = None,
    *,
    metric: Literal["modularity", "cpm"] = "modularity",
    theta: float | None = None,
    device: str | None = None,
) -> Iterator[Partition]:
    """NetworkX 3.7 always passes `metric`, whose default there is "cpm". `theta` has no effect."""
    if metric not in ("cpm", "modularity"):
        raise nx.NetworkXError(f"metric takes one of cpm|modularity, not {metric!r}")
    options = Options(objective=metric, device=device)
    return _partitions(G, True, _core.ClusterOptions(), weight, resolution, seed, options)


def louvain_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    max_level: int | None = None,
    seed: Any = None,
    *,
    device: str | None = None,
) -> Partition:
    return _last(
        louvain_partitions(G, weight, resolution, threshold, seed, device=device), max_level
    )


def leiden_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
    *,
    metric: Literal["modularity", "cpm"] = "modularity",
    theta: float | None = None,
    device: str | None = None,
) -> Partition:
    return _last(
        leiden_partitions(G, weight, resolution, seed, metric=metric, device=device), max_level
    )


def _partitions(
    graph: Any,
    is_leiden: bool,
    method: _core.ClusterOptions,
    weight: Any,
    resolution: float,
    random: Any,
    options: Options,
) -> Iterator[Partition]:
    # Nothing was converted, so drop the cache entry that NetworkX would warn of at the next call.
    (getattr(graph, "__networkx_cache__", None) or {}).get("backends", {}).pop("kernwell", None)
    options["hierarchy"] = True
    # NetworkX has made a generator of the seed, and takes an absent attribute as 1.
    options["seed"] = 0 if random is None else int(random.randrange(2**31 - 1))
    has_weights = weight is not None and any(weight in data for *_, data in graph.edges(data=True))
    options["weight"] = weight if has_weights else None
    (found,) = cluster(graph, is_leiden, method, resolution, options)
    finer = {int(level.max()) + 1: level for level in found.finer_levels}
    for count, labels in {**finer, found.count: found.labels}.items():
        partition: Partition = [set() for _ in range(count)]
        for node, label in zip(graph, labels.tolist(), strict=True):
            partition[label].add(node)
        yield partition


def _last(partitions: Iterator[Partition], max_level: int | None) -> Partition:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    return deque(itertools.islice(partitions, max_level), maxlen=1)[0]
