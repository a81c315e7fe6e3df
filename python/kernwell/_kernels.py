"""Kernels of one's own, on NumPy's arrays."""

import itertools
import numbers
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kernwell import _core, _options
from kernwell._errors import UsageError
from kernwell._listener import Listener
from kernwell._signatures import Parameter, parameters_of


class Program:
    """Source in Kernwell's dialect of OpenCL C, compiled for CUDA or OpenCL.

    Args:
        source: One or more kernels. A CompileError cites its lines under `name`.
        defines: Preprocessor definitions.
        precision: "strict" rounds as IEEE says, and contracts nothing.
        group_size: Work-items in a group, a power of two; by default up to 256.
        device: As for `louvain`, but "cpu" means a CPU under OpenCL.
    """

    def __init__(
        self,
        source: str,
        *,
        name: str = "source",
        defines: Mapping[str, str | int | float] | None = None,
        precision: Literal["strict", "fast", "driver"] = "strict",
        group_size: int = 0,
        device: str | int | None = None,
    ) -> None:
        self._source = source
        self._native = _core.Program(
            name,
            source,
            {
                key: str(int(value) if isinstance(value, bool) else value)
                for key, value in (defines or {}).items()
            },
            _options.choice("precision", precision, _core.Precision),
            _options.count("group_size", group_size),
            _options.selector(device),
            Listener(),
        )

    @property
    def device(self) -> str:
        """Where the kernels run, as in "cuda:0"."""
        return self._native.device()

    @property
    def group_size(self) -> int:
        """Work-items in a group."""
        return self._native.group_size()

    def launch(self, kernel: str, work_items: int, *arguments: Any) -> None:
        """Runs a kernel on `work_items`, rounded up to whole groups, and waits for it.

        Arrays go to the device in C order, and come back unless their parameter is const or they
        are read-only. Their dtypes must be those of the parameters. Python's numbers are converted;
        where a typedef or macro hides a parameter's type, give one of NumPy's, as np.float32(2).
        """
        self._native.require_kernel(kernel)
        parameters = parameters_of(self._source, kernel)
        if parameters is None:
            parameters = [Parameter()] * len(arguments)
        if len(parameters) != len(arguments):
            raise UsageError(
                f"kernel '{kernel}' takes {len(parameters)} arguments, not {len(arguments)}"
            )
        arrays = _Arrays()
        passed: list[int | NDArray[np.uint8]] = []
        for number, (argument, parameter) in enumerate(zip(arguments, parameters, strict=True), 1):
            what = f"argument {number} of kernel '{kernel}'"
            is_array = isinstance(argument, np.ndarray) and argument.ndim > 0
            if parameter.is_pointer == (not is_array):
                raise UsageError(
                    f"{what} takes {'a NumPy array' if parameter.is_pointer else 'a number'}"
                )
            passed.append(
                arrays.add(argument, parameter, what)
                if is_array
                else _bytes(_value(argument, parameter, what))
            )
        arrays.refuse_overlaps()

        packed = [np.ascontiguousarray(array) for array in arrays.distinct]
        self._native.launch(
            kernel,
            _options.count("work_items", work_items, bits=64),
            passed,
            [_bytes(array) for array in packed],
            [(index, _bytes(packed[index])) for index in arrays.written],
            Listener(),
        )
        for index in arrays.written:
            if not arrays.distinct[index].flags.c_contiguous:
                arrays.distinct[index][...] = packed[index]


class _Arrays:
    """An array that is passed twice is one buffer."""

    def __init__(self) -> None:
        self.distinct: list[NDArray[Any]] = []
        self.written: set[int] = set()

    def add(self, array: NDArray[Any], parameter: Parameter, what: str) -> int:
        is_plain = array.dtype.isnative and not array.dtype.hasobject
        if not is_plain or (parameter.dtype is not None and array.dtype != parameter.dtype):
            wanted = "plain data" if parameter.dtype is None else parameter.dtype
            raise UsageError(f"{what} takes an array of {wanted}, not of {array.dtype}")
        index = next(
            (i for i, known in enumerate(self.distinct) if known is array), len(self.distinct)
        )
        self.distinct[index : index + 1] = [array]
        if array.flags.writeable and not parameter.is_const:
            self.written.add(index)
        return index

    def refuse_overlaps(self) -> None:
        for (i, first), (j, second) in itertools.combinations(enumerate(self.distinct), 2):
            if {i, j} & self.written and np.shares_memory(first, second):
                raise UsageError("two arrays overlap, and the kernel may write one; pass a copy")


def _value(argument: Any, parameter: Parameter, what: str) -> NDArray[Any]:
    dtype = parameter.dtype
    if dtype is None:
        if not isinstance(argument, np.generic | np.ndarray) or argument.dtype.hasobject:
            raise UsageError(f"{what} needs a value of its exact type, such as np.float32(2)")
        return np.array(argument)
    if dtype.kind == "f" and isinstance(argument, numbers.Real):
        return np.array(argument, dtype)
    if (
        isinstance(argument, numbers.Integral)
        and np.iinfo(dtype).min <= int(argument) <= np.iinfo(dtype).max
    ):
        return np.array(argument, dtype)
    raise UsageError(f"{what} takes a {dtype}, which {argument!r} is not")


def _bytes(packed: NDArray[Any]) -> NDArray[np.uint8]:
    return packed.reshape(-1).view(np.uint8)
