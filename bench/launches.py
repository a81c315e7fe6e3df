"""Times a launch from Python on arrays that are already on the GPU, beside CuPy's RawKernel."""

import argparse
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import kernwell
from harness import Checks, Table, report

COUNT = 1024
GROUP = 256
OPENCL = """kernel void saxpy(float a, global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}"""
CUDA = """extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}"""
PEER = "CuPy's RawKernel, CuPy's arrays"

# A launch, and the array that it adds ones to.
Case = tuple[Callable[[], object], Any]


def cases(cupy: Any) -> dict[str, Case]:
    # The peer needs NumPy's scalars, so every case gets the same.
    a, n = np.float32(1), np.int32(COUNT)

    def ours(device: str, convert: Callable[[kernwell.Program, Any], Any]) -> Case:
        program = kernwell.Program(OPENCL, device=device)
        x, y = (convert(program, np.full(COUNT, value, np.float32)) for value in (1, 0))
        return lambda: program.launch("saxpy", (COUNT,), a, x, y, n, group=(GROUP,)), y

    raw = cupy.RawKernel(CUDA, "saxpy")
    x, y = cupy.ones(COUNT, np.float32), cupy.zeros(COUNT, np.float32)
    torch = importlib.import_module("torch")
    return {
        PEER: (lambda: raw((COUNT // GROUP,), (GROUP,), (a, x, y, n)), y),
        "CUDA, DeviceArray": ours("cuda", kernwell.Program.array),
        "CUDA, CuPy's arrays": ours("cuda", lambda _, values: cupy.asarray(values)),
        "CUDA, PyTorch's arrays": ours("cuda", lambda _, values: torch.from_numpy(values).cuda()),
        "OpenCL, DeviceArray": ours("opencl", kernwell.Program.array),
    }


def first_of(array: Any) -> float:
    """Waits for the launches."""
    return float(array.numpy()[0] if isinstance(array, kernwell.DeviceArray) else array[0])


def check(launches: int, rounds: int) -> Checks:
    timed = cases(importlib.import_module("cupy"))
    times: dict[str, list[float]] = {name: [] for name in timed}
    for _ in range(rounds):
        for name, (launch, result) in timed.items():
            start = time.perf_counter()
            for _ in range(launches):
                launch()
            first_of(result)
            times[name].append((time.perf_counter() - start) / launches)
    table = Table("a launch with two arrays and two numbers")
    peer = statistics.median(times[PEER])
    for name, (_, result) in timed.items():
        seconds = statistics.median(times[name])
        table.put(name, "microseconds", f"{seconds * 1e6:.1f}")
        yield f"{name}: every launch ran", first_of(result) == launches * rounds
        if name != PEER:
            yield (
                f"{name}: at most twice the peer's time: {seconds / peer:.2f}",
                seconds <= 2 * peer,
            )
    table.print()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    return 0 if report(check(arguments.launches, arguments.rounds)) else 1


if __name__ == "__main__":
    sys.exit(main())
