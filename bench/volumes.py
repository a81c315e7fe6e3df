"""Times the filters of a volume from Python, beside SciPy on the CPU and CuPy on a GPU."""

import argparse
import importlib.util
import sys
from functools import partial
from typing import Any

import numpy as np
import scipy.ndimage

import blur_peers as peers
import kernwell
from harness import Checks, Table, report


def run(table: Table, volume: Any, name: str, sigma: float) -> Checks:
    title = f"{name.removeprefix('gaussian_')}, {volume.dtype}, sigma {sigma:g}"
    print(f"\n{title}")
    # The Laplacian of unsigned integers is negative in places.
    result = np.empty(volume.shape, volume.dtype if name == "gaussian_filter" else np.float32)
    theirs = np.empty_like(result)
    ours = partial(getattr(kernwell, name), sigma=sigma)
    seconds = {
        "CPU": peers.on_host(partial(ours, volume, output=result, device="cpu")),
        "SciPy": peers.once(partial(getattr(scipy.ndimage, name), volume, sigma, output=theirs)),
    }
    # SciPy truncates integers after each of the three axes.
    error = float(np.abs(result[::7].astype(float) - theirs[::7]).max())
    yield (
        f"at most {error:.2g} from SciPy's result",
        error <= (4 if result.dtype == np.uint16 else 0.01),
    )
    ratio = seconds["SciPy"] / seconds["CPU"]
    yield f"{ratio:.1f} times as fast as SciPy; at least 20", ratio >= 20
    if importlib.util.find_spec("cupy") is not None:
        import cupy
        import cupyx.scipy.ndimage

        source, target = cupy.asarray(volume), cupy.empty(result.shape, result.dtype)
        peer = getattr(cupyx.scipy.ndimage, name)
        seconds["CuPy"] = peers.on_gpu(partial(peer, source, sigma, output=target))
        seconds["CUDA"] = peers.on_gpu(partial(ours, source, output=target))
        yield "the same bytes on CUDA", bool((target.get() == result).all())
        ratio = seconds["CuPy"] / seconds["CUDA"]
        yield f"{ratio:.1f} times as fast as CuPy; at least 15", ratio >= 15
    for column in filter(seconds.__contains__, ("CUDA", "CuPy", "CPU", "SciPy")):
        time = seconds[column]
        table.put(title, column, f"{1000 * time:.3g}" if time < 0.1 else f"{1000 * time:,.0f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument("--sigmas", nargs="+", type=float, default=[2, 8])
    arguments = parser.parse_args()
    counts = np.random.default_rng(1).integers(0, 4096, (arguments.side,) * 3, np.uint16)
    table = Table("milliseconds")
    met = [
        report(run(table, counts.astype(dtype), name, sigma))
        for name in ("gaussian_filter", "gaussian_laplace")
        for dtype in (np.float32, np.uint16)
        for sigma in arguments.sigmas
    ]
    table.print()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
