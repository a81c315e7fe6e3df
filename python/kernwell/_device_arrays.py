"""Arrays that stay on a device between launches."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kernwell import _core, _options
from kernwell._arrays import DLPACK_CUDA, DLPACK_HOST, DLPACK_NO_SYNCHRONISATION
from kernwell._errors import UsageError

DLPACK_OPENCL = 4
DLPACK_DEFAULT_STREAM = 1
DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}

Shape = int | tuple[int, ...]
Lender = tuple[Callable[[Any], object], Callable[[Any], int]]

# For each type of another library's arrays that was met; see Launcher in kernel_launch.hpp.
LENDERS: dict[type, Lender] = {}


class DeviceArray(_core.DeviceMemory):
    """An array on a device, in C order. It comes from a Program's `array`, `zeros` or `empty`, and
    serves every Program of that device. On CUDA, `from_dlpack` of CuPy or PyTorch shares it."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def device(self) -> str:
        """Where it is, as in "cuda:0"."""
        return self._queue().device()

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    def numpy(self) -> NDArray[Any]:
        """Waits for the device's work, and returns a copy."""
        values = np.empty(self.shape, self.dtype)
        self._read(bytes_of(values))
        return values

    def set(self, values: ArrayLike) -> None:
        """Replaces the elements by `values`, which are broadcast, and cast within their kind."""
        packed = np.empty(self.shape, self.dtype)
        try:
            np.copyto(packed, values)
        except (TypeError, ValueError, OverflowError) as error:
            raise UsageError(f"cannot set {self!r}: {error}") from None
        self._write(bytes_of(packed))

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a device cannot become NumPy's without a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        backend, number = self.device.split(":")
        return (DLPACK_CUDA if backend == "cuda" else DLPACK_OPENCL, int(number))

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        own = self.__dlpack_device__()
        if own[0] != DLPACK_CUDA or self.dtype.kind not in DLPACK_CODES:
            raise BufferError("only arrays of numbers on CUDA can be shared; use numpy()")
        if copy or dl_device not in (None, own):
            raise BufferError("a DeviceArray is shared where it is, and not copied; use numpy()")
        return self._lend(self.shape, max(stream or 0, 0))


def allocate(queue: _core.SharedQueue, shape: Shape, dtype: DTypeLike) -> DeviceArray:
    sizes = tuple(
        _options.count("a size in shape", size, bits=63)
        for size in (shape if isinstance(shape, tuple | list) else (shape,))
    )
    element = np.dtype(dtype)
    if not is_plain(element):
        raise UsageError(f"an array on a device holds plain data, not {element}")
    nbytes = _options.count(
        "an array's size in bytes", math.prod(sizes) * element.itemsize, bits=63
    )
    array = DeviceArray(
        queue, nbytes, dlpack_type(element if element.kind == "c" else element_of(element))
    )
    array.shape, array.dtype = sizes, element
    return array


def upload(queue: _core.SharedQueue, values: NDArray[Any]) -> DeviceArray:
    array = allocate(queue, values.shape, values.dtype)
    array._write(bytes_of(np.require(values, requirements="C")))
    return array


def share(queue: _core.SharedQueue, other: Any) -> DeviceArray:
    """Another library's array on a GPU. The queue waits for that library's work so far."""
    array = DeviceArray(queue, _without_gradient(other).__dlpack__(stream=DLPACK_DEFAULT_STREAM))
    code, bits = array._lenders_type()
    kinds = [kind for kind, known in DLPACK_CODES.items() if known == code]
    array.shape = tuple(array._lenders_shape())
    array.dtype = np.dtype(f"{kinds[0] if kinds else 'V'}{bits // 8}")
    return array


def is_on_gpu(candidate: Any) -> bool:
    return (
        hasattr(candidate, "__dlpack_device__")
        and candidate.__dlpack_device__()[0] not in DLPACK_HOST
    )


def learn_to_borrow(array: Any) -> None:
    """Lets launches take CuPy's and PyTorch's arrays directly, in the order of their streams."""
    cupy: Any = sys.modules.get("cupy")
    torch: Any = sys.modules.get("torch")
    if cupy and isinstance(array, cupy.ndarray):
        LENDERS[type(array)] = (
            functools.partial(cupy.ndarray.__dlpack__, stream=DLPACK_NO_SYNCHRONISATION),
            lambda given: cupy.cuda.get_current_stream(given.data.device_id).ptr,
        )
    elif torch and isinstance(array, torch.Tensor):
        to_dlpack = torch.utils.dlpack.to_dlpack
        LENDERS[type(array)] = (
            lambda given: to_dlpack(given) if given.is_cuda else None,
            lambda given: torch.cuda.current_stream(given.get_device()).cuda_stream,
        )


def is_plain(dtype: np.dtype[Any]) -> bool:
    return dtype.isnative and not dtype.hasobject


def element_of(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type of the parts of a complex number, or of a record whose fields all have one."""
    if dtype.kind == "c":
        return np.dtype(f"f{dtype.itemsize // 2}")
    parts = {field[0].base for field in (dtype.fields or {}).values()}
    return parts.pop() if len(parts) == 1 else dtype


def dlpack_type(dtype: np.dtype[Any] | None) -> tuple[int, int]:
    """With 0 bits for what DLPack has no name for."""
    if dtype is None or dtype.kind not in DLPACK_CODES or dtype.itemsize > 16:
        return (0, 0)
    return (DLPACK_CODES[dtype.kind], 8 * dtype.itemsize)


def bytes_of(packed: NDArray[Any]) -> NDArray[np.uint8]:
    return packed.reshape(-1).view(np.uint8)


def _without_gradient(array: Any) -> Any:
    """PyTorch shares no tensor that it differentiates."""
    return array.detach() if hasattr(array, "detach") else array
