"""The devices and the doctor. Both ask the command, so that no driver starts in this process."""

import dataclasses
import json
import subprocess
from typing import Any, Literal

from kernwell._command import PROGRAM
from kernwell._errors import DeviceError, UsageError


@dataclasses.dataclass(frozen=True)
class Device:
    """One device as one back end sees it."""

    number: int
    """Counts physical devices, so the back ends of one share it."""
    id: str
    """As a call's `device`, selects exactly this entry."""
    backend: Literal["cuda", "opencl", "cpu"]
    name: str
    type: Literal["gpu", "accelerator", "cpu", "simulator"]
    driver: str
    memory_bytes: int
    compute_units: int
    fp64: bool
    usable: bool
    reason: str = ""
    """Why it is not usable, and how to mend that."""


@dataclasses.dataclass(frozen=True)
class Finding:
    """One thing that the doctor has seen."""

    id: str
    severity: Literal["error", "warning", "info"]
    summary: str
    evidence: str
    fix: str
    """For a shell. Empty if none is needed."""

    def __str__(self) -> str:
        text = f"{self.severity}: {self.summary} [{self.id}]\n  evidence: {self.evidence}"
        return f"{text}\n  fix: {self.fix}" if self.fix else text


def devices() -> list[Device]:
    """Lists every device, usable or not, with the GPUs first."""
    fields = {field.name for field in dataclasses.fields(Device)}
    return [
        Device(**{key: entry[key] for key in fields & entry.keys()})
        for entry in _ask("devices")["devices"]
    ]


def doctor(full: bool = False) -> list[Finding]:
    """Checks this machine's GPU software. The gravest findings come first.

    With `full`, it also checks every tool on every device against the CPU, which may take minutes.
    """
    report = _ask("doctor", *["--full"] * full)
    return [Finding(**finding) for finding in report["findings"]]


def _ask(subcommand: str, *flags: str) -> Any:
    done = subprocess.run(
        [PROGRAM, subcommand, *flags, "--json"], stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.stdout:
        return json.loads(done.stdout)
    message = done.stderr.decode(errors="replace").strip().removeprefix("kernwell: ")
    raise (UsageError if done.returncode == 2 else DeviceError)(
        message or f"`kernwell {subcommand}` ended with status {done.returncode}"
    )
