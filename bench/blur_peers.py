"""Times the blurs of CuPy, NPP and OpenCV, and the hardware's own limits."""

import ctypes
import ctypes.util
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np


@dataclass
class Limits:
    bytes_per_second: float  # Read and written.
    fmas_per_second: float


def radius_of(sigma: float) -> int:
    return int(4 * sigma + 0.5)


def median_seconds(timed: Callable[[], float]) -> float:
    """After one uncounted run. Quick work is repeated more, since its times vary more."""
    timed()
    seconds = [timed()]
    while len(seconds) < 51 and sum(seconds) < (0.5 if len(seconds) < 7 else 0.1):
        seconds.append(timed())
    return statistics.median(seconds)


def once(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def on_host(work: Callable[[], Any]) -> float:
    return median_seconds(partial(once, work))


def on_gpu(work: Callable[[], Any]) -> float:
    import cupy

    def timed() -> float:
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end)) / 1000

    return median_seconds(timed)


def cpu_limits(threads: int, fma_rate: Path) -> Limits:
    """From a copy and from a loop of FMAs, each on all threads."""
    source: Any = np.ones((threads, 2**29 // threads), np.uint8)
    target = source.copy()
    with ThreadPoolExecutor(threads) as pool:
        copy = on_host(lambda: list(pool.map(np.copyto, target, source)))
    return Limits(2 * source.size / copy, float(subprocess.check_output([fma_rate])))


def gpu_limits() -> Limits:
    """From a copy, and from 128 FMAs a clock on each multiprocessor."""
    import cupy

    source, target = cupy.ones((2, 2**30), np.uint8)
    copy = on_gpu(lambda: target.data.copy_from_device_async(source.data, source.size))
    gpu = cupy.cuda.Device().attributes
    return Limits(2 * source.size / copy, 128e3 * gpu["MultiProcessorCount"] * gpu["ClockRate"])


def opencv_blur(image: Any, sigma: float, result: Any = None) -> Any:
    import cv2

    size = (2 * radius_of(sigma) + 1,) * 2
    return cv2.GaussianBlur(image, size, sigma, result, sigma, cv2.BORDER_REFLECT)


def opencv_seconds(image: Any, sigma: float, threads: int) -> float:
    import cv2

    cv2.setNumThreads(threads)
    return on_host(partial(opencv_blur, image, sigma, np.empty_like(image)))


def cupy_seconds(image: Any, sigma: float) -> float:
    import cupy
    from cupyx.scipy.ndimage import gaussian_filter

    source = cupy.asarray(image)
    result = cupy.empty_like(source)
    sigmas = (sigma, sigma, 0)[: image.ndim]
    return on_gpu(lambda: gaussian_filter(source, sigmas, output=result))


class NppPair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class NppStreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device_and_limits", ctypes.c_int * 4),
        ("shared_bytes", ctypes.c_size_t),
        ("capability", ctypes.c_int * 2),
        ("flags_and_reserved", ctypes.c_int * 4),
    )


def npp_context() -> NppStreamContext:
    import cupy

    device = cupy.cuda.Device()
    gpu = device.attributes
    limits = ("MultiProcessorCount", "MaxThreadsPerMultiProcessor", "MaxThreadsPerBlock")
    return NppStreamContext(
        None,
        (device.id, *(gpu[name] for name in limits)),
        gpu["MaxSharedMemoryPerBlock"],
        divmod(int(device.compute_capability), 10),
    )


def npp_seconds(image: Any, sigma: float) -> float | None:
    """The faster of its Gaussian filter and its two passes, of those that give the blur."""
    import cupy
    from cupyx.scipy.ndimage import gaussian_filter

    library = ctypes.util.find_library("nppif")
    if library is None:
        return None
    npp = ctypes.CDLL(library)
    source = cupy.asarray(image)
    between, result = cupy.zeros_like(source), cupy.zeros_like(source)
    radius, context = radius_of(sigma), npp_context()
    bell = cupy.exp(-0.5 * (cupy.arange(-radius, radius + 1) / sigma) ** 2)
    weights = (bell / bell.sum()).astype(np.float32)
    taps, pointer = weights.size, ctypes.c_void_p(weights.data.ptr)
    is_float = image.dtype == np.float32
    suffix = f"_{'32f' if is_float else '8u'}_C{image.size // len(image) ** 2}R_Ctx"

    def call(name: str, read: Any, written: Any, *filter_arguments: Any) -> None:
        size, step, replicate = NppPair(len(image), len(image)), read.strides[0], 2
        getattr(npp, f"nppiFilter{name}{suffix}")(
            *(ctypes.c_void_p(read.data.ptr), step, size, NppPair(0, 0)),
            *(ctypes.c_void_p(written.data.ptr), step, size),
            *(*filter_arguments, replicate, context),
        )

    def at_once() -> None:
        call("GaussAdvancedBorder", source, result, taps, pointer)

    def in_two_passes() -> None:
        border = "Border" if is_float else "Border32f"
        call(f"Row{border}", source, between, pointer, taps, radius)
        call(f"Column{border}", between, result, pointer, taps, radius)

    corner = source[: 64 + radius, : 64 + radius].astype(np.float32)
    expected = gaussian_filter(corner, (sigma, sigma, 0)[: image.ndim], mode="nearest")[:64, :64]
    times = []
    for way in (at_once, in_two_passes):
        result.fill(0)
        seconds = on_gpu(way)
        if abs(result[:64, :64] - expected).max() < 3:
            times.append(seconds)
    return min(times, default=None)
