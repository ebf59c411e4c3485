#!/usr/bin/env python3
"""Runs the rows of h100/hopper/*.jsonl on this machine's Hopper GPU, and says which differ.

A row is a function of a CUDA file, which makes one launch, or a launch of a PTX file. Needs what
measure.py needs, with CUDA 12.8 or later. Exits with 1 if a row differs or cannot run.
"""

import argparse
import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import (
    C_TYPES,
    LAUNCH_METRICS,
    RECORDED,
    REQUESTS,
    WAVEFRONTS,
    Row,
    differences,
    printed_rows,
    run,
)

FOLDER = RECORDED / "hopper"

# What the copy engine, L2 and the network of a cluster moved. These take many passes, so only the
# rows that have `traffic` get them. They vary a little from run to run.
TRAFFIC = {
    "copy_load_bytes": "l1tex__m_xbar2l1tex_read_bytes_mem_global_op_tma_ld",
    "copy_store_bytes": "l1tex__m_l1tex2xbar_write_bytes_mem_global_op_tma_st",
    "copy_reduce_bytes": "l1tex__m_l1tex2xbar_write_bytes_mem_global_op_tma_red",
    "remote_read_bytes": "l1tex__m_xbar2l1tex_read_bytes_mem_dshared",
    "remote_write_bytes": "l1tex__m_l1tex2xbar_write_bytes_mem_dshared",
    "remote_load_requests": REQUESTS + "dshared_op_ld",
    "remote_store_requests": REQUESTS + "dshared_op_st",
    "remote_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_dshared_op_ld",
    "remote_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_dshared_op_st",
    "shared_wavefronts": WAVEFRONTS.removesuffix("_op_"),
    "l2_read_sectors": "lts__t_sectors_srcunit_tex_op_read",
    "l2_write_sectors": "lts__t_sectors_srcunit_tex_op_write",
    "dram_read_bytes": "dram__bytes_read",
}

MAP_TYPES = {"float16": "FLOAT16", "bfloat16": "BFLOAT16", "float32": "FLOAT32", "int32": "INT32"}

DRIVER = r"""
#include <unistd.h>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string>
#include <vector>
#include <cuda_bf16.h>
namespace driver {
void check(cudaError_t error) {
  if (error) fprintf(stderr, "%%s\n", cudaGetErrorString(error)), _exit(1);
}
std::vector<std::function<std::string()>> digests;
template <class T> void record(const char* name, const T* device, size_t count) {
  digests.push_back([=] {
    std::vector<T> host(count);
    check(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += (i %% 251 + 1) * double(host[i]);
    char text[99];
    snprintf(text, sizeof text, "\"%%s\":%%.17g", name, sum);
    return std::string(text);
  });
}
}
#define RECORD(name, count) driver::record(#name, name, count)
#include "program.cuh"
%(programs)s
int main(int count, char** names) {
  cudaDeviceProp device;
  driver::check(cudaGetDeviceProperties(&device, 0)), driver::check(cudaFree(0));
  for (int at = 2; at < count; at++) {
    // A kernel that waits for ever ends the process.
    alarm(atoi(names[1]));
%(calls)s
    driver::check(cudaGetLastError()), driver::check(cudaDeviceSynchronize());
    std::string all;
    for (auto& digest : driver::digests) all += (all.empty() ? "" : ",") + digest();
    printf("{\"digests\":{%%s},\"device\":\"%%s\"}\n", all.c_str(), device.name), fflush(stdout);
    driver::digests.clear();
  }
}
"""


def braced(numbers: list[int]) -> str:
    return "{" + ", ".join(map(str, numbers)) + "}"


def parameter_code(at: int, param: Row) -> str:
    """C++ that declares `p{at}`. A buffer is recorded as `b{at}`."""
    kind = C_TYPES.get(param["scalar"], param["scalar"] + "_t")
    if "value" in param:
        return f"{kind} p{at} = {param['value']};"
    if "fill" not in param:
        return f"void* p{at}; cudaMalloc(&p{at}, {param['count']});"
    buffer = f"BUFFER({kind}, b{at}, {param['count']}, {param['fill']});"
    if "map" not in param:
        return f"{buffer} auto p{at} = b{at};"
    extents, box = param["map"]["extents"], param["map"]["box"]
    strides = ", ".join(f"{math.prod(extents[: axis + 1])} * sizeof({kind})" for axis in range(len(extents)))
    return f"""{buffer} CUtensorMap p{at};
  {{
    uint64_t extents[] = {braced(extents)}, strides[] = {{{strides}}};
    uint32_t box[] = {braced(box)}, steps[] = {{1, 1, 1, 1, 1}};
    map_encoder()(&p{at}, CU_TENSOR_MAP_DATA_TYPE_{MAP_TYPES[param["scalar"]]}, {len(box)}, b{at}, extents, strides,
      box, steps, {{}}, CUtensorMapSwizzle({[0, 32, 64, 128].index(param["map"]["swizzle"])}), {{}}, {{}});
  }}"""


