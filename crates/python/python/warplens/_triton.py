"""Compiles a Triton kernel by Triton's own launch code, so that it is specialised as on a GPU."""

import copy
import dataclasses
import math
import struct
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from unittest import mock

import numpy as np
from triton import knobs
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDAOptions
from triton.runtime import Autotuner, Heuristics, JITFunction, driver
from triton.tools.tensor_descriptor import TensorDescriptor

from ._arrays import Array, as_array
from ._errors import UnsupportedError
from ._launch import Argument, Launch, TensorMap, of_compiled, shape_options
from ._options import Extent, extents

_WARP = 32
_OLDEST_CAPABILITY = 70
_LAUNCH_OPTIONS = {option.name for option in dataclasses.fields(CUDAOptions)} | {"config"}
_SWIZZLE_BYTES = (0, 32, 64, 128)
# In the order in which PTX numbers the types of a tensor map.
_MAP_TYPES = (
    *("uint8", "uint16", "uint32", "int32", "uint64", "int64"),
    *("float16", "float32", "float32", "float64", "bfloat16", "tf32", "tf32"),
)

# Triton has one active driver for the whole process.
_driver_lock = threading.Lock()


class _AbsentGpu:
    """The part of Triton's driver that compiling asks for."""

    def __init__(self, capability: int) -> None:
        self._target = GPUTarget("cuda", capability, _WARP)

    def get_current_target(self) -> Any:
        return self._target

    def get_current_device(self) -> object:
        """Triton caches by device, so this must not equal the number of a real one."""
        return self._target

    def get_current_stream(self, device: object) -> int:
        return 0


class _DeviceTensor:
    """An array that tells Triton the alignment that it would have on a GPU."""

    def __init__(self, array: Array) -> None:
        self.array = array

    def data_ptr(self) -> int:
        return self.array.address - self.array.storage_address

    def __getattr__(self, name: str) -> Any:
        return getattr(self.array.original, name)


def takes_keyword(kernel: Any, keyword: str) -> bool:
    return keyword in _LAUNCH_OPTIONS or keyword in _innermost(kernel).arg_names


def launch(
    kernel: Any,
    grid: Extent | Callable[[dict[str, Any]], Extent] | None,
    block: Extent | None,
    args: Sequence[object],
    keywords: Mapping[str, object],
    capability: int,
) -> Launch:
    function = _innermost(kernel)
    if grid is None:
        raise TypeError("a Triton kernel needs a `grid`")
    if capability < _OLDEST_CAPABILITY:
        raise UnsupportedError("Triton compiles only for Volta and later; choose another `arch`")
    names = [*function.arg_names, *(f"args[{at}]" for at in range(len(args)))]
    positional = [_on_device(name, value) for name, value in zip(names, args, strict=False)]
    named = {name: _on_device(name, value) for name, value in keywords.items()}
    _apply_decorators(kernel, positional, named)
    if block is not None:
        _set_block(named, math.prod(extents("block", block)))

    of_kernel = {name: value for name, value in named.items() if name in function.arg_names}
    try:
        bound = function.signature.bind(*positional, **of_kernel)
    except TypeError as error:
        raise TypeError(f"{function.__name__}: {error}") from None
    bound.apply_defaults()
    absent_gpu = mock.patch.object(driver, "_active", _AbsentGpu(capability))
    with _driver_lock, absent_gpu, knobs.compilation.scope():
        # PTX from the cache on disk names the file that first had this text, such as an old cell.
        knobs.compilation.always_compile = True
        compiled = function.run(*positional, grid=grid, warmup=True, **named)

    metadata = compiled.metadata
    programs, *rows = extents("grid", grid(dict(bound.arguments)) if callable(grid) else grid)
    # Each of Triton's programs is a cluster.
    blocks = (programs * metadata.num_ctas, *rows)
    layouts = iter(metadata.tensordesc_meta or [])
    arguments = [
        argument
        for name, kind in compiled.src.signature.items()
        for argument in _flattened(name, kind, bound.arguments[name], layouts)
    ]
    scratch = np.zeros(metadata.global_scratch_size * math.prod(blocks), np.uint8)
    arguments.append(("global_scratch", (scratch.size and as_array("scratch", scratch)) or 0))
    arguments.append(("profile_scratch", 0))
    options = [*shape_options(blocks, metadata.num_warps * _WARP), ("shared", str(metadata.shared))]
    return of_compiled(compiled.asm["ptx"], arguments, options)


