"""Gives vertices the order that they would have in a file, since labels depend on that order."""

import numbers
from collections.abc import Collection, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernwell._errors import UsageError

Array = NDArray[Any]


def objects(items: Collection[Any]) -> Array:
    """Unlike np.array, this leaves tuples whole and numbers beside text as they are."""
    return np.fromiter(items, dtype=object, count=len(items))


def as_array(ids: Collection[Hashable]) -> Array:
    """Of int64 if that holds them all."""
    array = objects(ids)
    fits = all(isinstance(id, int | np.integer) and -(2**63) <= id < 2**63 for id in ids)
    return array.astype(np.int64) if fits else array


def is_gap(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA
        return True


def in_file_order(ids: Collection[Any]) -> list[Any]:
    """Ascending if all are numbers, also as text, and else bytewise. Others keep their order."""
    if all(isinstance(id, numbers.Real) for id in ids):
        return sorted(ids)
    if not all(isinstance(id, str | int | np.integer) for id in ids):
        return list(ids)
    in_text_order = sorted(ids, key=str)
    try:
        return sorted(in_text_order, key=_number)
    except ValueError:
        return in_text_order


def places(ids: Iterable[Hashable], order: list[Any]) -> NDArray[np.int32]:
    place = dict(zip(order, range(len(order)), strict=True))
    return np.fromiter(map(place.__getitem__, ids), np.int32)


def index_ends(sources: Array, targets: Array) -> tuple[Array, Array, Array]:
    """Returns the ids that occur, and each end's place among them."""
    sources, targets = _whole(sources), _whole(targets)
    if sources.dtype == targets.dtype == np.int64:
        ids, indices = _index_numbers(np.concatenate([sources, targets]))
    else:
        ids, indices = _index_names(sources.tolist() + targets.tolist())
    if ids.dtype == np.int64 and ids.min(initial=0) < 0:
        # As in a file. It often marks a gap, as among nearest neighbours.
        raise UsageError(f"the id {ids.min()} is out of range: numeric ids must be 0 or more")
    return ids, indices[: len(sources)], indices[len(sources) :]


def _number(id: Any) -> float:
    text = str(id)
    if not text.isascii() or "_" in text or text.lstrip("+-").isalpha():
        raise ValueError
    return int(text) if text.isdigit() else float(text)


def _whole(ends: Array) -> Array:
    """Ids become floats beside weights, or in a column with gaps."""
    if ends.dtype.kind in "iu":
        return (
            ends.astype(np.int64, copy=False)
            if ends.max(initial=0) < 2**63
            else ends.astype(object)
        )
    if ends.dtype.kind != "f":
        return ends
    exact_below = 2 ** (np.finfo(ends.dtype).nmant + 1)
    is_id = (np.abs(ends) < min(exact_below, 2**63)) & (ends == np.floor(ends))
    if not is_id.all():
        row = int(is_id.argmin())
        raise UsageError(
            f"edge {row} has the end {ends[row]}; an id of {ends.dtype} must be a whole number "
            f"below {exact_below}"
        )
    return ends.astype(np.int64)


def _index_numbers(ends: Array) -> tuple[Array, Array]:
    if ends.min(initial=0) < 0 or ends.max(initial=0) > 4 * len(ends):
        ids, indices = np.unique(ends, return_inverse=True)
        return ids, indices
    occurs = np.zeros(ends.max(initial=-1) + 1, bool)
    occurs[ends] = True
    ids = np.flatnonzero(occurs)
    return ids, ends if len(ids) == len(occurs) else (np.cumsum(occurs) - 1)[ends]


def _index_names(ends: list[Any]) -> tuple[Array, Array]:
    distinct = dict.fromkeys(ends)
    for id in distinct:
        if is_gap(id) or id == "":
            row = next(i for i, end in enumerate(ends) if end is id) % (len(ends) // 2)
            raise UsageError(f"edge {row} lacks an end")
    order = in_file_order(distinct)
    if len(set(map(str, order))) < len(order):
        raise UsageError("some ids are both numbers and text, as 1 and '1'; give them one type")
    return as_array(order), places(ends, order)
