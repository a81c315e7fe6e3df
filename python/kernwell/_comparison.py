"""One launch on every device and in every precision."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernwell import _arguments, _core
from kernwell._arguments import Sizes
from kernwell._device_arrays import DeviceArray, bytes_of
from kernwell._errors import UsageError
from kernwell._kernels import Defines, Folders, prepare_source
from kernwell._listener import Listener, Progress
from kernwell._signatures import Kind, parameters_of

# As HostArgument::Kind in compare_devices.hpp.
VALUE, LOCAL_MEMORY, FLOATS, SIGNED, UNSIGNED = range(5)
ONE_IS_NAN = 2**64 - 1


@dataclass(frozen=True)
class Difference:
    """How one array differs from the reference run's."""

    argument: str
    """The parameter's name, or else its number from 1."""
    differing: int
    size: int
    first: tuple[int, ...]
    """The index of the first element that differs."""
    worst: tuple[int, ...]
    worst_ulp: float
    """For integers, the plain difference. Infinite if only one of the two is a NaN."""
    value: float
    """At `worst`, as is `expected`."""
    expected: float

    def __str__(self) -> str:
        return (
            f"{self.argument}: {self.differing} of {self.size} differ, first at "
            f"{list(self.first)}; the worst is {self.worst_ulp:.0f} ULP off at {list(self.worst)}: "
            f"{self.value:.9g} instead of {self.expected:.9g}"
        )


@dataclass(frozen=True)
class Run:
    """One device in one precision."""

    device: str
    device_name: str
    precision: str
    error: str
    """Why it did not build or run; empty if it did."""
    differences: list[Difference]


@dataclass(frozen=True)
class DeviceComparison:
    """What `compare_devices` has found. Print it for a report."""

    runs: list[Run]
    """The first is the reference: a strict run on a CPU, or the nearest to that which worked."""

    @property
    def agrees(self) -> bool:
        """Whether every run that worked gave the same."""
        return not any(run.differences for run in self.runs)

    def __str__(self) -> str:
        lines: list[str] = []
        for run in self.runs:
            outcome = "".join(f"\n  {difference}" for difference in run.differences)
            if run.error or not outcome:
                outcome = (
                    f" failed: {run.error}"
                    if run.error
                    else " the same"
                    if lines
                    else " the reference"
                )
            lines.append(f"{run.device} ({run.device_name}), {run.precision}:{outcome}")
        return "\n".join(lines)


def compare_devices(
    source: str,
    kernel: str,
    work_items: Sizes,
    *arguments: Any,
    group: Sizes | None = None,
    name: str = "source",
    defines: Defines | None = None,
    include_folders: Folders = (),
    group_size: int = 0,
    progress: Progress | None = None,
) -> DeviceComparison:
    """Runs a kernel on every usable device, in strict, driver and fast precision, and tells which
    of its arrays differ afterwards, where, and by how many units in the last place (ULP).

    The arguments are as for `Program` and its `launch`. The arrays are not changed. If no run
    works, the first one's error is raised.
    """
    prepared = prepare_source(source, name, defines, include_folders, group_size)
    given = [each.numpy() if isinstance(each, DeviceArray) else each for each in arguments]
    described, names, shapes = [], [], []
    pairs = _arguments.paired(kernel, given, parameters_of(prepared.expanded(), kernel))
    for number, (argument, parameter, what) in enumerate(pairs, 1):
        kind = _arguments.kind_of(argument)
        if kind is Kind.POINTER:
            if not isinstance(argument, np.ndarray):
                raise UsageError(f"{what} is on a GPU; copy it to the host first")
            if sum(each is argument for each in given) > 1:
                raise UsageError(f"{what} is passed twice, and each would get its own copy here")
            _arguments.check_elements(argument, parameter, what)
        described.append(_described(argument, kind))
        names.append(parameter.name or str(number))
        shapes.append(np.shape(argument))
    runs = _core.compare_devices(
        prepared,
        kernel,
        _arguments.sizes("work_items", work_items),
        _arguments.sizes("group", group),
        described,
        Listener(progress),
    )
    return DeviceComparison(
        [
            Run(
                device,
                device_name,
                precision,
                error,
                [
                    _difference(names[i], shapes[i], *each)
                    for i, each in enumerate(found)
                    if each[1]
                ],
            )
            for device, device_name, precision, error, found in runs
        ]
    )


def _described(argument: Any, kind: Kind) -> tuple[int, NDArray[np.uint8], int]:
    if kind is Kind.LOCAL:
        return (LOCAL_MEMORY, np.empty(0, np.uint8), argument.nbytes)
    packed = bytes_of(np.require(argument, requirements="C"))
    dtype = argument.real.dtype
    if kind is Kind.VALUE:
        return (VALUE, packed, packed.size)
    if dtype.kind == "f" and dtype.itemsize in (4, 8):
        return (FLOATS, packed, dtype.itemsize)
    # Records are compared byte by byte.
    return (
        SIGNED if dtype.kind == "i" else UNSIGNED,
        packed,
        dtype.itemsize if dtype.kind in "iuf" else 1,
    )


def _difference(
    name: str,
    shape: tuple[int, ...],
    compared: int,
    differing: int,
    first: int,
    worst: int,
    ulp: int,
    value: float,
    expected: float,
) -> Difference:
    def index(part: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(part * math.prod(shape) // compared, shape)))

    return Difference(
        name,
        differing,
        compared,
        index(first),
        index(worst),
        math.inf if ulp == ONE_IS_NAN else ulp,
        value,
        expected,
    )
