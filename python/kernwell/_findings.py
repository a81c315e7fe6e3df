"""The results of traversal, ranking and structure. Each array is in the order of `vertices`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Findings:
    vertices: NDArray[Any]
    """Each vertex's name or number."""
    device: str
    """Where the result was found."""
    seconds: float = field(repr=False)
    """The library's time, without reading or converting the graph."""
    notes: list[str] = field(repr=False)
    """All that was merged, dropped or assumed in the graph."""


@dataclass(frozen=True, eq=False)
class Paths(Findings):
    distances: NDArray[np.float64]
    """Hops or weighted distances; inf where there is no path."""
    parents: NDArray[np.int32] | None
    """With parents=True, the place in `vertices` of the one before each; -1 if there is no path.
    The start is its own parent."""


@dataclass(frozen=True, eq=False)
class PageRank(Findings):
    scores: NDArray[np.float64]
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Hits(Findings):
    hubs: NDArray[np.float64]
    authorities: NDArray[np.float64]
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Components(Findings):
    labels: NDArray[np.int32]
    """Each vertex's component, from 0 for the largest."""
    count: int
    sizes: NDArray[np.int32]
    """For each component."""


@dataclass(frozen=True, eq=False)
class Cores(Findings):
    numbers: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Triangles(Findings):
    counts: NDArray[np.int64]
    clustering: NDArray[np.float64]
    total: int


@dataclass(frozen=True, eq=False)
class Betweenness(Findings):
    scores: NDArray[np.float64]
    sources: int
    """How many vertices the paths started from."""
