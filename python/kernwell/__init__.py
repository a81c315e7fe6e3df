"""Community detection, a Gaussian blur and kernels of your own, on CUDA, OpenCL or the CPU."""

from kernwell import _core, _nvrtc
from kernwell._blur import gaussian_filter
from kernwell._communities import Communities, leiden, louvain
from kernwell._errors import (
    CompileError,
    DeviceError,
    Error,
    FileError,
    KernwellWarning,
    OutOfMemoryError,
    UsageError,
)
from kernwell._kernels import Program
from kernwell._machine import Device, Finding, devices, doctor

__all__ = [
    "Communities",
    "CompileError",
    "Device",
    "DeviceError",
    "Error",
    "FileError",
    "Finding",
    "KernwellWarning",
    "OutOfMemoryError",
    "Program",
    "UsageError",
    "devices",
    "doctor",
    "gaussian_filter",
    "leiden",
    "louvain",
]
__version__: str = _core.version

_nvrtc.announce_wheels()
