"""Checks a launch's arguments against its kernel, and says what is wrong with them."""

import numbers
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kernwell import _core, _options
from kernwell._device_arrays import DeviceArray, element_of, is_on_gpu, is_plain
from kernwell._errors import UsageError
from kernwell._signatures import Kind, Parameter

Sizes = int | Sequence[int]

WANTED = {
    Kind.VALUE: "a number",
    Kind.POINTER: "a NumPy array, or one on the device",
    Kind.LOCAL: "kernwell.LocalMemory",
}


class LocalMemory(_core.LocalMemory):
    """The argument for a `__local` pointer: `count` elements of `dtype` for each group."""

    def __init__(self, count: int, dtype: DTypeLike = np.uint8) -> None:
        super().__init__(_options.count("count", count) * np.dtype(dtype).itemsize)


def sizes(name: str, given: Sizes | None) -> int | tuple[int, ...] | None:
    """As the compiled part takes work-items and groups."""
    if given is None and name == "group":
        return None
    if not isinstance(given, Sequence):
        return _options.count(name, given, bits=64)
    if not 1 <= len(given) <= 3:
        raise UsageError(f"{name} has one, two or three dimensions, not {len(given)}")
    return tuple(_options.count(name, size, bits=64) for size in given)


def paired(
    kernel: str, arguments: Sequence[Any], parameters: list[Parameter] | None
) -> Iterator[tuple[Any, Parameter, str]]:
    """Each argument with its parameter, and its name for messages. An argument that is no array or
    local memory comes as a value of the parameter's type, in an array of no dimensions."""
    if parameters is None:
        parameters = [Parameter()] * len(arguments)
    if len(parameters) != len(arguments):
        raise UsageError(
            f"kernel '{kernel}' takes {len(parameters)} arguments, not {len(arguments)}"
        )
    for number, (argument, parameter) in enumerate(zip(arguments, parameters, strict=True), 1):
        what = f"argument {number} of kernel '{kernel}'"
        if parameter.kind is Kind.VALUE and parameter.vector:
            yield _vector(argument, *parameter.vector, what), parameter, what
            continue
        kind = kind_of(argument)
        if parameter.kind not in (kind, Kind.UNKNOWN):
            raise UsageError(f"{what} takes {WANTED[parameter.kind]}")
        yield (
            (_value(argument, parameter, what) if kind is Kind.VALUE else argument),
            parameter,
            what,
        )


def kind_of(argument: Any) -> Kind:
    if isinstance(argument, LocalMemory):
        return Kind.LOCAL
    is_numpys = isinstance(argument, np.ndarray) and argument.ndim > 0
    return (
        Kind.POINTER
        if is_numpys or isinstance(argument, DeviceArray) or is_on_gpu(argument)
        else Kind.VALUE
    )


def check_elements(array: NDArray[Any] | DeviceArray, parameter: Parameter, what: str) -> None:
    dtype = array.dtype
    if parameter.vector and parameter.vector[1] == 3 and array.shape[-1:] == (3,):
        raise UsageError(
            f"{what} takes vectors of three, which are stored as four; pad the last axis"
        )
    given = element_of(dtype) if parameter.vector else dtype
    if not is_plain(dtype) or (parameter.dtype is not None and given != parameter.dtype):
        wanted = "plain data" if parameter.dtype is None else parameter.dtype
        raise UsageError(f"{what} takes an array of {wanted}, not of {dtype}")


def _vector(argument: Any, element: np.dtype[Any], width: int, what: str) -> NDArray[Any]:
    """From a sequence of numbers, or a record or complex number of the vector's size."""
    packed = np.zeros(4 if width == 3 else width, element)
    given = np.asarray(argument)
    if given.shape == (width,):
        packed[:width] = [_value(each, Parameter(dtype=element), what) for each in given.tolist()]
    elif given.nbytes == packed.nbytes and element_of(given.dtype) == element:
        packed = np.frombuffer(given.tobytes(), element)
    else:
        raise UsageError(f"{what} takes {width} numbers of {element}")
    return packed.view(f"V{packed.nbytes}").reshape(())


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
