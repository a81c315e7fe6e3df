"""Finds NVRTC in NVIDIA's wheels, whose folders are on no library path."""

import os
import sys

VARIABLE = "KERNWELL_NVRTC_PATH"
WHEEL_FOLDERS = ("nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib")


def announce_wheels() -> None:
    """Uses the environment, since drivers are also tried in child processes."""
    known = [folder for folder in os.environ.get(VARIABLE, "").split(":") if folder]
    candidates = [
        os.path.abspath(os.path.join(site, part)) for site in sys.path for part in WHEEL_FOLDERS
    ]
    found = [folder for folder in candidates if os.path.isdir(folder)]
    if found:
        os.environ[VARIABLE] = ":".join(dict.fromkeys(known + found))
