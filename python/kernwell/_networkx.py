"""NetworkX's back end "kernwell". Its functions have NetworkX's names and arguments."""

import inspect
import itertools
from collections import deque
from collections.abc import Iterator
from typing import Any, Literal

import networkx as nx

from kernwell import _core
from kernwell._communities import Options, cluster
from kernwell._networkx_algorithms import *  # noqa: F403  NetworkX looks for them here.
from kernwell._networkx_algorithms import options_for, why_not

Partition = list[set[Any]]


def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Any:
    """Each call reads the graph itself, so that NetworkX's cache of conversions cannot go stale."""
    return graph


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    try:
        call = inspect.signature(globals()[name]).bind(*args, **kwargs)
    except TypeError as error:  # As for an argument that a later NetworkX adds.
        return f"Kernwell's {name} {error}"
    call.apply_defaults()
    given = call.arguments
    if given.get("resolution", 1) < 0:
        return "Kernwell takes no negative resolution"
    if given.get("metric") == "cpm" and given["G"].is_directed():
        return "Kernwell has no directed CPM; cluster G.to_undirected() instead"
    return why_not(name, given) or True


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
    options["hierarchy"] = True
    # NetworkX has made a generator of the seed.
    options["seed"] = 0 if random is None else int(random.randrange(2**31 - 1))
    options["weight"] = options_for(graph, weight, None)["weight"]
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
