"""Where the library's log lines and progress go."""

import logging
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType

from kernwell._errors import KernwellWarning

Progress = Callable[[str, float], object]

LOGGER = logging.getLogger("kernwell")


@dataclass(frozen=True)
class Listener:
    """The compiled part calls these on the caller's thread."""

    on_progress: Progress | None = None

    def warn(self, line: str) -> None:
        warnings.warn(line, KernwellWarning, stacklevel=_frames_to_caller())

    def log(self, level: int, line: str) -> None:
        if level == 0:
            self.warn(line)
        else:
            LOGGER.log(logging.INFO if level == 1 else logging.DEBUG, "%s", line)

    def progress(self, stage: str, done: float) -> None:
        if self.on_progress is not None:
            self.on_progress(stage, done)


def _frames_to_caller() -> int:
    frame: FrameType | None = sys._getframe()
    frames = 0
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, frames = frame.f_back, frames + 1
    return frames
