"""An AnnData as a graph, under the conventions of Scanpy's tl.leiden."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from kernwell._errors import UsageError
from kernwell._graphs import is_a
from kernwell._results import Communities


class Cells:
    """The neighbour graph of all cells, or of those in some groups."""

    def __init__(
        self, data: Any, neighbors_key: str | None, restrict_to: tuple[str, Sequence[str]] | None
    ) -> None:
        self.data = data
        self.matrix = _connectivities(data, neighbors_key)
        self.names = data.obs_names.to_numpy(object)
        self.column: Any = None
        if restrict_to is None:
            return
        key, groups = restrict_to
        self.column = self.column_named(key).astype(str).to_numpy(object)
        self.groups = [groups] if isinstance(groups, str) else [str(group) for group in groups]
        if not self.groups:
            raise UsageError("restrict_to names no group")
        if absent := set(self.groups) - set(self.column):
            raise UsageError(f"no cell has {min(absent)!r} in obs[{key!r}]")
        self.chosen = np.flatnonzero(np.isin(self.column, self.groups))
        self.matrix = self.matrix[self.chosen][:, self.chosen]
        self.names = self.names[self.chosen]

    def column_named(self, key: str) -> Any:
        if key not in self.data.obs:
            raise UsageError(f"{key!r} is no column of obs")
        return self.data.obs[key]

    def annotate(self, results: list[Communities], method: str, key: str | None, seed: int) -> None:
        """Adds a column to obs for each result, and its parameters to uns."""
        if key is None:
            key = method if self.column is None else f"{method}_R"
        for found in results:
            name = key if len(results) == 1 else f"{key}_{found.resolution!r}".removesuffix(".0")
            self.data.obs[name] = self._categorical(found)
            self.data.uns[name] = {
                "params": {"resolution": found.resolution, "random_state": seed},
                "modularity": found.modularity,
            }

    def _categorical(self, found: Communities) -> Any:
        import pandas

        names = np.array([str(label) for label in range(found.count)], object)
        if self.column is None:
            return pandas.Categorical.from_codes(found.labels, names)
        values = self.column.copy()
        values[self.chosen] = ("-".join(self.groups) + "," + names)[found.labels]
        groups = {value for value in values if isinstance(value, str)}
        return pandas.Categorical(values, sorted(groups, key=_natural_order))


def _connectivities(data: Any, neighbors_key: str | None) -> Any:
    import scipy.sparse

    key = "connectivities"
    if neighbors_key not in (None, "neighbors"):
        key = data.uns.get(neighbors_key, {}).get("connectivities_key", "")
    if key not in data.obsp:
        raise UsageError(
            f"this AnnData has no neighbour graph {neighbors_key or 'neighbors'!r}; "
            "run scanpy.pp.neighbors first"
        )
    matrix = data.obsp[key]
    is_on_gpu = is_a(matrix, "cupyx.scipy.sparse", "spmatrix")
    return scipy.sparse.csr_matrix(matrix.get() if is_on_gpu else matrix)


def _natural_order(name: str) -> list[Any]:
    """Puts "2,9" before "2,10"."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]
