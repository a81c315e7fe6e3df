"""From the options for reading a graph, which all graph functions take, to the loaded graph."""

import dataclasses
from collections.abc import Hashable, Mapping
from typing import Any, Literal, TypedDict

from kernwell import _core, _options
from kernwell._anndata import Cells
from kernwell._errors import FileError, UsageError
from kernwell._graphs import Directions, Loaded, Loader, is_a
from kernwell._listener import Listener, Progress


class ReadOptions(TypedDict, total=False):
    directed: bool | None
    weight: str | int | None
    unweighted: bool
    remove_self_loops: bool
    source: str | int | None
    target: str | int | None
    header: bool | None
    format: Literal["auto", "market", "metis", "edges"]
    neighbors_key: str | None
    threads: int
    progress: Progress | None


def refuse_unknown(options: Mapping[str, object], known: frozenset[str]) -> None:
    if unknown := sorted(options.keys() - known):
        ours = {"random_state": "seed", "n_iterations": "iterations", "alpha": "damping"}.get(
            unknown[0]
        )
        hint = f"; Kernwell calls it {ours!r}" if ours else ""
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}{hint}")


def cells_of(given: Any, options: Mapping[str, Any]) -> Cells | None:
    if is_a(given, "anndata", "AnnData"):
        return Cells(given, options.get("neighbors_key"), options.get("restrict_to"))
    for name in ("key_added", "neighbors_key", "restrict_to"):
        if options.get(name) is not None:
            raise UsageError(f"{name} is for an AnnData, not a {type(given).__name__}")
    return None


def load(
    given: Any,
    cells: Cells | None,
    options: ReadOptions,
    directions: Directions,
    *,
    for_paths: bool = False,
    copies: bool = False,
) -> Loaded:
    """`directions` counts unless the options say whether the graph is directed."""
    weight, directed = options.get("weight"), options.get("directed")
    if directed is not None:
        directions = Directions.KEPT if directed else Directions.IGNORED
    reading = read_options(options)
    reading.keep_lengths = for_paths
    attribute = "weight" if weight is None else weight
    loader = Loader(reading, Listener(options.get("progress")), attribute, directions, copies)
    try:
        if cells:
            return dataclasses.replace(loader.load(cells.matrix), vertices=cells.names)
        return loader.load(given)
    except (FileError, UsageError) as error:
        message = str(error).replace(
            "say --directed or --undirected", "give directed=True or False"
        )
        error.args = (message.replace("say --undirected", "give directed=False"),)
        raise


def read_options(options: ReadOptions) -> _core.ReadOptions:
    reading = _core.ReadOptions()
    weight = options.get("weight", "")
    if not isinstance(weight, Hashable):
        raise UsageError("weight names a column or an attribute; put the weights into the graph")
    if options.get("unweighted") and weight not in ("", None):
        raise UsageError("weight and unweighted exclude each other")
    reading.unweighted = weight is None or bool(options.get("unweighted"))
    reading.weight_column = _column(weight)
    reading.source_column = _column(options.get("source"))
    reading.target_column = _column(options.get("target"))
    reading.remove_self_loops = bool(options.get("remove_self_loops"))
    reading.header = options.get("header")
    reading.format = _options.choice("format", options.get("format", "auto"), _core.Format)
    reading.threads = _options.count("threads", options.get("threads", 0))
    return reading


def _column(chosen: object) -> str:
    return "" if chosen is None else str(chosen)
