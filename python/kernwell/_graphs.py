"""From each kind of graph that Python has to the library's, under the rules for graph files."""

import os
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernwell import _core, _vertices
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
        if _is_a(graph, "pandas", "DataFrame"):
            return self._table(graph)
        if _is_a(graph, "networkx", "Graph"):
            return self._networkx(graph)
        if _is_a(graph, "igraph", "Graph"):
            return self._igraph(graph)
        if _is_a(graph, "scipy.sparse", "sparray") or _is_a(graph, "scipy.sparse", "spmatrix"):
            return self._matrix(graph)
        if isinstance(graph, list | tuple):
            return self._edge_list(graph)
        if hasattr(graph, "__array__"):
            return self._edge_array(np.asarray(graph))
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
            matrix = matrix.tocsr()
            matrix.eliminate_zeros()  # Those that fill blocks and diagonals.
        if matrix.dtype == bool and not matrix.data.all():
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        weights = None if matrix.dtype == bool else self._weights(matrix.data[: matrix.nnz])
        if matrix.format == "coo":
            native = self._of_edges(matrix.shape[0], matrix.row, matrix.col, weights)
        else:
            offsets, targets = _indices(matrix.indptr), _indices(matrix.indices[: matrix.nnz])
            native = _core.graph_of_rows(offsets, targets, weights, self.options, self.listener)
        return Graph(native, np.arange(matrix.shape[0]))

    def _table(self, table: Any) -> Graph:
        names = [str(name) for name in table.columns]
        if len(names) < 2:
            raise UsageError("a table of edges needs two columns for their ends")
        if len(table) == len(names) > 2 and list(table.index) == list(table.columns):
            raise UsageError(
                "this table looks like an adjacency matrix; give it as scipy.sparse.csr_array(table)"
            )
        # Without a header, pandas numbers the columns from 0.
        has_header = names != [str(number) for number in range(len(names))]
        columns = [table.iloc[:, i] for i in range(len(names))]
        return self._columns(columns, names if has_header else None)

    def _edge_list(self, edges: Any) -> Graph:
        try:
            if any(isinstance(edge, str | bytes) for edge in edges):
                raise TypeError
            columns = [_vertices.objects(column) for column in zip(*edges, strict=True)]
        except (TypeError, ValueError):
            raise UsageError(
                "a list of edges needs a pair for each, or a triple for each"
            ) from None
        if edges and len(columns) not in (2, 3):
            raise UsageError(f"an edge is two ends and perhaps a weight, not {len(columns)} values")
        return self._columns(columns or [np.empty(0, int)] * 2, None)

    def _edge_array(self, edges: Array) -> Graph:
        if edges.ndim != 2 or edges.shape[1] not in (2, 3):
            raise UsageError(
                f"an array of edges has the shape (m, 2), or (m, 3) with weights, not "
                f"{edges.shape}; transpose one of shape (2, m), and give a dense matrix as "
                "scipy.sparse.csr_array(a)"
            )
        if edges.shape == (3, 3) and (edges == edges.T).all():
            raise UsageError(
                "this array could be three edges or a matrix; give edges as a list, and a matrix "
                "as scipy.sparse.csr_array(a)"
            )
        return self._columns(list(edges.T), None)

    def _columns(self, columns: list[Any], names: list[str] | None) -> Graph:
        self.options.header = names is not None
        source, target, weight, notes = _core.choose_columns(
            names or [""] * len(columns), self.options
        )
        ids, sources, targets = _vertices.index_ends(
            _values(columns[source]), _values(columns[target])
        )
        weights = None if weight is None else self._weights(_values(columns[weight]))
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


def _is_a(graph: object, module: str, name: str) -> bool:
    """Imports nothing: whoever has such a graph has imported its library."""
    return isinstance(graph, getattr(sys.modules.get(module), name, ()))


def _indices(values: Array) -> Array:
    return packed(values, np.int32 if values.dtype == np.int32 else np.int64)


def _values(column: Any) -> Array:
    """Of an array or a pandas column, with None for each of pandas's kinds of gap."""
    if isinstance(column, np.ndarray):
        return column
    values: Array = column.to_numpy(object, na_value=None) if column.hasnans else column.to_numpy()
    return values
