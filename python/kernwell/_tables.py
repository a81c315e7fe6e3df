"""Edges in a pandas table, a list or an array, as columns."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernwell import _core, _vertices
from kernwell._errors import UsageError
from kernwell._vertices import Array

# What read_csv and reset_index call a column that had no name.
UNNAMED = r"Unnamed: [\d.]+"
ROW_LABELS = rf"{UNNAMED}|index|level_0"


@dataclass
class Table:
    columns: list[Any]
    names: list[str] | None = None
    index_names: list[str] = field(default_factory=list)
    """Of the last columns, which were the table's index."""

    def values(self, number: int) -> Array:
        """With None for each of pandas's kinds of gap."""
        column = self.columns[number]
        if isinstance(column, np.ndarray):
            return column
        values: Array = (
            column.to_numpy(object, na_value=None) if column.hasnans else column.to_numpy()
        )
        return values

    def refuse_named_index(self) -> None:
        if self.index_names:
            raise UsageError(
                f"the index {self.index_names[0]!r} could be row labels or an edge's end; "
                "give source= and target="
            )

    def refuse_row_labels(self, number: int) -> None:
        name = self.names[number] if self.names else ""
        if re.fullmatch(ROW_LABELS, name) and self.columns[number].is_unique:
            raise UsageError(
                f"the column {name!r} could be row labels or an edge's end; "
                "give source= and target="
            )


def of_frame(frame: Any, options: _core.ReadOptions) -> Table:
    names = [str(name) for name in frame.columns]
    levels = _index_columns(frame.index, names)
    chosen = {options.source_column, options.target_column, options.weight_column}
    if options.source_column and options.target_column and chosen.isdisjoint(levels):
        levels = {}
    if len(names) + len(levels) < 2:
        raise UsageError("a table of edges needs two columns for their ends")
    columns = [frame.iloc[:, i] for i in range(len(names))]
    if names and (_is_adjacency(frame.index, names) or _is_adjacency(columns[0], names[1:])):
        raise UsageError(
            "this table looks like an adjacency matrix; give its numbers to scipy.sparse.csr_array"
        )
    names += levels
    _number_labels(names, options)
    if names == [str(number) for number in range(len(names))]:  # As pandas has it without a header.
        return Table(columns)
    names[0] = "" if re.fullmatch(UNNAMED, names[0]) else names[0]
    return Table([*columns, *levels.values()], names, list(levels))


def _index_columns(index: Any, taken: list[str]) -> dict[str, Any]:
    """What set_index, groupby or stack has moved into the index."""
    levels = {
        f"level_{i}" if name is None else str(name): index.get_level_values(i)
        for i, name in enumerate(index.names)
        if name is not None or index.nlevels > 1
    }
    return {name: values for name, values in levels.items() if name not in taken}


def _number_labels(names: list[str], options: _core.ReadOptions) -> None:
    """The library would take a label of digits for a column's number."""
    for option in ("source_column", "target_column", "weight_column"):
        label = getattr(options, option)
        if label in names and label.isdigit():
            setattr(options, option, str(names.index(label) + 1))
        elif label and all(name.isdigit() for name in names):
            raise UsageError(f"the table has no column {label}")


def of_list(given: Iterable[Any]) -> Table:
    edges = list(given)
    if any(isinstance(edge, Mapping) for edge in edges):
        raise UsageError("these edges are dictionaries; give them as pandas.DataFrame(edges)")
    try:
        if any(isinstance(edge, str | bytes) for edge in edges):
            raise TypeError
        columns = [_vertices.objects(column) for column in zip(*edges, strict=True)]
    except (TypeError, ValueError):
        raise UsageError("a list of edges needs a pair for each, or a triple for each") from None
    if edges and len(columns) not in (2, 3):
        raise UsageError(f"an edge is two ends and perhaps a weight, not {len(columns)} values")
    if len(edges) == 3 and not isinstance(edges[0], tuple):
        _refuse_matrix(np.array(columns))
    return Table(columns or [np.empty(0, int)] * 2)


def of_array(edges: Array) -> Table:
    if edges.ndim != 2 or edges.shape[1] not in (2, 3):
        raise UsageError(
            f"an array of edges has the shape (m, 2), or (m, 3) with weights, not {edges.shape}; "
            "transpose one of shape (2, m), and give a dense matrix as scipy.sparse.csr_array(a)"
        )
    _refuse_matrix(edges)
    return Table(list(edges.T))


def _is_adjacency(rows: Any, names: list[str]) -> bool:
    return len(rows) == len(names) > 2 and list(map(str, rows)) == names


def _refuse_matrix(edges: Array) -> None:
    if edges.shape == (3, 3) and edges.tolist() == edges.T.tolist():
        raise UsageError(
            "these could be three edges or a matrix; give edges as a list of tuples, and a matrix "
            "as scipy.sparse.csr_array(a)"
        )
