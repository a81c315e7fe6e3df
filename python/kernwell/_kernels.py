"""Kernels of one's own."""

import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kernwell import _arguments, _core, _device_arrays, _options
from kernwell._arguments import Sizes
from kernwell._device_arrays import LENDERS, DeviceArray, Shape
from kernwell._errors import UsageError
from kernwell._listener import Listener, Progress
from kernwell._signatures import Kind, Parameter, parameters_of

Defines = Mapping[str, str | int | float]
Folders = Sequence[str | os.PathLike[str]]


class Event:
    """A point in a device's work, from `Program.record`."""

    def __init__(self, native: _core.Event) -> None:
        self._native = native

    def wait(self) -> None:
        """Returns once the work before this point is done."""
        self._native.wait()

    def seconds_since(self, earlier: "Event") -> float:
        """The device's own time from `earlier` to this point. Waits for both."""
        return self._native.seconds_since(earlier._native)


class Program:
    """Source in OpenCL C, or in Kernwell's dialect of it, compiled for CUDA or OpenCL.

    Args:
        source: One or more kernels. A CompileError cites its lines under `name`.
        defines: Preprocessor definitions.
        include_folders: Searched for headers, after the folder in `name`.
        precision: "strict" rounds as IEEE says, and contracts nothing. "automatic" is the same,
            but lets plain OpenCL C divide floats on a driver that cannot round that correctly.
        group_size: Work-items in a group, unless a launch has its own `group`. A power of two; by
            default up to 256.
        device: As for `louvain`, but "cpu" means a CPU under OpenCL. For plain OpenCL C, "auto"
            takes an OpenCL device.
        progress: As for `louvain`; it is called during a long compilation.
    """

    def __init__(
        self,
        source: str,
        *,
        name: str = "source",
        defines: Defines | None = None,
        include_folders: Folders = (),
        precision: Literal["automatic", "strict", "fast", "driver"] = "automatic",
        group_size: int = 0,
        device: str | int | None = None,
        progress: Progress | None = None,
    ) -> None:
        prepared = prepare_source(source, name, defines, include_folders, group_size)
        self._listener = Listener(progress)
        self._native = _core.Program(
            prepared,
            _options.choice("precision", precision, _core.Precision),
            _options.selector(device),
            self._listener,
        )
        self._source = prepared.expanded()
        self._queue = self._native.queue()
        self._launchers: dict[str, _core.Launcher] = {}
        self._parameters: dict[str, list[Parameter] | None] = {}

    @property
    def device(self) -> str:
        """Where the kernels run, as in "cuda:0"."""
        return self._queue.device()

    @property
    def group_size(self) -> int:
        """Work-items in a group."""
        return self._native.group_size()

    def array(self, values: Any, dtype: DTypeLike | None = None) -> DeviceArray:
        """Copies `values` to the device. Another library's array on the same GPU is shared."""
        is_own = isinstance(values, DeviceArray)
        if is_own or not _device_arrays.is_on_gpu(values):
            return _device_arrays.upload(self._queue, np.asarray(values, dtype))
        shared = _device_arrays.share(self._queue, values)
        if dtype is not None and np.dtype(dtype) != shared.dtype:
            raise UsageError(f"an array on a GPU is shared as it is; convert it to {dtype} first")
        return shared

    def empty(self, shape: Shape, dtype: DTypeLike) -> DeviceArray:
        """An array on the device, whose elements are not set."""
        return _device_arrays.allocate(self._queue, shape, dtype)

    def zeros(self, shape: Shape, dtype: DTypeLike) -> DeviceArray:
        """An array of zeros on the device."""
        array = self.empty(shape, dtype)
        array._zero()
        return array

    def launch(
        self, kernel: str, work_items: Sizes, *arguments: Any, group: Sizes | None = None
    ) -> None:
        """Runs a kernel.

        A tuple of up to three sizes, dimension 0 first, gives exactly those work-items, and `group`
        must divide them. A number alone is rounded up to whole groups, except for plain OpenCL C
        that uses no groups or local memory.

        Arrays on the device (a DeviceArray, or CuPy's or PyTorch's) are used in place, and the call
        does not wait. NumPy's are copied there in C order, and back unless their parameter is const
        or they are read-only; the call then waits. Dtypes must be those of the parameters. Python's
        numbers are converted; where a parameter's type is hidden, give one of NumPy's, as
        np.float32(2). A `__local` pointer takes a LocalMemory.
        """
        launcher = self._launchers.get(kernel) or self._add_launcher(kernel)
        if not launcher.try_launch(work_items, group, arguments):
            self._convert_and_launch(kernel, work_items, group, arguments)

    def record(self) -> Event:
        """Marks the end of the device's work so far."""
        return Event(self._queue.record())

    def finish(self) -> None:
        """Waits for all of the device's work, and raises DeviceError if a kernel has failed."""
        self._queue.finish()

    def _add_launcher(self, kernel: str) -> _core.Launcher:
        parameters = self._parameters[kernel] = parameters_of(self._source, kernel)
        described = [
            (
                int(each.kind),
                _device_arrays.dlpack_type(each.dtype),
                each.alignment,
                each.vector[1] if each.vector else 1,
            )
            for each in parameters or ()
        ]
        launcher = self._launchers[kernel] = self._native.launcher(
            kernel, described, LENDERS, (np.integer, np.floating), self._listener
        )
        return launcher

    def _convert_and_launch(
        self, kernel: str, work_items: Sizes, group: Sizes | None, arguments: tuple[Any, ...]
    ) -> None:
        copies = _HostCopies(self._queue)
        ready: list[Any] = []
        for argument, parameter, what in _arguments.paired(
            kernel, arguments, self._parameters[kernel]
        ):
            kind = _arguments.kind_of(argument)
            if kind is Kind.VALUE:
                ready.append(_core.PackedValue(argument.tobytes()))
            elif isinstance(argument, np.ndarray):
                ready.append(copies.add(argument, parameter, what))
            else:
                ready.append(
                    argument if kind is Kind.LOCAL else self._resident(argument, parameter, what)
                )
        copies.refuse_overlaps()
        shapes = _arguments.sizes("work_items", work_items), _arguments.sizes("group", group)
        if not self._launchers[kernel].try_launch(*shapes, tuple(ready)):
            raise UsageError(f"kernel '{kernel}' cannot take these arguments")
        # That is NumPy's arrays, and those of libraries whose streams cannot be made to wait.
        has_foreign = any(
            isinstance(own, DeviceArray) and own is not given
            for own, given in zip(ready, arguments, strict=True)
        )
        if has_foreign:
            self.finish()
        copies.copy_back()

    def _resident(self, array: Any, parameter: Parameter, what: str) -> Any:
        own = array if isinstance(array, DeviceArray) else _device_arrays.share(self._queue, array)
        if own._queue() is not self._queue:
            cause = f"is on {own.device}, and the program on {self.device}"
            if own.device == self.device:
                cause = "was made before a fault of the device"
            raise UsageError(f"{what} {cause}; copy it with the program's array()")
        _arguments.check_elements(own, parameter, what)
        _device_arrays.learn_to_borrow(array)
        return array if type(array) in LENDERS else own


