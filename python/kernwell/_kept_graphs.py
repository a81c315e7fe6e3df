"""A graph that stays on its device, as the functions that take one see it."""

import threading
from collections.abc import Mapping
from typing import Any

from kernwell import _core, _loading, _options
from kernwell._errors import UsageError
from kernwell._graphs import Directions, is_a
from kernwell._listener import LOGGER


class GraphOptions(_loading.ReadOptions, total=False):
    device: str | int | None


class Kept:
    def __init__(
        self, given: Any, options: GraphOptions, directions: Directions, for_many_calls: bool
    ) -> None:
        _loading.refuse_unknown(options, GraphOptions.__optional_keys__)
        cells = _loading.cells_of(given, options)
        self._loaded = _loading.load(
            given, cells, options, directions, for_paths=True, copies=for_many_calls
        )
        device = _options.selector(options.get("device"))
        threads = _options.count("threads", options.get("threads", 0))
        self._native = _core.KeptGraph(self._loaded.native, device, threads, for_many_calls)
        self._notes = self._loaded.notes + self._loaded.native.notes()
        for note in self._notes:
            LOGGER.info("%s", note)
        # Louvain and Leiden take a direction only from these, as they do without a Graph.
        self._clusters_with_direction = (
            bool(options.get("directed"))
            or is_a(given, "networkx", "Graph")
            or is_a(given, "igraph", "Graph")
        )
        self._lock = threading.Lock()  # The calls release the GIL.


def refuse_settled(options: Mapping[str, object], *allowed: str) -> None:
    settled = (options.keys() & GraphOptions.__optional_keys__) - {"progress", *allowed}
    if settled:
        raise UsageError(f"{min(settled)} was settled when the Graph was made; give it there")