def descriptor(array: Array, block_shape: Sequence[int], padding: str) -> Any:
    if padding not in ("zero", "nan"):
        raise ValueError(f'`padding` must be "zero" or "nan", not {padding!r}')
    strides = [stride // array.item_size for stride in array.byte_strides]
    try:
        made = TensorDescriptor(_DeviceTensor(array), [*array.shape], strides, [*block_shape])
    except AssertionError as error:
        raise ValueError(f"Triton cannot describe this array: {error}") from None
    # Triton's own check of this asks a question that only a tensor can answer.
    made.padding = padding
    return made


def _innermost(kernel: Any) -> Any:
    while isinstance(kernel, Autotuner | Heuristics):
        kernel = kernel.fn
    if not isinstance(kernel, JITFunction):
        raise UnsupportedError(
            "this kernel is interpreted, so it has no PTX; define it without TRITON_INTERPRET set"
        )
    return kernel


def _on_device(name: str, value: Any) -> Any:
    if isinstance(value, _DeviceTensor):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        items = [_on_device(name, item) for item in value]
        return getattr(value, "_make", tuple)(items)
    if isinstance(value, TensorDescriptor):
        descriptor = copy.copy(value)
        descriptor.base = _on_device(name, value.base)
        return descriptor
    array = as_array(name, value)
    return _DeviceTensor(array) if array else value


def _apply_decorators(kernel: Any, positional: list[Any], named: dict[str, Any]) -> None:
    """Adds to `named` what `triton.autotune` and `triton.heuristics` would."""
    chosen = named.pop("config", None) if "config" not in _innermost(kernel).arg_names else None
    by_position = dict(zip(kernel.arg_names, positional, strict=False))
    while isinstance(kernel, Autotuner | Heuristics):
        if isinstance(kernel, Heuristics):
            for name, heuristic in kernel.values.items():
                named[name] = heuristic(by_position | named)
        else:
            config = _configuration(kernel, chosen, by_position, named)
            chosen = None
            named.update(config.all_kwargs() | named)
            if config.pre_hook:
                config.pre_hook(by_position | named)
        kernel = kernel.fn
    if chosen is not None:
        raise TypeError("`config` applies only to a kernel with `triton.autotune`")


def _configuration(
    tuner: Any, chosen: Any, by_position: dict[str, Any], named: dict[str, Any]
) -> Any:
    if isinstance(chosen, int):
        if not 0 <= chosen < len(tuner.configs):
            raise ValueError(f"`config` must be from 0 to {len(tuner.configs) - 1}, not {chosen}")
        return tuner.configs[chosen]
    if chosen is not None:
        return chosen
    with mock.patch.object(tuner, "nargs", by_position, create=True):
        first, *others = tuner.prune_configs(named)
    if others:
        warnings.warn(
            f"Autotuning needs a GPU, so the first of {len(others) + 1} configurations is run "
            f"({first}). Choose one with `config=`.",
            stacklevel=6,
        )
    return first


def _set_block(named: dict[str, Any], threads: int) -> None:
    warps, rest = divmod(threads, _WARP)
    if rest or warps.bit_count() != 1 or named.setdefault("num_warps", warps) != warps:
        raise ValueError(
            f"a Triton block is 32 threads times `num_warps`, which is a power of two, so here it "
            f"cannot be {threads}; leave `block` out"
        )


def _tensor_map(name: str, descriptor: Any, layout: Mapping[str, Any]) -> TensorMap:
    """As Triton's launcher encodes it. The compiler chooses the box and the swizzle."""
    if layout["fp4_padded"] or layout.get("is_im2col"):
        raise UnsupportedError(f"`{name}` is a descriptor of 4-bit numbers or for im2col")
    array = descriptor.base.array
    return TensorMap(
        tensor=array,
        tensor_name=name,
        element="tf32" if descriptor.round_f32_to_tf32 else _MAP_TYPES[layout["elem_type"]],
        extents=[*descriptor.shape][::-1],
        box=layout["block_size"][::-1],
        strides=[stride * layout["elem_size"] for stride in descriptor.strides[:-1]][::-1],
        swizzle=_SWIZZLE_BYTES[layout["swizzle"]],
        fills_with_nan=descriptor.padding == "nan",
    )


def _flattened(
    name: str, kind: Any, value: Any, layouts: Iterator[Mapping[str, Any]]
) -> Iterator[tuple[str, Argument | TensorMap]]:
    """The PTX parameters of one argument, whose type in Triton's signature is `kind`.

    From Hopper on, `layouts` has an item for each descriptor that is still to come.
    """
    if isinstance(kind, tuple):
        for at, (its_kind, item) in enumerate(zip(kind, value, strict=True)):
            yield from _flattened(f"{name}_{at}", its_kind, item, layouts)
    elif kind == "constexpr":
        return
    elif isinstance(value, _DeviceTensor):
        yield name, value.array
    elif isinstance(value, TensorDescriptor) and (layout := next(layouts, None)):
        yield f"{name}_map", _tensor_map(name, value, layout)
        yield from ((f"{name}_shape{at}", int(it)) for at, it in enumerate(value.shape))
        yield from ((f"{name}_stride{at}", int(it)) for at, it in enumerate(value.strides))
    elif isinstance(value, TensorDescriptor):
        from triton.backends.driver import decompose_descriptor

        base, *numbers = decompose_descriptor(value)
        yield name, base.array
        yield from ((f"{name}_{at}", int(number)) for at, number in enumerate(numbers))
    elif kind == "fp16":
        yield name, int(np.float16(value).view(np.uint16))
    elif kind == "bf16":
        yield name, struct.unpack("<HH", struct.pack("<f", value))[1]
    elif isinstance(value, int | float):
        yield name, float(value) if kind.startswith("fp") else int(value)
    else:
        raise TypeError(f"`{name}` must be a number, a NumPy array or a CPU tensor")
