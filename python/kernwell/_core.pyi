"""The compiled part, from python/src. Not public."""

import enum
from typing import Any, final, overload

import numpy as np
from numpy.typing import NDArray

from kernwell._listener import Listener

version: str

class Format(enum.Enum):
    auto = 0
    market = 1
    metis = 2
    edges = 3

class Direction(enum.Enum):
    undirected = 0
    directed = 1
    from_file = 2

class Objective(enum.Enum):
    modularity = 0
    cpm = 1

class Border(enum.Enum):
    reflect = 0
    mirror = 1
    nearest = 2
    constant = 3
    wrap = 4

class FilterKind(enum.Enum):
    gaussian = 0
    gradient_magnitude = 1
    laplace = 2
    difference = 3
    unsharp_mask = 4

class Precision(enum.Enum):
    strict = 0
    fast = 1
    driver = 2
    automatic = 3

@final
class ReadOptions:
    unweighted: bool
    remove_self_loops: bool
    count_repeats: bool
    source_column: str
    target_column: str
    weight_column: str
    header: bool | None
    format: Format
    direction: Direction
    keep_lengths: bool
    threads: int

@final
class Graph:
    def count(self) -> int: ...
    def is_in_place(self) -> bool: ...
    def is_directed(self) -> bool: ...
    def undirect_if_symmetric(self, threads: int, /) -> None: ...
    def numbers(self) -> bytes: ...
    def names(self) -> list[str]: ...
    def notes(self) -> list[str]: ...

@final
class Columns:
    source: int
    target: int
    weight: int | None
    weight_key: str
    ends_are_assumed: bool
    notes: list[str]
    warnings: list[str]

@final
class IdReview:
    fault: tuple[int, str] | None
    warning: tuple[int, str] | None
    warning_of_case: str | None
    order: list[int]

@final
class ArrowTable:
    def __init__(self, stream: object, /) -> None: ...
    def names(self) -> list[str]: ...
    def chunks(self, column: int, most_rows: int, /) -> list[tuple[Any, Any]]: ...

sample_rows: int
sample_columns: int

def choose_columns(
    header: list[str], rows: list[list[str]], options: ReadOptions, /
) -> Columns: ...
def review_ids(ids: list[str], ends_are_assumed: bool, threads: int, /) -> IdReview: ...
def numbers_below(count: int, threads: int, /) -> NDArray[np.int64]: ...
def read_graph(path: bytes, options: ReadOptions, listener: Listener, /) -> Graph: ...
def graph_of_edges(
    vertices: int,
    sources: NDArray[Any],
    targets: NDArray[Any],
    weights: NDArray[Any] | None,
    options: ReadOptions,
    listener: Listener,
    /,
) -> Graph: ...
def graph_of_rows(
    offsets: NDArray[Any],
    targets: NDArray[Any],
    weights: NDArray[Any] | None,
    options: ReadOptions,
    listener: Listener,
    /,
) -> Graph: ...

@final
class ClusterOptions:
    seed: int
    max_passes: int
    max_iterations: int
    objective: Objective
    leiden_iterations: int
    least_pass_gain: float | None
    hierarchy: bool
    min_size: int
    target_count: int

@final
class ClusterJob:
    def __init__(
        self, is_leiden: bool, options: ClusterOptions, resolutions: list[float], summary: bool, /
    ) -> None: ...

@final
class Convergence:
    def __init__(self, tolerance: float, max_iterations: int, /) -> None: ...

@final
class KeptGraph:
    def __init__(
        self, graph: Graph, device: str, threads: int, for_many_calls: bool, /
    ) -> None: ...
    def bfs(self, source: int, parents: bool, listener: Listener, /) -> dict[str, Any]: ...
    def sssp(self, source: int, parents: bool, listener: Listener, /) -> dict[str, Any]: ...
    def pagerank(
        self,
        damping: float,
        personalization: NDArray[np.float64] | None,
        dangling: NDArray[np.float64] | None,
        convergence: Convergence,
        listener: Listener,
        /,
    ) -> dict[str, Any]: ...
    def hits(self, convergence: Convergence, listener: Listener, /) -> dict[str, Any]: ...
    def components(self, strong: bool, listener: Listener, /) -> dict[str, Any]: ...
    def kcore(self, listener: Listener, /) -> dict[str, Any]: ...
    def triangles(self, listener: Listener, /) -> dict[str, Any]: ...
    def betweenness(
        self,
        samples: int,
        seed: int,
        sources: NDArray[np.uint32] | None,
        normalized: bool,
        listener: Listener,
        /,
    ) -> dict[str, Any]: ...

def cluster_kept(
    graph: KeptGraph,
    directed: bool,
    job: ClusterJob,
    initial: NDArray[np.uint32] | None,
    listener: Listener,
    /,
) -> list[dict[str, Any]]: ...
def score_kept(
    graph: KeptGraph,
    directed: bool,
    labels: NDArray[np.uint32],
    resolution: float,
    objective: Objective,
    /,
) -> float: ...
def cluster(
    graph: Graph,
    job: ClusterJob,
    initial: NDArray[np.uint32] | None,
    device: str,
    threads: int,
    listener: Listener,
    /,
) -> list[dict[str, Any]]: ...
def cluster_on_cuda(
    offsets: object,
    targets: object,
    values: object,
    labels: object,
    job: ClusterJob,
    removes_self_loops: bool,
    listener: Listener,
    /,
) -> dict[str, Any] | None: ...
def score(
    graph: Graph,
    labels: NDArray[np.uint32],
    resolution: float,
    objective: Objective,
    threads: int,
    /,
) -> float: ...

