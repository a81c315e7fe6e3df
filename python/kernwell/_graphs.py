"""From each kind of graph that Python has to the library's, under the rules for graph files."""

import os
import sys
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernwell import _core, _tables, _vertices
from kernwell._arrays import packed
from kernwell._errors import UsageError
from kernwell._listener import Listener
from kernwell._vertices import Array

# What the compiled part reads without help.
WEIGHT_TYPES = (np.float64, np.float32, np.int64, np.int32, np.int8, np.uint8)


@dataclass
class Graph:
    native: _core.Graph
    vertices: Array
    """In the caller's order."""
    places: Array | None = None
    """Where each of them is in the library's order, if that is another."""
    notes: list[str] = field(default_factory=list)


@dataclass
class Loader:
    options: _core.ReadOptions
    listener: Listener
    attribute: Any = "weight"
    """The one that has the weights in a graph of NetworkX or igraph."""

    def load(self, graph: Any) -> Graph:
        if isinstance(graph, str | bytes | os.PathLike):
            return self._file(os.fsencode(graph))
        if is_a(graph, "pandas", "DataFrame"):
            return self._table(_tables.of_frame(graph, self.options))
        if is_a(graph, "networkx", "Graph"):
            return self._networkx(graph)
        if is_a(graph, "igraph", "Graph"):
            return self._igraph(graph)
        if is_a(graph, "scipy.sparse", "sparray") or is_a(graph, "scipy.sparse", "spmatrix"):
            return self._matrix(graph)
        if is_a(graph, "networkx.classes.reportviews", "OutMultiEdgeView"):
            return self._table(_tables.of_list(graph()))  # Without the keys.
        if np.ma.is_masked(graph):
            raise UsageError("some of these edges are masked; numpy.ma.compress_rows drops those")
        if hasattr(graph, "__array__"):
            return self._table(_tables.of_array(np.asarray(graph)))
        # NetworkX's view of edges is a mapping too.
        if isinstance(graph, Iterable) and (
            isinstance(graph, Set) or not isinstance(graph, Mapping)
        ):
            return self._table(_tables.of_list(graph))
        raise TypeError(
            "a graph is a SciPy sparse array, an array or list of edges, a pandas table of edges, "
            f"a NetworkX or igraph graph, or a path; not a {type(graph).__name__}"
        )

    def _file(self, path: bytes) -> Graph:
        if b"\0" in path:
            raise UsageError("a path cannot hold a null character")
        native = _core.read_graph(path, self.options, self.listener)
        if names := native.names():
            are_numbers = all(
                name.isascii() and name.isdigit() and len(name) <= 20 for name in names
            )
            is_lossless = are_numbers and all(str(int(name)) == name for name in names)
            return Graph(
                native, _vertices.as_array([int(name) for name in names] if is_lossless else names)
            )
        if numbers := native.numbers():
            return Graph(native, np.frombuffer(numbers, np.uint32).astype(np.int64))
        return Graph(native, np.arange(1, native.count() + 1))

    def _matrix(self, matrix: Any) -> Graph:
        self._refuse_columns("a matrix", "" if self.attribute == "weight" else self.attribute)
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise UsageError(
                f"a graph's matrix must be square, and this has the shape {matrix.shape}"
            )
        if matrix.format not in ("csr", "csc", "coo"):
            is_padded = matrix.format in ("bsr", "dia")
            matrix = matrix.tocsr()
            if is_padded:
                matrix.eliminate_zeros()
        if matrix.dtype == bool and not matrix.data.all():
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        weights = None if matrix.dtype == bool else self._weights(matrix.data[: matrix.nnz])
        if matrix.format == "coo":
            native = self._of_edges(matrix.shape[0], matrix.row, matrix.col, weights)
        else:
            offsets, targets = _indices(matrix.indptr), _indices(matrix.indices[: matrix.nnz])
            native = _core.graph_of_rows(offsets, targets, weights, self.options, self.listener)
        return Graph(native, _core.numbers_below(matrix.shape[0], self.options.threads))

    def _table(self, table: _tables.Table) -> Graph:
        self.options.header = table.names is not None
        source, target, weight, are_ends_assumed, notes = _core.choose_columns(
            table.names or [""] * len(table.columns), self.options
        )
        if are_ends_assumed:
            table.refuse_named_index()
        accounted_for = 2 + (weight is not None or (self.options.unweighted and not table.names))
        has_row_labels = source == 1 and table.names is not None and not table.names[0]
        if are_ends_assumed and len(table.columns) > accounted_for + has_row_labels:
            table.refuse_row_labels(source)
            self.listener.warn(f"{notes[-1]}; source=, target= and weight= choose columns")
        ids, sources, targets = _vertices.index_ends(table.values(source), table.values(target))
        weights = None if weight is None else self._weights(table.values(weight))
        is_guess = not table.names and not self.options.weight_column
        if is_guess and weights is not None and 2 * np.count_nonzero(weights) < len(weights):
            self.listener.warn(
                "took the third column as weights, though most are 0, as a multigraph's keys are; "
                "unweighted=True ignores it"
            )
        return Graph(self._of_edges(len(ids), sources, targets, weights), ids, notes=notes)

    def _networkx(self, graph: Any) -> Graph:
        absent = object()
        edges = list(graph.edges(data=self.attribute, default=absent))
        given = [edge[2] for edge in edges]
        has_weights = any(weight is not absent for weight in given)
        weights = [1 if weight is absent else weight for weight in given] if has_weights else None
        ends = _vertices.places((end for edge in edges for end in edge[:2]), list(graph))
        return self._own_graph(list(graph), ends.reshape(-1, 2), weights, graph.is_directed())

    def _igraph(self, graph: Any) -> Graph:
        has_names = "name" in graph.vs.attributes()
        names = graph.vs["name"] if has_names else list(range(graph.vcount()))
        weights = graph.es[self.attribute] if self.attribute in graph.es.attributes() else None
        ends = np.array(graph.get_edgelist(), np.int32).reshape(-1, 2)
        return self._own_graph(names, ends, weights, graph.is_directed())

    def _own_graph(
        self, names: list[Any], ends: Array, given: list[Any] | None, is_directed: bool
    ) -> Graph:
        """For a graph that lists its vertices, whose order the result keeps."""
        self._refuse_columns("a graph object")
        if given is None and len(ends) and self.attribute != "weight":
            raise UsageError(f"no edge has the attribute {self.attribute!r}")
        are_distinct = len(set(names)) == len(names)
        places = (
            _vertices.places(names, _vertices.in_file_order(names))
            if are_distinct
            else np.arange(len(names))
        )
        ends = places[ends]
        weights = None if given is None else self._weights(_vertices.objects(given))
        if not is_directed:
            # Parallel edges add up, as in both libraries, and must not pass for an edge's two arcs.
            ends.sort(axis=1)
            weights = np.ones(len(ends), np.uint8) if weights is None else weights
        native = self._of_edges(len(names), ends[:, 0], ends[:, 1], weights)
        return Graph(native, _vertices.as_array(names), places)

    def _of_edges(
        self, count: int, sources: Array, targets: Array, weights: Array | None
    ) -> _core.Graph:
        return _core.graph_of_edges(
            count, _indices(sources), _indices(targets), weights, self.options, self.listener
        )

    def _weights(self, values: Array) -> Array | None:
        if self.options.unweighted:
            return None
        if values.dtype.kind in "cmM":
            raise UsageError(
                f"weights of {values.dtype} cannot be used; unweighted=True ignores them"
            )
        try:
            return packed(values, values.dtype if values.dtype in WEIGHT_TYPES else np.float64)
        except (TypeError, ValueError) as error:
            raise UsageError(
                f"a weight is not a number ({error}); unweighted=True ignores them"
            ) from None

    def _refuse_columns(self, kind: str, weight: str = "") -> None:
        if self.options.source_column or self.options.target_column or weight:
            raise UsageError(f"{kind} has no columns to choose")


def is_a(graph: object, module: str, name: str) -> bool:
    """Imports nothing: whoever has such a graph has imported its library."""
    return isinstance(graph, getattr(sys.modules.get(module), name, ()))


def _indices(values: Array) -> Array:
    return packed(values, np.int32 if values.dtype == np.int32 else np.int64)
