"""Times each tool on a small job, with an empty cache and a full one, beside an earlier build."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import KERNWELL, Checks, Command, Table, report

INPUTS = Path(__file__).resolve().parents[1] / "tests/golden/inputs"
JOBS: dict[str, Command] = {
    "louvain": [INPUTS / "graph.csv"],
    "blur": [INPUTS / "alpha.pam", "--sigma", "2", "-o", "out.pam"],
    "map": ["-r", INPUTS / "genome.fa", "--skip-save", "-q", INPUTS / "pairs.fq", "-o", "out.sam"],
    "render": [INPUTS / "scene.gltf", "--size", "64x64", "--samples", "1", "-o", "out.png"],
}
TABLE = Table("seconds")


def first_and_warm(command: Command, warm_runs: int) -> tuple[float, float]:
    """The drivers' own caches start empty too."""
    with tempfile.TemporaryDirectory() as folder:
        caches = dict.fromkeys(("XDG_CACHE_HOME", "CUDA_CACHE_PATH"), folder)
        times = []
        for _ in range(1 + warm_runs):
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, env=os.environ | caches, check=True)
            times.append(time.perf_counter() - start)
    return times[0], min(times[1:])


def check(tool: str, before: Path, device: str, runs: int) -> Checks:
    builds = {"before": before, "now": KERNWELL}
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in builds}
    for _ in range(runs):
        for name, program in builds.items():
            command = [program, tool, *JOBS[tool], "--device", device, "--quiet"]
            times[name].append(first_and_warm(command, 2))
    # The warm runs' allowance is their noise.
    for place, (kind, most) in enumerate((("first", 1.1), ("warm", 1.05))):
        old, new = (statistics.median(run[place] for run in times[name]) for name in builds)
        TABLE.put(f"{kind} run, before", tool, f"{old:.2f}")
        TABLE.put(f"{kind} run, now", tool, f"{new:.2f}")
        yield (
            f"{tool}: the {kind} run takes at most {most} times as long: {new / old:.2f}",
            new <= most * old,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path, help="the earlier build's kernwell")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    before = arguments.before.resolve()
    met = [report(check(tool, before, arguments.device, arguments.runs)) for tool in JOBS]
    TABLE.print()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