def ptx_program(row: Row) -> str:
    parameters = "\n  ".join(parameter_code(at, param) for at, param in enumerate(row["params"]))
    addresses = ", ".join(f"&p{at}" for at in range(len(row["params"])))
    return f"""void {row["name"]}() {{
  {parameters}
  void* arguments[] = {{{addresses}}};
  cudaLibrary_t library;
  cudaKernel_t kernel;
  driver::check(cudaLibraryLoadData(&library, R"ptx({(FOLDER / row["file"]).read_text()})ptx", 0, 0, 0, 0, 0, 0));
  driver::check(cudaLibraryGetKernel(&kernel, library, "{row["kernel"]}"));
  driver::check(cudaFuncSetAttribute((void*)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {row["shared"]}));
  cudaLaunchAttribute cluster = {{cudaLaunchAttributeClusterDimension}};
  cluster.val.clusterDim = {braced(row["cluster"])};
  cudaLaunchConfig_t config = {{dim3{tuple(row["grid"])}, dim3{tuple(row["block"])}, {row["shared"]}, 0, &cluster,
                               {int(math.prod(row["cluster"]) > 1)}}};
  driver::check(cudaLaunchKernelExC(&config, (void*)kernel, arguments));
}}"""


def build(rows: list[Row], program: Path) -> None:
    files = sorted({row["file"] for row in rows if "params" not in row})
    programs = [f'#include "{file}"' for file in files] + [ptx_program(row) for row in rows if "params" in row]
    calls = [f'    if (!strcmp(names[at], "{row["name"]}")) {row["name"]}();' for row in rows]
    source = program.with_suffix(".cu")
    source.write_text(DRIVER % {"programs": "\n".join(programs), "calls": "\n".join(calls)})
    target = "-gencode=arch=compute_90a,code=sm_90a"
    run(["nvcc", "-std=c++17", target, "-w", f"-I{FOLDER}", str(source), "-o", str(program)])


def results(program: Path, rows: list[Row]) -> list[Row]:
    """Each row that runs, with its digests. A fault ends the process, so the rest get another."""
    done: list[Row] = []
    while rows:
        command = [str(program), "2", *(row["name"] for row in rows)]
        output = subprocess.run(command, capture_output=True, text=True, check=False)
        printed = printed_rows(output.stdout)
        done += [row | result for row, result in zip(rows, printed)]
        for failed in rows[len(printed) :][:1]:
            print(f"{failed['name']}: {output.stderr.strip() or 'it did not end'}", flush=True)
        rows = rows[len(printed) + 1 :]
    return done


def with_counters(program: Path, rows: list[Row], key: str, metrics: dict[str, str]) -> list[Row]:
    names = ",".join(f"{metric}.sum" for metric in metrics.values())
    options = ["--clock-control", "none", "--csv", "--print-units", "base", "--metrics", names]
    output = run(["ncu", *options, str(program), "0", *(row["name"] for row in rows)])
    launches: dict[str, Row] = {}
    for line in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        count = line["Metric Value"].replace(",", "")
        launches.setdefault(line["ID"], {})[line["Metric Name"]] = int(count) if count.isdigit() else None
    return [
        row | {key: {field: counts.get(f"{metric}.sum") for field, metric in metrics.items()}}
        for row, counts in zip(rows, launches.values())
    ]


def save(rows: list[Row], path: Path | None) -> None:
    if path:
        path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: all of h100/hopper/*.jsonl")
    parser.add_argument("--out", type=Path, help="a file to write the measured rows to")
    parser.add_argument("--build", type=Path, metavar="PROGRAM", help="only compile, which needs no GPU")
    parser.add_argument("--built", type=Path, metavar="PROGRAM", help="run what --build made")
    arguments = parser.parse_args()
    rows = [row for path in arguments.files or sorted(FOLDER.glob("*.jsonl")) for row in printed_rows(path.read_text())]
    with tempfile.TemporaryDirectory() as scratch:
        program = (arguments.build or arguments.built or Path(scratch) / "hopper").resolve()
        if not arguments.built:
            build(rows, program)
        if arguments.build:
            return 0
        measured = results(program, rows)
        save(measured, arguments.out)
        measured = with_counters(program, measured, "h100", LAUNCH_METRICS["h100"])
        save(measured, arguments.out)
        if marked := [row for row in measured if "traffic" in row]:
            counted = {row["name"]: row for row in with_counters(program, marked, "traffic", TRAFFIC)}
            save([counted.get(row["name"], row) for row in measured], arguments.out)
    recorded = {row["name"]: {key: row[key] for key in ["digests", "h100"] if key in row} for row in rows}
    found = [f"{row['name']}: {it}" for row in measured for it in differences(recorded[row["name"]], row)]
    print("\n".join(found) or f"{len(measured)} of {len(rows)} rows ran, and none differs")
    return 1 if found or len(measured) < len(rows) else 0


if __name__ == "__main__":
    sys.exit(main())