@final
class GaussianAxis:
    def __init__(
        self,
        axis: int,
        sigma: float,
        order: int,
        border: Border,
        radius: int | None,
        high_sigma: float | None,
        /,
    ) -> None: ...

@final
class FilterOptions:
    def __init__(
        self,
        kind: FilterKind,
        axes: list[GaussianAxis],
        truncate: float,
        cval: float,
        amount: float,
        scale: float,
        least: float | None,
        most: float | None,
        /,
    ) -> None: ...

def blur(
    source: NDArray[Any],
    result: NDArray[Any],
    options: FilterOptions,
    device: str,
    threads: int,
    listener: Listener,
    /,
) -> None: ...

@final
class CudaBlur:
    def __init__(self, device: str, options: FilterOptions, listener: Listener, /) -> None: ...
    def apply(self, source: object, result: object, stream: int, /) -> None: ...

@final
class Event:
    def wait(self) -> None: ...
    def seconds_since(self, earlier: Event, /) -> float: ...

@final
class SharedQueue:
    def device(self) -> str: ...
    def finish(self) -> None: ...
    def record(self) -> Event: ...

class DeviceMemory:
    @overload
    def __init__(self, queue: SharedQueue, nbytes: int, dtype: tuple[int, int], /) -> None: ...
    @overload
    def __init__(self, queue: SharedQueue, capsule: object, /) -> None: ...
    def _queue(self) -> SharedQueue: ...
    def _lenders_type(self) -> list[int]: ...
    def _lenders_shape(self) -> list[int]: ...
    def _lend(self, shape: tuple[int, ...], stream: int, /) -> object: ...
    def _zero(self) -> None: ...
    def _write(self, values: NDArray[np.uint8], /) -> None: ...
    def _read(self, values: NDArray[np.uint8], /) -> None: ...

class LocalMemory:
    def __init__(self, nbytes: int, /) -> None: ...
    @property
    def nbytes(self) -> int: ...

@final
class PackedValue:
    def __init__(self, value: bytes, /) -> None: ...

@final
class Source:
    def __init__(
        self,
        name: str,
        text: str,
        defines: dict[str, str],
        group_size: int,
        include_folders: list[str],
        /,
    ) -> None: ...
    def expanded(self) -> str: ...

@final
class Launcher:
    def try_launch(
        self, work_items: object, group: object, arguments: tuple[Any, ...], /
    ) -> bool: ...

@final
class Program:
    def __init__(
        self, source: Source, precision: Precision, device: str, listener: Listener, /
    ) -> None: ...
    def queue(self) -> SharedQueue: ...
    def group_size(self) -> int: ...
    def launcher(
        self,
        kernel: str,
        parameters: list[tuple[int, tuple[int, int], int, int]],
        lenders: dict[type, Any],
        scalar_type: object,
        listener: Listener,
        /,
    ) -> Launcher: ...

def compare_devices(
    source: Source,
    kernel: str,
    work_items: object,
    group: object,
    arguments: list[tuple[int, NDArray[np.uint8], int]],
    listener: Listener,
    /,
) -> list[tuple[str, str, str, str, list[tuple[int, int, int, int, int, float, float]]]]: ...

@final
class Mapper:
    def __init__(
        self,
        reference: str,
        index: str,
        save_index: bool,
        seed_length: int,
        end_to_end: bool,
        max_places: int,
        min_mapq: int,
        supplementary: bool,
        device: str,
        threads: int,
        listener: Listener,
        /,
    ) -> None: ...
    def contigs(self) -> list[tuple[str, int]]: ...
    def sequence(self, contig: int, start: int, end: int, /) -> str: ...
    def map(
        self, reads: list[str], mates: list[str], listener: Listener, /
    ) -> list[list[tuple[int, int, int, int, bool, int, int, int, str, int, int]]]: ...
    def map_files(
        self,
        reads: str,
        mates: str,
        output: str,
        interleaved: bool,
        sort: bool,
        mark_duplicates: bool,
        sort_memory: int,
        temp_dir: str,
        read_group: str,
        sample: str,
        listener: Listener,
        /,
    ) -> tuple[int, int, int, int, str]: ...

@final
class Scene:
    def __init__(
        self,
        path: str,
        assets: list[str],
        up: int | None,
        variant: str,
        at: float | None,
        animation: str,
        threads: int,
        listener: Listener,
    ) -> None: ...
    def triangles(self) -> int: ...
    def objects(self) -> list[str]: ...
    def render(
        self,
        counts: list[int],
        seconds: float,
        bounces: int | None,
        camera: str | list[float],
        environment: str | list[float],
        turn: float | None,
        clamp: float,
        switches: list[bool],
        exposure: float,
        device: str,
        threads: int,
        listener: Listener,
    ) -> dict[str, Any]: ...
