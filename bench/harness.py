"""What the benchmarks share."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

KERNWELL = Path(__file__).resolve().parents[1] / "build/bin/kernwell"

Command = list[str | Path]
# Each target, and whether it is met.
Checks = Iterator[tuple[str, bool]]


def timed_devices(kernwell: Path) -> dict[str, Any]:
    """The GPUs and the native CPU, by id."""
    listed = json.loads(subprocess.check_output([kernwell, "devices", "--json"]))["devices"]
    return {d["id"]: d for d in listed if d["usable"] and (d["type"] == "gpu" or d["id"] == "cpu")}


def report(checks: Checks) -> bool:
    all_met = True
    for target, met in checks:
        print(f"  {'met   ' if met else 'MISSED'} {target}", flush=True)
        all_met &= met
    return all_met
