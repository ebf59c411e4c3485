"""`run` and `expr`, and what their arguments need."""

import inspect
import os
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _launch, _native
from ._arrays import Array, as_array
from ._errors import Error, refusals_as_errors
from ._launch import Arguments, Launch, shape_options
from ._memory import Memory
from ._options import Extent, Options, from_keywords, number_text
from ._result import Result

_FILE_NAME = re.compile(r"[^\n{};]+\.(cu|cuh|c|cc|cpp|h|hpp|ptx|json)", re.IGNORECASE)


def expr(
    index: str,
    grid: Extent | None = None,
    block: Extent | None = None,
    args: Mapping[str, int | float] | None = None,
    arch: str | None = None,
    *,
    fixes: bool = True,
    **options: object,
) -> Result:
    """Reports the access `a[index]` by each thread.

    `index` is C, in `threadIdx`, `blockIdx`, `idx`, `tid`, `lane`, `warp` and the names in `args`.
    `options` are those of the command line, as in `space="shared"` or `if_="tid < 8"`.

    Raises:
        Error: if the expression or an option is wrong.
    """
    given = from_keywords({"args": args, "arch": arch} | options)
    return run_expression(index, shape_options(grid, block) + given, fixes)


def run(
    kernel: object,
    grid: Extent | Callable[[dict[str, Any]], Extent] | None = None,
    block: Extent | None = None,
    args: Arguments = (),
    arch: str | None = None,
    *,
    entry: str | None = None,
    fixes: bool = True,
    **keywords: object,
) -> Result:
    """Simulates one launch of a kernel. As after a real one, its arrays hold what it wrote.

    Args:
        kernel: A Triton or Numba kernel, the text of CUDA or PTX, or the path of such a file.
        grid: The blocks of the launch. For Triton it may be a function of the arguments.
        block: The threads of each block. Triton takes them from `num_warps`.
        args: Numbers, NumPy arrays and CPU tensors, by position or by name.
        arch: A generation, a compute capability or a card. By default it is Hopper.
        entry: Which kernel of the CUDA or PTX to run, with any template arguments.
        fixes: Whether to look for fixes, which takes further runs.
        keywords: The keywords of a Triton launch, as in `BLOCK=1024` or `num_warps=8`, and the
            options of the command line, as in `shared=4096` or `defines={"TILE": 32}`.

    Raises:
        Error: if the kernel cannot run. Triton and Numba raise their own errors as they compile.
    """
    if not isinstance(args, Mapping | list | tuple):
        raise TypeError(f"`args` must be a tuple, a list or a dict, not {type(args).__name__}")
    with refusals_as_errors():
        launch = _prepare(kernel, grid, block, args, arch, keywords)
    return run_launch(launch, from_keywords({"arch": arch, "kernel": entry} | keywords), fixes)


def tensor_descriptor(array: object, block_shape: Sequence[int], padding: str = "zero") -> object:
    """Triton's `TensorDescriptor.from_tensor`, for a NumPy array as well as a CPU tensor."""
    from . import _triton

    if described := as_array("array", array):
        return _triton.descriptor(described, block_shape, padding)
    raise TypeError(f"`array` must be a NumPy array or a CPU tensor, not {type(array).__name__}")


def _prepare(
    kernel: object,
    grid: Extent | Callable[[dict[str, Any]], Extent] | None,
    block: Extent | None,
    args: Arguments,
    arch: str | None,
    keywords: dict[str, object],
) -> Launch:
    """Removes from `keywords` those that the kernel takes."""
    packages = {kind.__module__.partition(".")[0] for kind in type(kernel).__mro__}
    if "triton" in packages:
        from . import _triton

        own = {it: keywords.pop(it) for it in [*keywords] if _triton.takes_keyword(kernel, it)}
        positional, named = ((), {**args, **own}) if isinstance(args, Mapping) else (args, own)
        capability = _native.compute_capability(arch)
        return _triton.launch(kernel, grid, block, positional, named, capability)
    if callable(grid):
        raise TypeError("only the `grid` of a Triton kernel may be a function")
    if "numba" in packages or inspect.isfunction(kernel):
        try:
            from . import _numba
        except ImportError as error:
            raise Error(
                "a Python function is run as a Numba kernel, which needs the extra "
                f"`warplens[numba]`: {error}"
            ) from None
        return _numba.launch(kernel, grid, block, args, _native.compute_capability(arch))
    if isinstance(kernel, os.PathLike) or (
        isinstance(kernel, str) and _FILE_NAME.fullmatch(kernel)
    ):
        kernel = Path(kernel)
    if not isinstance(kernel, str | Path):
        raise TypeError(
            "`kernel` must be a Triton or Numba kernel, CUDA or PTX text, or a path, "
            f"not {type(kernel).__name__}"
        )
    return _launch.of_source(kernel, args, shape_options(grid, block))


def run_expression(index: str, options: Options, fixes: bool) -> Result:
    with refusals_as_errors():
        program = _native.Program.expression(index, options)
        return Result(program, program.run(fixes))


def run_launch(launch: Launch, options: Options, fixes: bool) -> Result:
    scalars = [
        ("arg", f"{parameter.key}={number_text(parameter.value)}")
        for parameter in launch.parameters
        if not isinstance(parameter.value, Array)
    ]
    # An estimate would leave the arrays without the kernel's results.
    every_block = [("sample", "all")] if len(scalars) < len(launch.parameters) else []
    options = launch.options + scalars + every_block + options
    with refusals_as_errors():
        if isinstance(launch.source, Path):
            program = _native.Program.file(launch.source, options)
        else:
            program = _native.Program.text(launch.source, options)
        memory = Memory(program, launch.parameters)
        outcome = memory.program.run(fixes)
    result = Result(memory.program, outcome, launch.ptx, memory.programs_with_less_data)
    if launch.is_meant_whole:
        _warn_of_missing_arguments(result)
    memory.copy_back(outcome.buffers)
    return result


def _warn_of_missing_arguments(result: Result) -> None:
    arguments = (it for launch in result.report["launches"] for it in launch["arguments"])
    if missing := [f"`{it['name']}`" for it in arguments if it["origin"] == "assumed"]:
        warnings.warn(f"`args` has no value for {', '.join(missing)}.", stacklevel=4)
