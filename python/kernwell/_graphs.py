"""From each kind of graph that Python has to the library's, under the rules for graph files."""

import ast
import enum
import functools
import os
import sys
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernwell import _core, _stored_objects, _tables, _vertices
from kernwell._arrays import packed
from kernwell._errors import UsageError
from kernwell._listener import Listener
from kernwell._vertices import Array

# The dtypes of weights that the extension reads without conversion here.
WEIGHT_TYPES = (np.float64, np.float32, np.int64, np.int32, np.int8, np.uint8)


@dataclass
class Loaded:
    native: _core.Graph
    vertices: Array
    """In the caller's order."""
    places: Array | None = None
    """Where each of them is in the library's order, if that is another."""
    notes: list[str] = field(default_factory=list)

    def index_of(self, vertex: Any) -> int:
        """Its place in `vertices`."""
        if self.vertices.dtype != object and isinstance(vertex, int | np.integer):
            # Mostly they ascend, and a table of millions would take longer than the algorithm.
            place = int(np.searchsorted(self.vertices, vertex))
            if place < len(self.vertices) and self.vertices[place] == vertex:
                return place
        if vertex not in self._indices:
            raise UsageError(f"the graph has no vertex {vertex!r}")
        if (index := self._indices[vertex]) is None:
            raise UsageError(f"several vertices are named {vertex!r}")
        return index

    @functools.cached_property
    def _indices(self) -> dict[Any, int | None]:
        indices: dict[Any, int | None] = {}
        for index, vertex in enumerate(self.vertices.tolist()):
            indices[vertex] = None if vertex in indices else index
        return indices


class Directions(enum.Enum):
    """What becomes of the direction of a graph's edges."""

    IGNORED = enum.auto()
    KEPT = enum.auto()
    OF_OBJECTS = enum.auto()
    """Kept only for a directed graph of NetworkX or igraph."""
    ASKED = enum.auto()
    """Taken from the graph; if that does not tell, the caller must."""


