"""The Gaussian filters of SciPy and scikit-image."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kernwell._core import FilterKind
from kernwell._errors import UsageError
from kernwell._filter_arguments import Filter, chosen_axes, for_each_axis, gaussians, one_axis
from kernwell._filtering import Filtering
from kernwell._listener import Progress

Sigmas = float | Sequence[float]
Modes = str | Sequence[str]
Radii = int | Sequence[int | None] | None
Axes = int | Sequence[int] | None


def gaussian_filter(
    input: Any,
    sigma: Sigmas,
    order: int | Sequence[int] = 0,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Radii = None,
    axes: Axes = None,
    device: str | int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Any:
    """As scipy.ndimage.gaussian_filter, with the same bytes on every device.

    As in SciPy, one sigma blurs every axis: for an image with channels, give axes=(0, 1).
    Unlike SciPy, an integer result is rounded to the nearest, only once, and saturates. So for a
    derivative of unsigned integers, give output=np.float32.

    A CuPy or PyTorch array on a GPU is filtered there, in the order of the current stream, and
    gives an array of its own kind. `device`, `threads` and `progress` are as for `louvain`.
    """
    call = Filtering(input, device, threads, progress)
    along = gaussians(chosen_axes(axes, call.source.ndim), sigma, mode, order, radius)
    return call.apply(Filter(FilterKind.gaussian, along, float(truncate), complex(cval)), output)


def gaussian_filter1d(
    input: Any,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
    device: str | int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Any:
    """As scipy.ndimage.gaussian_filter1d; see `gaussian_filter`."""
    call = Filtering(input, device, threads, progress)
    along = gaussians([one_axis("axis", axis, call.source.ndim)], sigma, mode, order, radius)
    return call.apply(Filter(FilterKind.gaussian, along, float(truncate), complex(cval)), output)


def gaussian_gradient_magnitude(
    input: Any,
    sigma: Sigmas,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: Radii = None,
    device: str | int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Any:
    """As scipy.ndimage.gaussian_gradient_magnitude; see `gaussian_filter`."""
    call = Filtering(input, device, threads, progress)
    along = gaussians(chosen_axes(axes, call.source.ndim), sigma, mode, radius=radius)
    kind = FilterKind.gradient_magnitude
    return call.apply(Filter(kind, along, float(truncate), complex(cval)), output)


def gaussian_laplace(
    input: Any,
    sigma: Sigmas,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: Radii = None,
    device: str | int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Any:
    """As scipy.ndimage.gaussian_laplace; see `gaussian_filter`."""
    call = Filtering(input, device, threads, progress)
    along = gaussians(chosen_axes(axes, call.source.ndim), sigma, mode, radius=radius)
    return call.apply(Filter(FilterKind.laplace, along, float(truncate), complex(cval)), output)


def difference_of_gaussians(
    image: Any,
    low_sigma: Sigmas,
    high_sigma: Sigmas | None = None,
    *,
    mode: Modes = "nearest",
    cval: float = 0,
    channel_axis: int | None = None,
    truncate: float = 4.0,
    output: Any = None,
    device: str | int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Any:
    """As skimage.filters.difference_of_gaussians; see `gaussian_filter`.

    An integer type's greatest value counts as 1, and the result is then float64. With
    output=np.float32, 8 and 16 unsigned bits are filtered in half the time and memory.
    """
    call = Filtering(image, device, threads, progress)
    indices = _spatial_axes(call, channel_axis)
    highs = for_each_axis("high_sigma", _unwrapped(high_sigma), len(indices))
    along = tuple(
        replace(axis, high_sigma=None if high is None else float(high))
        for axis, high in zip(gaussians(indices, _unwrapped(low_sigma), mode), highs, strict=True)
    )
    top = _full_scale(call)
    filter = Filter(FilterKind.difference, along, float(truncate), cval * top, scale=1 / top)
    return call.apply(filter, _float_type(call) if output is None else output)


def unsharp_mask(
    image: Any,
    radius: Sigmas = 1.0,
    amount: float = 1.0,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    output: Any = None,
    device: str | int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Any:
    """As skimage.filters.unsharp_mask: image + amount * (image - its blur with sigma `radius`).

    Unless `preserve_range` is set, an integer type's greatest value counts as 1, and the result is
    clipped to 0 and 1, or to -1 and 1 if the image has negative values. `output` is as for
    `difference_of_gaussians`.
    """
    call = Filtering(image, device, threads, progress)
    along = gaussians(_spatial_axes(call, channel_axis), radius, "reflect")
    filter = Filter(FilterKind.unsharp_mask, along, amount=float(amount))
    if not preserve_range:
        is_signed = call.dtype.kind in "if" and bool((call.source < 0).any())
        filter = replace(filter, scale=1 / _full_scale(call), least=-float(is_signed), most=1.0)
    return call.apply(filter, _float_type(call) if output is None else output)


def _spatial_axes(call: Filtering, channel_axis: int | None) -> list[int]:
    if call.dtype.kind == "c":
        raise UsageError("a complex image is not supported")
    dimensions = call.source.ndim
    channels = None if channel_axis is None else one_axis("channel_axis", channel_axis, dimensions)
    return [axis for axis in range(dimensions) if axis != channels]


def _unwrapped(sigma: Any) -> Any:
    """To scikit-image, a sequence of one sigma is for all axes."""
    return sigma[0] if np.shape(sigma) == (1,) else sigma


def _float_type(call: Filtering) -> np.dtype[Any]:
    is_short_float = call.dtype.kind == "f" and call.dtype.itemsize <= 4
    return np.dtype(np.float32 if is_short_float else np.float64)


def _full_scale(call: Filtering) -> float:
    """The value that counts as 1. The least signed integer, which is below -1, is raised to it."""
    if call.dtype.kind not in "iu":
        return 1.0
    top = np.iinfo(call.dtype).max
    if call.dtype.kind == "i" and bool((call.source < -top).any()):
        call.source = call.source.clip(-top, top)
    return float(top)
