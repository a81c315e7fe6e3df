"""The result of a clustering, in the caller's order of vertices."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernwell._graphs import Loaded

# CommunitySummary of communities.hpp.
SUMMARY_ROW = np.dtype(
    [
        ("size", np.uint32),
        ("inner_weight", np.float64),
        ("cut_weight", np.float64),
        ("conductance", np.float64),
        ("strongest", np.uint32, 3),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Communities:
    """A partition of a graph's vertices."""

    labels: NDArray[np.int32]
    """Each vertex's community, from 0 for the largest."""
    vertices: NDArray[Any]
    """Each vertex's name or number, in the order of `labels`."""
    count: int
    modularity: float
    """At the resolution asked for; under CPM, at 1."""
    quality: float
    """The objective's value."""
    levels: int
    device: str
    """Where it was found."""
    seconds: float = field(repr=False)
    """The library's time, without reading or converting the graph."""
    finer_levels: list[NDArray[np.int32]] = field(repr=False)
    """With hierarchy=True, the levels below `labels`, finest first."""
    notes: list[str] = field(repr=False)
    """All that was merged, dropped or assumed in the graph."""
    resolution: float = field(default=1, repr=False)
    """The one that was given, or that communities= found."""
    summary: dict[str, NDArray[Any]] | None = field(default=None, repr=False)
    """With summary=True, the columns of the command's --summary, for pandas.DataFrame."""


def result_of(
    found: dict[str, Any], graph: Loaded, notes: list[str], has_summary: bool
) -> Communities:
    """From the fields that the compiled part returns."""
    found["summary"] = _summary(found["summary"], graph) if has_summary else None
    if graph.places is not None:
        found["labels"] = found["labels"][graph.places]
        found["finer_levels"] = [level[graph.places] for level in found["finer_levels"]]
    return Communities(vertices=graph.vertices, notes=notes, **found)


def _summary(records: bytes, graph: Loaded) -> dict[str, NDArray[Any]]:
    rows = np.frombuffer(records, SUMMARY_ROW)
    columns = {"community": np.arange(len(rows)), "size": rows["size"].astype(np.int64)}
    for name in ("inner_weight", "cut_weight", "conductance"):
        columns[name] = rows[name].copy()
    vertices = graph.vertices if graph.places is None else graph.vertices[np.argsort(graph.places)]
    for rank, members in enumerate(rows["strongest"].T):
        names = np.full(len(rows), None)
        exists = rows["size"] > rank
        names[exists] = vertices[members[exists]]
        columns[f"member_{rank + 1}"] = names
    return columns