@dataclass
class Loader:
    options: _core.ReadOptions
    listener: Listener
    attribute: Any = "weight"
    """The one that has the weights in a graph of NetworkX or igraph."""
    directions: Directions = Directions.IGNORED
    copies: bool = False
    """Whether a matrix's arrays must not be used in place."""

    def __post_init__(self) -> None:
        self.options.direction = {
            Directions.KEPT: _core.Direction.directed,
            Directions.ASKED: _core.Direction.from_file,
        }.get(self.directions, _core.Direction.undirected)

    def load(self, graph: Any) -> Loaded:
        if isinstance(graph, str | bytes | os.PathLike):
            return self._file(os.fsencode(graph))
        if is_a(graph, "cupyx.scipy.sparse", "spmatrix"):
            return self._matrix(graph.get())
        if is_sparse_tensor(graph):
            return self._tensor(graph)
        if is_a(graph, "pandas", "DataFrame"):
            return self._table(_tables.of_pandas(graph, self.options))
        if hasattr(graph, "__arrow_c_stream__"):
            return self._table(_tables.of_arrow(graph))
        if is_a(graph, "networkx", "Graph"):
            return self._networkx(graph)
        if is_a(graph, "igraph", "Graph"):
            return self._igraph(graph)
        if is_a(graph, "scipy.sparse", "sparray") or is_a(graph, "scipy.sparse", "spmatrix"):
            return self._matrix(graph)
        if is_a(graph, "networkx.classes.reportviews", "OutMultiEdgeView"):
            self.options.count_repeats = True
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
            "a graph is a SciPy sparse array, an array or list of edges, a data frame of edges, "
            f"a NetworkX or igraph graph, or a path; not a {type(graph).__name__}"
        )

    def _file(self, path: bytes) -> Loaded:
        if b"\0" in path:
            raise UsageError("a path cannot hold a null character")
        if (stored := _stored_objects.load(path)) is not None:
            return self.load(stored)
        native = _core.read_graph(path, self.options, self.listener)
        if names := native.names():
            are_numbers = all(
                name.isascii() and name.isdigit() and len(name) <= 20 for name in names
            )
            is_lossless = are_numbers and all(str(int(name)) == name for name in names)
            return Loaded(
                native, _vertices.as_array([int(name) for name in names] if is_lossless else names)
            )
        if numbers := native.numbers():
            return Loaded(native, np.frombuffer(numbers, np.uint32).astype(np.int64))
        return Loaded(native, np.arange(1, native.count() + 1))

    def _check_matrix(self, shape: tuple[int, ...]) -> None:
        self._refuse_columns("a matrix", "" if self.attribute == "weight" else self.attribute)
        if self.directions is Directions.ASKED:
            self.options.direction = _core.Direction.directed
        if len(shape) != 2 or shape[0] != shape[1]:
            raise UsageError(f"a graph's matrix must be square, and this has the shape {shape}")

    def _tensor(self, tensor: Any) -> Loaded:
        self._check_matrix(tuple(tensor.shape))
        _, offsets, targets, values = csr_parts(tensor.cpu())
        # NumPy lacks some of PyTorch's types.
        weights = self._weights((values.double() if values.is_floating_point() else values).numpy())
        return self._numbered(self._of_rows(offsets.numpy(), targets.numpy(), weights))

    def _matrix(self, matrix: Any) -> Loaded:
        self._check_matrix(matrix.shape)
        if matrix.format not in ("csr", "csc", "coo"):
            is_padded = matrix.format in ("bsr", "dia")
            matrix = matrix.tocsr()
            if is_padded:
                matrix.eliminate_zeros()
        if matrix.format == "csc" and self.options.direction is _core.Direction.directed:
            matrix = matrix.tocsr()
        if matrix.dtype == bool and not matrix.data.all():
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        weights = None if matrix.dtype == bool else self._weights(matrix.data[: matrix.nnz])
        if matrix.format == "coo":
            native = self._of_edges(matrix.shape[0], matrix.row, matrix.col, weights)
        else:
            native = self._of_rows(matrix.indptr, matrix.indices[: matrix.nnz], weights)
        return self._numbered(native)

    def _of_rows(self, offsets: Array, targets: Array, weights: Array | None) -> _core.Graph:
        if self.copies:
            offsets, targets = offsets.copy(), targets.copy()
            weights = None if weights is None else weights.copy()
        return _core.graph_of_rows(
            _indices(offsets), _indices(targets), weights, self.options, self.listener
        )

    def _numbered(self, matrix: _core.Graph) -> Loaded:
        if self.directions is Directions.ASKED:
            matrix.undirect_if_symmetric(self.options.threads)
        return Loaded(matrix, _core.numbers_below(matrix.count(), self.options.threads))

    def _table(self, table: _tables.Table) -> Loaded:
        columns = _core.choose_columns(table.names, table.sample(), self.options)
        if columns.ends_are_assumed and table.index_names:
            raise UsageError(
                f"the index {table.index_names[0]!r} could be row labels or an edge's end; "
                "give source= and target="
            )
        warnings = columns.warnings
        sources, targets = table.values(columns.source), table.values(columns.target)
        given = None if columns.weight is None else table.values(columns.weight)
        if sources.dtype == targets.dtype == object and not table.names[columns.source].isdigit():
            # Joining files leaves their headers among the rows.
            is_edge = (sources != table.names[columns.source]) | (
                targets != table.names[columns.target]
            )
            if not is_edge.all():
                warnings.append(f"skipped repeats of the header, such as row {is_edge.argmin()}")
                sources, targets = sources[is_edge], targets[is_edge]
                given = None if given is None else given[is_edge]
        if given is not None and columns.weight_key:
            given = self._from_dictionaries(given, columns.weight_key)
        ends = _vertices.index_ends(
            sources, targets, columns.ends_are_assumed, self.options.threads
        )
        weights = None if given is None else self._weights(given)
        warnings += ends.warnings
        for warning in warnings:
            self.listener.warn(warning)
        native = self._of_edges(len(ends.ids), ends.sources, ends.targets, weights)
        return Loaded(native, ends.ids, notes=columns.notes + warnings)

    def _from_dictionaries(self, column: Array, key: str) -> Array | None:
        """NetworkX's attributes of edges, as they are or as a file has them."""
        try:
            rows = [row if isinstance(row, Mapping) else ast.literal_eval(row) for row in column]
            if any(key in row for row in rows):
                return _vertices.objects([row.get(key, 1) for row in rows])
        except (AttributeError, SyntaxError, TypeError, ValueError):
            raise UsageError("some of the edges' attributes are no dictionary") from None
        if self.options.weight_column:
            raise UsageError(f"no edge has the attribute {key!r}")
        return None

    def _networkx(self, graph: Any) -> Loaded:
        absent = object()
        edges = list(graph.edges(data=self.attribute, default=absent))
        given = [edge[2] for edge in edges]
        has_weights = any(weight is not absent for weight in given)
        weights = [1 if weight is absent else weight for weight in given] if has_weights else None
        ends = _vertices.places((end for edge in edges for end in edge[:2]), list(graph))
        self.options.count_repeats = graph.is_multigraph()
        return self._own_graph(list(graph), ends.reshape(-1, 2), weights, graph.is_directed())

    def _igraph(self, graph: Any) -> Loaded:
        has_names = "name" in graph.vs.attributes()
        names = graph.vs["name"] if has_names else list(range(graph.vcount()))
        weights = graph.es[self.attribute] if self.attribute in graph.es.attributes() else None
        ends = np.array(graph.get_edgelist(), np.int32).reshape(-1, 2)
        self.options.count_repeats = graph.has_multiple()
        return self._own_graph(names, ends, weights, graph.is_directed())

    def _own_graph(
        self, names: list[Any], ends: Array, given: list[Any] | None, is_directed: bool
    ) -> Loaded:
        """For a graph that lists its vertices, whose order the result keeps."""
        self._refuse_columns("a graph object")
        if given is None and len(ends) and self.attribute != "weight":
            raise UsageError(f"no edge has the attribute {self.attribute!r}")
        are_distinct = len(set(names)) == len(names)
        places = (
            _vertices.places(names, _vertices.in_file_order(names, self.options.threads))
            if are_distinct
            else np.arange(len(names))
        )
        ends = places[ends]
        weights = None if given is None else self._weights(_vertices.objects(given))
        keeps_arcs = is_directed and self.directions is not Directions.IGNORED
        self.options.direction = (
            _core.Direction.directed if keeps_arcs else _core.Direction.undirected
        )
        if not is_directed:
            # Otherwise parallel edges (u, v) and (v, u) would be taken for one edge's two arcs.
            ends.sort(axis=1)
        native = self._of_edges(len(names), ends[:, 0], ends[:, 1], weights)
        return Loaded(native, _vertices.as_array(names), places)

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


def is_sparse_tensor(graph: Any) -> bool:
    return is_a(graph, "torch", "Tensor") and "sparse" in str(graph.layout)


def csr_parts(matrix: Any) -> tuple[tuple[int, ...], Any, Any, Any]:
    """The shape, offsets, targets and values of a sparse matrix of CuPy or PyTorch."""
    if not is_sparse_tensor(matrix):
        rows = matrix.tocsr()
        return rows.shape, rows.indptr, rows.indices[: rows.nnz], rows.data[: rows.nnz]
    rows = matrix.detach().to_sparse_csr()
    return tuple(rows.shape), rows.crow_indices(), rows.col_indices(), rows.values()


def _indices(values: Array) -> Array:
    return packed(values, np.int32 if values.dtype == np.int32 else np.int64)
