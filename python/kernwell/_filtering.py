"""Runs a Gaussian filter on an array of NumPy's, CuPy's or PyTorch's."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from kernwell import _core
from kernwell._arrays import arrays_like
from kernwell._errors import UsageError
from kernwell._filter_arguments import Filter, UsageRuntimeError
from kernwell._listener import Listener, Progress


class Filtering:
    """One call's input, and where it runs."""

    def __init__(
        self, array: Any, device: str | int | None, threads: int, progress: Progress | None
    ) -> None:
        if getattr(array, "requires_grad", False):
            raise UsageError("a gradient is not supported; give input.detach()")
        self.arrays = arrays_like(array, device, threads, Listener(progress))
        self.source = self.arrays.adopt(array)
        self.dtype = self._supported(self.source.dtype, "biufc")

    def apply(self, filter: Filter, output: Any) -> Any:
        """`output` is an array to fill, a dtype, or None for the input's dtype."""
        target = self._target(output)
        wanted = self._supported(
            self.dtype if output is None else output if target is None else target.dtype, "iufc"
        )
        if self.dtype.kind != "c" and filter.cval.imag != 0:
            raise UsageError("a complex cval needs a complex input")
        if self.dtype.kind == "c" and wanted.kind != "c":
            if target is not None:
                raise UsageRuntimeError("a complex input needs a complex output")
            wanted = np.promote_types(wanted, np.complex64)
        with self.arrays.scope():
            if wanted.kind == "c":
                result = self._complex(filter, wanted)
            else:
                result = self._real(self.source, filter, wanted, target)
            if target is None or result is target:
                return result
            target[...] = result
            return target

    def _real(self, source: Any, filter: Filter, wanted: np.dtype[Any], target: Any = None) -> Any:
        if _depends_on_order(filter):
            *earlier, last = filter.axes
            sums = np.promote_types(np.promote_types(self.arrays.dtype(source.dtype), wanted), "f4")
            source = self._real(source, replace(filter, axes=tuple(earlier)), sums)
            filter = replace(filter, axes=(last,))
        given = self.arrays.dtype(source.dtype)
        source = self.arrays.packed(source, np.dtype(np.uint8) if given.kind == "b" else given)
        can_fill = target is not None and self.arrays.can_fill(target, source)
        result = target if can_fill else self.arrays.empty_like(source, wanted)
        shape = tuple(source.shape) or (1,)
        if math.prod(shape) != 0:
            self.arrays.blur(source.reshape(shape), result.reshape(shape), filter)
        return result

    def _complex(self, filter: Filter, wanted: np.dtype[Any]) -> Any:
        if filter.kind is _core.FilterKind.gradient_magnitude and filter.axes:
            squares = (self._complex(each, wanted) ** 2 for each in _derivatives(filter))
            return sum(squares) ** 0.5
        part = np.finfo(wanted).dtype
        result = self.arrays.packed(self._real(self.source.real, filter, part), wanted)
        if self.dtype.kind == "c":
            imaginary = replace(filter, cval=filter.cval.imag)
            result.imag[...] = self._real(self.source.imag, imaginary, part)
        return result

    def _target(self, output: Any) -> Any:
        if isinstance(output, str) or not (hasattr(output, "dtype") and hasattr(output, "__len__")):
            return None
        if not self.arrays.is_array(output):
            raise UsageError(
                "output must be a NumPy array, or on a GPU an array of the input's library"
            )
        if (shape := tuple(output.shape)) != tuple(self.source.shape):
            raise UsageRuntimeError(
                f"output has the shape {shape}, and input {tuple(self.source.shape)}"
            )
        return output

    def _supported(self, dtype: Any, kinds: str) -> np.dtype[Any]:
        try:
            known = self.arrays.dtype(dtype)
            if known.kind in kinds and known.itemsize <= (16 if known.kind == "c" else 8):
                return known
        except TypeError:
            pass
        raise UsageRuntimeError(
            f"the dtype {dtype} is not supported; use integers, or floats of 16 to 64 bits"
        )


def _depends_on_order(filter: Filter) -> bool:
    """The library takes axes in ascending order, and SciPy as given. Only one case shows it."""
    indices = [axis.index for axis in filter.axes]
    return filter.cval != 0 and any(a.order for a in filter.axes) and indices != sorted(indices)


def _derivatives(filter: Filter) -> list[Filter]:
    """The components of a gradient."""
    ascending = sorted(filter.axes, key=lambda axis: axis.index)
    return [
        replace(
            filter,
            kind=_core.FilterKind.gaussian,
            axes=tuple(replace(a, order=int(a is along), border=along.border) for a in ascending),
        )
        for along in filter.axes
    ]
