"""Graph analysis, Gaussian filters, read mapping and your own kernels, on CUDA, OpenCL or CPUs."""

from kernwell import _core, _nvrtc
from kernwell._algorithms import (
    betweenness,
    bfs,
    components,
    hits,
    kcore,
    pagerank,
    sssp,
    triangles,
)
from kernwell._arguments import LocalMemory
from kernwell._blur import (
    difference_of_gaussians,
    gaussian_filter,
    gaussian_filter1d,
    gaussian_gradient_magnitude,
    gaussian_laplace,
    unsharp_mask,
)
from kernwell._communities import leiden, louvain, modularity
from kernwell._comparison import DeviceComparison, Difference, Run, compare_devices
from kernwell._device_arrays import DeviceArray
from kernwell._errors import (
    CompileError,
    DeviceError,
    Error,
    FileError,
    KernwellWarning,
    OutOfMemoryError,
    UsageError,
)
from kernwell._findings import Betweenness, Components, Cores, Hits, PageRank, Paths, Triangles
from kernwell._graph import Graph
from kernwell._kernels import Event, Program
from kernwell._machine import Device, Finding, devices, doctor
from kernwell._mapper import Hit, Mapper, MapReport
from kernwell._results import Communities
from kernwell._scene import LookAt, Picture, Scene

__all__ = [
    "Betweenness",
    "Communities",
    "CompileError",
    "Components",
    "Cores",
    "Device",
    "DeviceArray",
    "DeviceComparison",
    "DeviceError",
    "Difference",
    "Error",
    "Event",
    "FileError",
    "Finding",
    "Graph",
    "Hit",
    "Hits",
    "KernwellWarning",
    "LocalMemory",
    "LookAt",
    "MapReport",
    "Mapper",
    "OutOfMemoryError",
    "PageRank",
    "Paths",
    "Picture",
    "Program",
    "Run",
    "Scene",
    "Triangles",
    "UsageError",
    "betweenness",
    "bfs",
    "compare_devices",
    "components",
    "devices",
    "difference_of_gaussians",
    "doctor",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "hits",
    "kcore",
    "leiden",
    "louvain",
    "modularity",
    "pagerank",
    "sssp",
    "triangles",
    "unsharp_mask",
]
__version__: str = _core.version

_nvrtc.announce_wheels()
