#!/usr/bin/env python3
"""Compiles the sources in h100/ptx or h100/hopper to the PTX files that their rows name.

Needs no GPU, but nvcc on the PATH, and the packages triton and numba-cuda. A file that exists is kept.
"""

import argparse
import importlib
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Row = dict[str, Any]

FOLDER = Path(__file__).resolve().parent / "h100" / "ptx"

TRITON_TYPES = {"float32": "fp32", "float16": "fp16", "bfloat16": "bf16", "int32": "i32", "int8": "i8"}


def compile_cuda(source: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "kernel.ptx"
        command = ["nvcc", "-std=c++17", "-arch=sm_90", "-w", "-ptx", str(source), "-o", str(output)]
        subprocess.run(command, check=True)
        return output.read_text()


def from_nvcc(row: Row) -> str:
    return compile_cuda(FOLDER / Path(row["file"]).with_suffix(".cu"))


def compile_cuda_kernels(folder: Path) -> None:
    """The kernels of h100/kernels, with each template as its rows instantiate it."""
    kernels: dict[str, set[str]] = {}
    for name in ["kernels", "rules", "compiled", "held_out"]:
        for row in map(json.loads, (FOLDER.parent / f"{name}.jsonl").read_text().splitlines()):
            kernels.setdefault(row["file"], set()).add(f"(void*){row['kernel']}")
    folder.mkdir(parents=True, exist_ok=True)
    for file, names in kernels.items():
        wrapper = folder / file
        instances = ", ".join(sorted(names))
        wrapper.write_text(f'#include "{FOLDER.parent / "kernels" / file}"\nvoid* instances[] = {{{instances}}};\n')
        wrapper.with_suffix(".ptx").write_text(compile_cuda(wrapper))


def from_triton(row: Row) -> str:
    """Specialises the kernel as a launch with the row's arguments would, and completes the row."""
    triton = importlib.import_module("triton")
    target = importlib.import_module("triton.backends.compiler").GPUTarget("cuda", 90, 32)
    function = getattr(importlib.import_module("triton_kernels"), row["function"])
    constants = {name: value for name, value in row["constants"].items() if name in function.arg_names}
    options = {name: value for name, value in row["constants"].items() if name not in constants}
    signature, hints = dict.fromkeys(function.arg_names, "constexpr"), {}
    for position, (name, param) in enumerate(zip(function.arg_names, row["params"])):
        if name not in constants and param["scalar"] in TRITON_TYPES:
            signature[name] = "*" * ("count" in param) + TRITON_TYPES[param["scalar"]]
            if param.get("value", 0) % 16 == 0:
                hints[(position,)] = [["tt.divisibility", 16]]
    source = triton.compiler.ASTSource(function, signature, constants, hints)
    compiled = triton.compile(source, target=target, options=options)
    row.update(shared=compiled.metadata.shared, block=[32 * compiled.metadata.num_warps, 1, 1])
    ptx: str = compiled.asm["ptx"]
    return ptx.replace(f"{FOLDER}/", "").replace(f"{Path(triton.__path__[0]).parent}/", "")


def from_triton_for_hopper(row: Row) -> str:
    """Turns the row's `arguments`, of which a matrix with a `tile` is a descriptor, into `params`."""
    triton = importlib.import_module("triton")
    target = importlib.import_module("triton.backends.compiler").GPUTarget("cuda", 90, 32)
    function = getattr(importlib.import_module("triton_kernels"), row["function"])
    constants = {name: value for name, value in row["constants"].items() if name in function.arg_names}
    options = {name: value for name, value in row["constants"].items() if name not in constants}
    signature, hints = dict.fromkeys(function.arg_names, "constexpr"), {}
    arguments = row.pop("arguments")
    for position, (name, argument) in enumerate(zip(function.arg_names, arguments)):
        kind = TRITON_TYPES[argument["scalar"]]
        if "tile" in argument:
            signature[name] = f"tensordesc<{kind}{argument['tile']}>"
        else:
            signature[name] = "*" * ("count" in argument) + kind
            hints[(position,)] = [["tt.divisibility", 16]] * (argument.get("value", 0) % 16 == 0)
    source = triton.compiler.ASTSource(function, signature, constants, hints)
    with triton.knobs.compilation.scope():
        triton.knobs.compilation.disable_line_info = True
        # A driver of CUDA 13.0 loads no later PTX.
        compiled = triton.compile(source, target=target, options=options | {"ptx_version": 90})
    metadata, params = compiled.metadata, []
    layouts = iter(metadata.tensordesc_meta or [])
    for argument in arguments:
        params.append(argument)
        if argument.pop("tile", None):
            (height, width), layout = argument.pop("shape"), next(layouts)
            box, swizzle = layout["block_size"][::-1], [0, 32, 64, 128][layout["swizzle"]]
            argument.update(count=height * width, map={"extents": [width, height], "box": box, "swizzle": swizzle})
            numbers = [("int32", height), ("int32", width), ("int64", width), ("int64", 1)]
            params += [{"scalar": scalar, "value": value} for scalar, value in numbers]
    row["grid"][0] *= metadata.num_ctas
    scratch, null = metadata.global_scratch_size * math.prod(row["grid"]), {"scalar": "int64", "value": 0}
    params += [{"scalar": "uint8", "count": scratch} if scratch else null, null]
    row.update(kernel=row["function"], cluster=[metadata.num_ctas, 1, 1], params=params)
    row.update(shared=metadata.shared, block=[32 * metadata.num_warps, 1, 1])
    ptx: str = compiled.asm["ptx"]
    return ptx


def from_numba(row: Row) -> str:
    cuda, types = importlib.import_module("numba.cuda"), importlib.import_module("numba.types")
    function = getattr(importlib.import_module("numba_kernels"), row["function"])
    signature = tuple(types.Array(types.float32, len(shape), "C") for shape, _ in row["arrays"])
    ptx: str = cuda.compile_ptx(function, signature, cc=(9, 0), lineinfo=True)[0]
    row["kernel"] = ptx.split(".entry ")[1].split("(")[0]
    return ptx.replace(f"{FOLDER}/", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--rows", type=Path, help="a file of rows, which is completed in place")
    choice.add_argument("--kernels", type=Path, metavar="FOLDER", help="compile h100/kernels into it instead")
    arguments = parser.parse_args()
    if arguments.kernels:
        compile_cuda_kernels(arguments.kernels)
        return
    path = arguments.rows
    folder = path.resolve().parent
    sys.path.insert(0, str(folder))
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    producers = {"nvcc": from_nvcc, "triton": from_triton, "numba": from_numba}
    for row in rows:
        if not (folder / row["file"]).exists():
            producer = from_triton_for_hopper if "arguments" in row else producers[row["producer"]]
            (folder / row["file"]).write_text(producer(row))
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


if __name__ == "__main__":
    main()
