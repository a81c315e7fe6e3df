"""Checks of arguments, in the words of the command."""

import enum
import numbers
from typing import TypeVar

from kernwell._errors import UsageError

Choice = TypeVar("Choice", bound=enum.Enum)


def choice(name: str, word: str, choices: type[Choice]) -> Choice:
    try:
        return choices[str(word).lower()]
    except KeyError:
        words = "|".join(choices.__members__)
        raise UsageError(f"{name} takes one of {words}, not {word!r}") from None


def count(name: str, value: object, least: int = 0, bits: int = 32) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) < 1 << bits:
        raise UsageError(
            f"{name}: {value!r} is not a whole number from {least} to {(1 << bits) - 1}"
        )
    return int(value)


def selector(device: str | int | None) -> str:
    """Empty leaves the choice to $KERNWELL_DEVICE."""
    return "" if device is None else str(device)
