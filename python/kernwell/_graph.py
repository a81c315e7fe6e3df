"""The class that keeps a graph on its device."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from kernwell import _algorithms, _communities
from kernwell._graphs import Directions
from kernwell._kept_graphs import GraphOptions, Kept

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Graph(Kept):
    """A graph that is read once, and stays on its device for any number of calls.

    It takes any graph, `device`, `threads`, and the options for reading that `louvain` takes. Later
    changes to the source do not reach it. Its methods are the functions of the same names.
    """

    def __init__(self, graph: Any, **options: "Unpack[GraphOptions]") -> None:
        super().__init__(graph, options, Directions.ASKED, for_many_calls=True)
        self._loaded.vertices = self._loaded.vertices.view()
        self._loaded.vertices.flags.writeable = False  # Every result shares them.

    @property
    def vertices(self) -> NDArray[Any]:
        """Each vertex's name or number, in the order of all results."""
        return self._loaded.vertices

    @property
    def directed(self) -> bool:
        return self._loaded.native.is_directed()

    @property
    def notes(self) -> list[str]:
        """All that was merged, dropped or assumed."""
        return list(self._notes)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<kernwell.Graph, {kind}, of {len(self.vertices)} vertices>"

    bfs = _algorithms.bfs
    sssp = _algorithms.sssp
    pagerank = _algorithms.pagerank
    hits = _algorithms.hits
    components = _algorithms.components
    kcore = _algorithms.kcore
    triangles = _algorithms.triangles
    betweenness = _algorithms.betweenness
    louvain = _communities.louvain
    leiden = _communities.leiden
    modularity = _communities.modularity
