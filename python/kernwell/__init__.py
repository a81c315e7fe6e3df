"""Community detection, a Gaussian blur and kernels of your own, on CUDA, OpenCL or the CPU."""

from kernwell import _core, _nvrtc
from kernwell._arguments import LocalMemory
from kernwell._blur import gaussian_filter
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
from kernwell._kernels import Event, Program
from kernwell._machine import Device, Finding, devices, doctor
from kernwell._results import Communities

__all__ = [
    "Communities",
    "CompileError",
    "Device",
    "DeviceArray",
    "DeviceComparison",
    "DeviceError",
    "Difference",
    "Error",
    "Event",
    "FileError",
    "Finding",
    "KernwellWarning",
    "LocalMemory",
    "OutOfMemoryError",
    "Program",
    "Run",
    "UsageError",
    "compare_devices",
    "devices",
    "doctor",
    "gaussian_filter",
    "leiden",
    "louvain",
    "modularity",
]
__version__: str = _core.version

_nvrtc.announce_wheels()
