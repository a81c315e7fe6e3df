"""The `kernwell` command, which lies in the package's folder."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from kernwell import _core

PROGRAM = Path(_core.__file__).with_name("kernwell")


def main() -> NoReturn:
    # Python ignores these, and a program that it starts would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["kernwell", *sys.argv[1:]])
