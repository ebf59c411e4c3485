"""What every kind of kernel is turned into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np

from . import _ptx
from ._arrays import Array, as_array
from ._options import Extent, Options, extents, from_keywords

Argument: TypeAlias = Array | int | float
Arguments: TypeAlias = Sequence[object] | Mapping[str, object]


@dataclass(frozen=True)
class Parameter:
    key: str
    """Its position or its name, as the simulator knows it."""
    label: str
    """What to call it in a message."""
    value: Argument


@dataclass(frozen=True)
class TensorMap:
    """A parameter that describes an array. In each list the innermost axis comes first."""

    tensor: Array
    tensor_name: str
    element: str
    extents: Sequence[int]
    box: Sequence[int]
    strides: Sequence[int]
    """In bytes, along each axis but the first."""
    swizzle: int
    fills_with_nan: bool

    def option(self, position: int) -> tuple[str, str]:
        extents, box, strides = (
            "x".join(map(str, numbers)) for numbers in (self.extents, self.box, self.strides)
        )
        parts = [self.tensor_name, self.element, extents, f"box={box}", f"swizzle={self.swizzle}"]
        parts += [f"strides={strides}"] * bool(strides) + ["fill=nan"] * self.fills_with_nan
        return "tensor-map", f"{position}={':'.join(parts)}"


@dataclass(frozen=True)
class Launch:
    source: str | Path
    parameters: list[Parameter]
    options: Options = field(default_factory=list)
    ptx: str | None = None
    """As a compiler wrote it."""
    is_meant_whole: bool = False
    """Whether the caller listed arguments by position, and left none to be chosen."""


def shape_options(grid: Extent | None, block: Extent | None) -> Options:
    given = {"grid": grid, "block": block}.items()
    return from_keywords({name: extents(name, it) for name, it in given if it is not None})


def of_source(source: str | Path, args: Arguments, options: Options) -> Launch:
    """An argument that is `None` is left for the simulator to choose."""
    if isinstance(args, Mapping):
        given = [(name, name, value) for name, value in args.items()]
    else:
        given = [(str(at), f"args[{at}]", value) for at, value in enumerate(args)]
    parameters = [
        Parameter(key, label, _argument(label, value))
        for key, label, value in given
        if value is not None
    ]
    is_meant_whole = not isinstance(args, Mapping) and 0 < len(parameters) == len(given)
    return Launch(source, parameters, options, is_meant_whole=is_meant_whole)


def of_compiled(
    ptx: str, arguments: Sequence[tuple[str, Argument | TensorMap]], options: Options
) -> Launch:
    """`arguments` has a name and a value for each parameter of the PTX."""
    source, files = _ptx.with_sources(_ptx.with_parameter_names(ptx, [it for it, _ in arguments]))
    parameters, maps = [], []
    for at, (name, value) in enumerate(arguments):
        if isinstance(value, TensorMap):
            parameters.append(Parameter(value.tensor_name, value.tensor_name, value.tensor))
            maps.append(value.option(at))
        else:
            parameters.append(Parameter(str(at), name, value))
    return Launch(source, parameters, options + maps + from_keywords({"headers": files}), ptx)


def _argument(label: str, value: object) -> Argument:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int | float):
        return value
    if array := as_array(label, value):
        return array
    raise TypeError(
        f"`{label}` must be a number, a NumPy array or a CPU tensor, not {type(value).__name__}"
    )
