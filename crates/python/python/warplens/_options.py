"""Python values as the text of the command line's options."""

import math
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import SupportsIndex, TypeAlias

import numpy as np

Options: TypeAlias = list[tuple[str, str]]
Extent: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""A grid or a block: one number, or up to three."""

# A mapping or a list under one of these names is the option given once for each item.
_REPEATED = {
    "args": "arg",
    "defines": "define",
    "buffers": "buffer",
    "fills": "fill",
    "headers": "header",
    "include": "include",
    "tensor-maps": "tensor-map",
}


def extents(name: str, extent: Extent) -> tuple[int, ...]:
    given = extent if isinstance(extent, Iterable) else [extent]
    try:
        numbers = tuple(operator.index(number) for number in given)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer or a tuple of them, not {extent!r}") from None
    if not 1 <= len(numbers) <= 3 or min(numbers) < 1:
        raise ValueError(f"`{name}` must be one to three positive integers, not {extent!r}")
    return numbers


def number_text(number: float) -> str:
    """As C writes it."""
    if isinstance(number, int):
        return str(int(number))
    if math.isnan(number):
        return "0.0 / 0.0"
    return repr(float(number)) if math.isfinite(number) else f"{math.copysign(1, number)} / 0.0"


def text_of(name: str, value: object) -> str:
    match value:
        case np.generic():
            return text_of(name, value.item())
        case int() | float():
            return number_text(value)
        case str() | os.PathLike():
            return str(os.fspath(value))
        case list() | tuple():
            return ",".join(text_of(name, item) for item in value)
    raise TypeError(f"`{name}` must be a number or a string, not {type(value).__name__}")


def from_keywords(keywords: Mapping[str, object]) -> Options:
    """`bank_size=8` is `--bank-size 8`, and `if_` is `--if`. What is `None` is left out."""
    options = []
    for keyword, value in keywords.items():
        name = keyword.rstrip("_").replace("_", "-")
        each = _REPEATED.get(name, name)
        if isinstance(value, Mapping):
            options += [(each, f"{key}={text_of(key, item)}") for key, item in value.items()]
        elif name in _REPEATED and isinstance(value, list | tuple):
            options += [(each, text_of(keyword, item)) for item in value]
        elif value is not None:
            options.append((name, text_of(keyword, value)))
    return options
