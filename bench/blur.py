"""Times the Gaussian blur on each GPU and the CPU beside its peers, and checks the targets."""

import argparse
import importlib.util
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

import blur_peers as peers
from harness import Checks, Table, device_title, report, timed_devices

KINDS = {"grey": ("uint8", 1), "rgb": ("uint8", 3), "float": ("float32", 1)}


def noise(side: int, kind: str) -> Any:
    dtype, channels = KINDS[kind]
    shape = (side, side) if channels == 1 else (side, side, channels)
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8).astype(dtype)


def floor_of(image: Any, sigma: float, limits: peers.Limits) -> tuple[float, str]:
    """The longer of reading and writing the image, which is marked, and of an FMA for each tap."""
    bandwidth = 2 * image.nbytes / limits.bytes_per_second
    fma = 2 * (2 * peers.radius_of(sigma) + 1) * image.size / limits.fmas_per_second
    return max((bandwidth, "*"), (fma, ""))


def fraction_of_floor(image: Any, sigma: float, seconds: float, limits: peers.Limits) -> str:
    floor, mark = floor_of(image, sigma, limits)
    return f" ({floor / seconds:.0%}{mark})"


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.table = Table("milliseconds")
        self.devices = timed_devices(arguments.binaries / "kernwell")
        self.threads = self.devices["cpu"]["compute_units"]
        self.has_cupy = "cuda:0" in self.devices and importlib.util.find_spec("cupy") is not None
        self.limits = {"cpu": peers.cpu_limits(self.threads, arguments.binaries / "fma_rate")}
        if self.has_cupy:
            same_gpu = (i for i, device in self.devices.items() if device["number"] == 0)
            self.limits |= dict.fromkeys(same_gpu, peers.gpu_limits())
        for name, limits in self.limits.items():
            copies, fmas = limits.bytes_per_second / 1e9, limits.fmas_per_second / 1e9
            print(f"{name}: {self.devices[name]['name']}, {copies:.0f} GB/s, {fmas:.0f} G FMA/s")

    def time_ours(self, device: str, kind: str) -> list[dict[str, Any]]:
        dtype, channels = KINDS[kind]
        command = [self.arguments.binaries / "time_blur", "--device", device, "--type", dtype]
        command += ["--channels", channels, "--side", self.arguments.side]
        output = subprocess.check_output(
            [*map(str, [*command, "--sigmas", *self.arguments.sigmas])]
        )
        return [json.loads(line) for line in output.splitlines()]

    def time_peers(self, image: Any, sigma: float) -> dict[str, float]:
        seconds = {"OpenCV": peers.opencv_seconds(image, sigma, self.threads)}
        if self.has_cupy:
            seconds["CuPy"] = peers.cupy_seconds(image, sigma)
            if npp := peers.npp_seconds(image, sigma):
                seconds["NPP"] = npp
        return seconds

    def run(self, kind: str) -> Checks:
        image = noise(self.arguments.side, kind)
        all_ours = {device: self.time_ours(device, kind) for device in self.devices}
        for i, sigma in enumerate(self.arguments.sigmas):
            ours = {device: runs[i] for device, runs in all_ours.items()}
            seconds = {device: run["seconds"] for device, run in ours.items()}
            seconds |= self.time_peers(image, sigma)
            print(f"\n{kind}, sigma {sigma:g}")
            for name, time in seconds.items():
                limits = self.limits.get(name)
                floor = fraction_of_floor(image, sigma, time, limits) if limits else ""
                text = f"{1000 * time:.3g}" if time < 0.1 else f"{1000 * time:,.0f}"
                self.table.put(f"{kind}, sigma {sigma:g}", device_title(name), text + floor)
            yield "the same bytes everywhere", len({run["digest"] for run in ours.values()}) == 1
            scratch = max(run["scratch_bytes"] for run in ours.values()) / (4 * image.size)
            yield f"at most one float copy on a device: {scratch:.2f}", scratch <= 1
            if kind == "grey":
                yield from check_speed(seconds)
            if kind != "float" and sigma in (1, 3) and "cuda:0" in self.limits:
                share = floor_of(image, sigma, self.limits["cuda:0"])[0] / seconds["cuda:0"]
                yield f"cuda:0 reaches {share:.0%} of its floor; at least 55%", share >= 0.55

    def check_accuracy(self, sigma: float) -> Checks:
        from scipy.ndimage import gaussian_filter

        image = noise(1024, "grey")
        exact = np.rint(gaussian_filter(image.astype(np.float64), sigma))
        command = [self.arguments.binaries / "kernwell", "blur", "-q", "-", "-o", "-"]
        file = b"P5 1024 1024 255\n" + image.tobytes()
        output = subprocess.check_output([*command, f"--sigma={sigma}"], input=file)
        errors = abs(np.frombuffer(output[-image.size :], np.uint8).reshape(image.shape) - exact)
        ours, opencv = np.mean(errors != 0), np.mean(peers.opencv_blur(image, sigma) != exact)
        figures = f"{ours:.4%} of pixels off SciPy's fp64 result (OpenCV: {opencv:.1%})"
        yield f"sigma {sigma:g}: {figures}", bool(errors.max() <= 1 and ours <= 0.0005)


def check_speed(seconds: dict[str, float]) -> Checks:
    for ours, other, least in (
        ("cuda:0", "CuPy", 10),
        ("cuda:0", "NPP", 1),
        ("opencl:0", "cuda:0", 1 / 1.5),
        ("cpu", "OpenCV", 1.5),
    ):
        if ours in seconds and other in seconds:
            ratio = seconds[other] / seconds[ours]
            yield (
                f"{ours} is {ratio:.2f} times as fast as {other}; at least {least:.2g}",
                ratio >= least,
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--sigmas", nargs="+", type=float, default=[1, 3, 10, 50])
    parser.add_argument("--side", type=int, default=8192)
    parser.add_argument("--binaries", type=Path, default=Path(__file__).parents[1] / "build/bin")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments)
    met = [report(benchmark.check_accuracy(sigma)) for sigma in arguments.sigmas]
    met += [report(benchmark.run(kind)) for kind in arguments.kinds]
    benchmark.table.print()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
