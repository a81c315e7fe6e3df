"""Reads a kernel's parameters from its source. Drivers know only their sizes, if that."""

import enum
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "float": "f4",
    "double": "f8",
}
CONSTANT = {"const", "constant", "__constant"}
LOCAL = {"local", "__local", "KW_LOCAL"}
QUALIFIERS = (
    CONSTANT | LOCAL | {"__global", "global", "__private", "private", "volatile", "restrict"}
)
WIDEST_ALIGNMENT = 16


class Kind(enum.IntEnum):
    """As in kernel_launch.hpp."""

    UNKNOWN = 0
    VALUE = 1
    POINTER = 2
    LOCAL = 3


@dataclass(frozen=True)
class Parameter:
    name: str = ""
    kind: Kind = Kind.UNKNOWN
    """Unknown, and the dtype None, where a macro or a struct's name hides it."""
    is_const: bool = False
    dtype: np.dtype[Any] | None = None
    alignment: int = WIDEST_ALIGNMENT
    vector: tuple[np.dtype[Any], int] | None = None
    """The element type and width of a vector, by value or pointed to."""


def parameters_of(source: str, kernel: str) -> list[Parameter] | None:
    """None unless the kernel is declared once, and plainly."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)
    code = re.sub(r"\\\r?\n", " ", code)
    code = re.sub(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", " ", code)
    found = re.findall(rf"\bvoid\s+(?:(?:__)?kernel\s+)?{re.escape(kernel)}\s*\(([^)]*)\)", code)
    # A prototype may repeat the definition.
    lists = list(dict.fromkeys(" ".join(text.replace("*", " * ").split()) for text in found))
    if len(lists) != 1 or re.search(r"[(#]", lists[0]):
        return None
    aliases = _aliases_in(code)
    declarations = lists[0]
    for _ in range(4):  # An alias may name another.
        declarations = re.sub(r"\w+", lambda word: aliases.get(word[0], word[0]), declarations)
    texts = [text for text in declarations.split(",") if text.strip() not in ("", "void")]
    # A lone name is a macro, which may stand for several parameters.
    if any(text.strip().isidentifier() for text in texts):
        return None
    return [_parameter(text) for text in texts]


def _aliases_in(code: str) -> dict[str, str]:
    """The typedefs and macros that are only names, and that are defined in only one way."""
    meanings: dict[str, set[str]] = {}
    for meaning, name in re.findall(r"\btypedef\s+([^;{]*?)\s*\b(\w+)\s*;", code):
        meanings.setdefault(name, set()).add(meaning)
    for name, meaning in re.findall(r"#[ \t]*define[ \t]+(\w+)([^\n]*)", code):
        meanings.setdefault(name, set()).add(meaning.strip())
    only = {name: found.pop() for name, found in meanings.items() if len(found) == 1}
    return {
        name: meaning
        for name, meaning in only.items()
        if re.fullmatch(r"[A-Za-z_][\w \t]*", meaning)
        and name not in TYPES
        and name not in meaning.split()
    }


def _parameter(text: str) -> Parameter:
    pointee, star, _ = text.partition("*")
    pointee, bracket, _ = pointee.partition("[")
    own_name = "".join(re.findall(r"\w+", text.partition("[")[0])[-1:])
    words = re.findall(r"\w+", pointee)[: None if star else -1]
    name = _short_name([word for word in words if word not in QUALIFIERS])
    element = name.rstrip("0123456789")
    dtype = np.dtype(TYPES[element]) if element in TYPES else None
    width = int(name[len(element) :] or 1) if dtype is not None else 0
    vector = (dtype, width) if dtype is not None and width > 1 else None
    if not star and not bracket:
        kind = Kind.UNKNOWN if dtype is None else Kind.VALUE
        return Parameter(own_name, kind, False, None if vector else dtype, vector=vector)
    if LOCAL & set(words):
        return Parameter(own_name, Kind.LOCAL)
    # A macro may hide `local`, unless another address space is named.
    is_global = dtype is not None or bool(
        {"global", "__global", "constant", "__constant"} & set(words)
    )
    # A pointer to vectors, such as float4, takes an array of their element type.
    alignment = (
        min(dtype.itemsize * (4 if width == 3 else width), WIDEST_ALIGNMENT)
        if dtype is not None
        else WIDEST_ALIGNMENT
    )
    return Parameter(
        own_name,
        Kind.POINTER if is_global else Kind.UNKNOWN,
        bool(CONSTANT & set(words)),
        dtype,
        alignment,
        vector,
    )


def _short_name(words: list[str]) -> str:
    """As "ulong" for "unsigned long int"."""
    base = "".join(word for word in words if word not in ("signed", "unsigned", "int"))
    return ("u" if "unsigned" in words else "") + (base or "int") if words else ""
