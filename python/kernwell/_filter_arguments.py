"""The arguments of SciPy's Gaussian filters, checked with errors of SciPy's types."""

import operator
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from kernwell import _core, _options
from kernwell._errors import UsageError

MODE_ALIASES = {"grid-mirror": "reflect", "grid-constant": "constant", "grid-wrap": "wrap"}
NEGLIGIBLE_SIGMA = 1e-15


class UsageRuntimeError(UsageError, RuntimeError):
    """Where SciPy raises a RuntimeError."""


class UsageTypeError(UsageError, TypeError):
    """Where SciPy raises a TypeError."""


class UsageAxisError(UsageError, getattr(np, "exceptions", np).AxisError):  # type: ignore[misc]
    """Where SciPy raises NumPy's AxisError."""


@dataclass(frozen=True)
class Axis:
    index: int
    sigma: float
    order: int
    border: _core.Border
    radius: int | None
    high_sigma: float | None = None


@dataclass(frozen=True)
class Filter:
    """The library's FilterOptions, in a form that can be a key."""

    kind: _core.FilterKind
    axes: tuple[Axis, ...]
    truncate: float = 4.0
    cval: complex = 0.0
    amount: float = 1.0
    scale: float = 1.0
    least: float | None = None
    most: float | None = None

    def options(self) -> _core.FilterOptions:
        axes = [_core.GaussianAxis(*astuple(axis)) for axis in self.axes]
        numbers = (self.truncate, self.cval.real, self.amount, self.scale)
        return _core.FilterOptions(self.kind, axes, *numbers, self.least, self.most)


def whole_number(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError as error:
        raise UsageTypeError(f"{name}: {error}") from None


def one_axis(name: str, axis: Any, dimensions: int) -> int:
    index = whole_number(name, axis)
    if not -dimensions <= index < dimensions:
        raise UsageAxisError(f"{name}: {index} is out of range for {dimensions} dimensions")
    return index % dimensions


def chosen_axes(axes: Any, dimensions: int) -> list[int]:
    if axes is None:
        return list(range(dimensions))
    indices = [
        one_axis("axes", axis, dimensions) for axis in (axes if np.iterable(axes) else [axes])
    ]
    if len(set(indices)) < len(indices):
        raise UsageError(f"axes must be unique, and {axes!r} are not")
    return indices


def for_each_axis(name: str, value: Any, count: int) -> list[Any]:
    if isinstance(value, str) or not np.iterable(value):
        return [value] * count
    if len(values := list(value)) != count:
        raise UsageRuntimeError(f"{name} needs one value, or one for each of {count} axes")
    return values


def border_of(mode: Any) -> _core.Border:
    try:
        return _options.choice("mode", MODE_ALIASES.get(str(mode), mode), _core.Border)
    except UsageError as error:
        raise UsageRuntimeError(*error.args) from None


def gaussians(
    indices: list[int], sigma: Any, mode: Any, order: Any = 0, radius: Any = None
) -> tuple[Axis, ...]:
    given = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    columns = [for_each_axis(name, value, len(indices)) for name, value in given.items()]
    return tuple(
        Axis(
            index,
            0.0 if 0 <= width <= NEGLIGIBLE_SIGMA else float(width),
            _options.count("order", 0 if derivative == 0 else whole_number("order", derivative)),
            border_of(word),
            None if reach is None else _options.count("radius", reach, bits=63),
        )
        for index, width, derivative, word, reach in zip(indices, *columns, strict=True)
    )