class _HostCopies:
    """NumPy's arrays on the device for one launch. An array that is passed twice is one buffer."""

    def __init__(self, queue: _core.SharedQueue) -> None:
        self.queue = queue
        self.pairs: dict[int, tuple[NDArray[Any], DeviceArray]] = {}
        self.written: set[int] = set()

    def add(self, array: NDArray[Any], parameter: Parameter, what: str) -> DeviceArray:
        _arguments.check_elements(array, parameter, what)
        if id(array) not in self.pairs:
            self.pairs[id(array)] = (array, _device_arrays.upload(self.queue, array))
        if array.flags.writeable and not parameter.is_const:
            self.written.add(id(array))
        return self.pairs[id(array)][1]

    def refuse_overlaps(self) -> None:
        for (first, _), (second, _) in itertools.combinations(self.pairs.values(), 2):
            if {id(first), id(second)} & self.written and np.shares_memory(first, second):
                raise UsageError("two arrays overlap, and the kernel may write one; pass a copy")

    def copy_back(self) -> None:
        for array, copy in map(self.pairs.__getitem__, self.written):
            if array.flags.c_contiguous:
                copy._read(_device_arrays.bytes_of(array))
            else:
                array[...] = copy.numpy()


def prepare_source(
    source: str, name: str, defines: Defines | None, include_folders: Folders, group_size: int
) -> _core.Source:
    if isinstance(include_folders, str | os.PathLike):
        include_folders = [include_folders]
    return _core.Source(
        os.fspath(name),
        source,
        {
            key: str(int(value) if isinstance(value, bool) else value)
            for key, value in (defines or {}).items()
        },
        _options.count("group_size", group_size),
        [os.fspath(folder) for folder in include_folders],
    )
