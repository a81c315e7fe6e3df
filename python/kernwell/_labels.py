"""From the labels that a caller gives to the library's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernwell import _vertices
from kernwell._errors import UsageError
from kernwell._graphs import Loaded, is_a
from kernwell._vertices import Array


def numbered_labels(given: Any, graph: Loaded, name: str) -> NDArray[np.uint32]:
    """`name` is what a message calls them."""
    labels = _in_order(given, graph.vertices, name)
    if labels.dtype == object and labels.size and isinstance(labels.flat[0], set | list):
        raise UsageError(f"{name} needs a label for each vertex, not a list of groups")
    if labels.shape != graph.vertices.shape:
        raise UsageError(f"{name} needs a label for each of {len(graph.vertices)} vertices")
    if labels.dtype.kind in "fO":
        labels = _as_numbers(labels.tolist(), graph.vertices, name)
    if graph.places is not None:
        labels = labels[np.argsort(graph.places)]
    # Numbers communities by their first vertex, so that the given labels' values do not matter.
    _, firsts, communities = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts)).astype(np.uint32)[communities]


def is_keyed_series(given: Any, vertices: Array, name: str) -> bool:
    """Whether it is a pandas Series whose index holds vertices."""
    return is_a(given, "pandas", "Series") and _is_by_vertex(given.index, vertices, name)


def _in_order(given: Any, vertices: Array, name: str) -> Array:
    if is_keyed_series(given, vertices, name):
        given = given.to_dict()
    if isinstance(given, Mapping):
        for vertex in vertices.tolist():
            if vertex not in given:
                raise UsageError(f"{name} has no label for the vertex {vertex!r}")
        given = [given[vertex] for vertex in vertices.tolist()]
    return _vertices.objects(given) if isinstance(given, list | tuple) else np.asarray(given)


def _is_by_vertex(index: Any, vertices: Array, name: str) -> bool:
    """A column of Scanpy's is not: it has the cells' names, where the matrix has numbers."""
    names = vertices.tolist()
    known = set(index)
    if list(index) != list(range(len(names))):
        if len(known) < len(index):
            raise UsageError(f"the index of {name} has repeats; give its to_numpy()")
        return not known.isdisjoint(names)
    if known == set(names) and names != list(index):
        raise UsageError(
            f"the index of {name} could be the vertices or their places; "
            "give its to_dict() or its to_numpy()"
        )
    return False


def _as_numbers(labels: list[Any], vertices: Array, name: str) -> Array:
    try:
        distinct = dict.fromkeys(labels)
    except TypeError:
        raise UsageError(f"{name} needs a label for each vertex, not a list of groups") from None
    if any(map(_vertices.is_gap, distinct)):
        vertex = next(
            v for v, label in zip(vertices.tolist(), labels, strict=True) if _vertices.is_gap(label)
        )
        raise UsageError(f"{name} has no label for the vertex {vertex!r}")
    return _vertices.places(labels, list(distinct))
