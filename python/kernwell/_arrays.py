"""The few operations that Kernwell needs of NumPy's, CuPy's and PyTorch's arrays."""

import contextlib
import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kernwell import _core, _options
from kernwell._errors import UsageError
from kernwell._filter_arguments import Filter
from kernwell._listener import Listener

DLPACK_HOST = (1, 3)  # Plain and pinned.
DLPACK_CUDA = 2
DLPACK_NO_SYNCHRONISATION = -1


def packed(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """As the compiled part needs it; a copy only if it is not so already."""
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])


class HostArrays:
    def __init__(self, device: str | int | None, threads: int, listener: Listener) -> None:
        self.device = _options.selector(device)
        self.threads = _options.count("threads", threads)
        self.listener = listener

    def scope(self) -> Any:
        return contextlib.nullcontext()

    def adopt(self, array: Any) -> Any:
        return np.asarray(array)

    def is_array(self, candidate: object) -> bool:
        return isinstance(candidate, np.ndarray)

    def dtype(self, dtype: Any) -> np.dtype[Any]:
        known: np.dtype[Any] = np.dtype(dtype)
        return known.newbyteorder("=")

    def packed(self, array: Any, dtype: np.dtype[Any]) -> Any:
        return packed(array, dtype)

    def empty_like(self, array: Any, dtype: np.dtype[Any]) -> Any:
        return np.empty_like(array, dtype, order="C")

    def can_fill(self, target: Any, source: Any) -> bool:
        """Whether a filter of the packed `source` can write straight into it."""
        return bool(target.flags.carray and target.dtype.isnative)

    def blur(self, source: Any, result: Any, filter: Filter) -> None:
        _core.blur(source, result, filter.options(), self.device, self.threads, self.listener)


class CudaArrays(HostArrays):
    """Works where the array is, in the order of its library's current stream."""

    def __init__(
        self, library: Any, ordinal: int, device: str | int | None, listener: Listener
    ) -> None:
        super().__init__(f"cuda:{ordinal}", 0, listener)
        if _options.selector(device).lower() not in (
            "",
            "auto",
            "gpu",
            "cuda",
            str(ordinal),
            self.device,
        ):
            raise UsageError(
                f"the array is on {self.device}; copy it to the host to use {device!r}"
            )
        self.library = library
        self.ordinal = ordinal

    def stream(self) -> int:
        raise NotImplementedError

    def synchronise(self) -> None:
        """Waits for the work on that stream."""
        raise NotImplementedError

    def arange(self, count: int) -> Any:
        return self.library.arange(count)

    def from_host(self, array: NDArray[Any]) -> Any:
        return self.library.asarray(array)

    def adopt(self, array: Any) -> Any:
        return array

    def empty_like(self, array: Any, dtype: np.dtype[Any]) -> Any:
        return self.library.empty_like(array, dtype, order="C")

    def can_fill(self, target: Any, source: Any) -> bool:
        return False  # PyTorch, for one, must see every write, or its gradients go wrong.

    def blur(self, source: Any, result: Any, filter: Filter) -> None:
        # The extension synchronises the streams before and after; DLPack would do so only before.
        capsules = [
            array.__dlpack__(stream=DLPACK_NO_SYNCHRONISATION) for array in (source, result)
        ]
        blur = _cuda_blur(self.device, filter, tuple(source.shape), source.dtype, result.dtype)
        blur.apply(capsules[0], capsules[1], self.stream())


class CupyArrays(CudaArrays):
    def scope(self) -> Any:
        return self.library.cuda.Device(self.ordinal)

    def stream(self) -> int:
        return int(self.library.cuda.get_current_stream().ptr)

    def synchronise(self) -> None:
        self.library.cuda.get_current_stream().synchronize()

    def is_array(self, candidate: object) -> bool:
        return isinstance(candidate, self.library.ndarray)

    def can_fill(self, target: Any, source: Any) -> bool:
        is_here = target.__dlpack_device__() == (DLPACK_CUDA, self.ordinal)
        is_apart = abs(target.data.ptr - source.data.ptr) >= (
            source.nbytes if source.data.ptr < target.data.ptr else target.nbytes
        )
        return bool(is_here and is_apart and target.flags.c_contiguous)

    def packed(self, array: Any, dtype: np.dtype[Any]) -> Any:
        return self.library.asarray(array, dtype, order="C")


class TorchArrays(CudaArrays):
    def scope(self) -> Any:
        return self.library.cuda.device(self.ordinal)

    def stream(self) -> int:
        return int(self.library.cuda.current_stream().cuda_stream)

    def synchronise(self) -> None:
        self.library.cuda.current_stream().synchronize()

    def arange(self, count: int) -> Any:
        return self.library.arange(count, device=self.device)

    def from_host(self, array: NDArray[Any]) -> Any:
        return self.library.as_tensor(array, device=self.device)

    def is_array(self, candidate: object) -> bool:
        return isinstance(candidate, self.library.Tensor)

    def dtype(self, dtype: Any) -> np.dtype[Any]:
        is_own = isinstance(dtype, self.library.dtype)
        return super().dtype(str(dtype).removeprefix("torch.") if is_own else dtype)

    def packed(self, array: Any, dtype: np.dtype[Any]) -> Any:
        return array.to(getattr(self.library, dtype.name)).contiguous()

    def empty_like(self, array: Any, dtype: np.dtype[Any]) -> Any:
        return array.new_empty(array.shape, dtype=getattr(self.library, dtype.name))


def arrays_like(
    array: Any, device: str | int | None, threads: int, listener: Listener
) -> HostArrays:
    kind, ordinal = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (1, 0)
    if kind in DLPACK_HOST:
        return HostArrays(device, threads, listener)
    for name, adapter in (("cupy", CupyArrays), ("torch", TorchArrays)):
        if kind == DLPACK_CUDA and name in sys.modules:
            arrays = adapter(sys.modules[name], ordinal, device, listener)
            if arrays.is_array(array):
                return arrays
    raise UsageError(
        "of arrays on a GPU, only CuPy's and PyTorch's in plain CUDA memory are supported; "
        "convert this one with from_dlpack, or copy it to the host"
    )


@functools.lru_cache(maxsize=4)
def _cuda_blur(device: str, filter: Filter, *_arrays: object) -> _core.CudaBlur:
    """Each keeps its kernels and scratch memory for the next array of that shape and type."""
    return _core.CudaBlur(device, filter.options(), Listener())
