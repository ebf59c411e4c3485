"""Triton kernels. Their results are held to NumPy, and their counters to an H100's."""

# Triton's decorators have no types, and a kernel's annotations are Triton's own.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-calls, allow-untyped-decorators

import runpy
from pathlib import Path

import numpy as np
import pytest
import triton
import triton.language as tl

import warplens

NOT_FOR_SHARING = "a secret beside the kernels"


@triton.jit
def add(out, x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n
    tl.store(out + at, tl.load(x + at, inside) + tl.load(y + at, inside), inside)


@triton.jit
def softmax(out, x, columns, temperature, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    base = tl.program_id(0) * columns
    row = tl.load(x + base + at, at < columns, other=-float("inf")) / temperature
    e = tl.exp(row - tl.max(row, 0))
    tl.store(out + base + at, e / tl.sum(e, 0), at < columns)


@triton.jit
def product(c, operands, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    a, b = operands
    rows = tl.program_id(0) * M + tl.arange(0, M)
    cols = tl.program_id(1) * N + tl.arange(0, N)
    total = tl.zeros([M, N], tl.float32)
    for start in range(0, n, K):
        ks = start + tl.arange(0, K)
        left = tl.load(a + rows[:, None] * n + ks[None, :])
        total = tl.dot(left, tl.load(b + ks[:, None] * n + cols[None, :]), total)
    tl.store(c + rows[:, None] * n + cols[None, :], total)


@triton.autotune([triton.Config({"BLOCK": 128}), triton.Config({"BLOCK": 256}, num_warps=8)], ["n"])
@triton.heuristics({"STEP": lambda args: args["out"].shape[1]})
@triton.jit
def mark_rows(out, n, BLOCK: tl.constexpr, STEP: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at * STEP, 1, at < n)


def blocks_for(n):
    return lambda meta: (triton.cdiv(n, meta["BLOCK"]),)


def random(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


# Measured on an H100. A length that 16 divides lets Triton load 16 bytes for each lane.
@pytest.mark.parametrize(("n", "measured"), [(4096, (64, 1024, 32)), (3999, (256, 4000, 128))])
def test_it_is_specialised_on_its_integers(n, measured):
    x, y, out = random(n), random(n)[::-1].copy(), np.zeros(n, np.float32)
    totals = warplens.run(add, blocks_for(n), args=(out, x, y, n), BLOCK=1024).totals
    assert np.array_equal(out, x + y)
    load = totals.global_load
    assert (load.requests, load.sectors, totals.global_store.requests) == measured


def test_it_is_specialised_on_its_pointers():
    x, out = random(1025), np.zeros(1024, np.float32)
    args = {"out": out, "x": x[1:], "y": random(1024), "n": 1024, "BLOCK": 1024}
    widths = {site.array: site.width for site in warplens.run(add, 1, args=args).sites}
    assert widths == {"out": 16, "x": 4, "y": 16}
    assert np.array_equal(out, x[1:] + random(1024))


def test_accesses_are_placed_in_the_python_source():
    result = warplens.run(add, 1, 64, (random(64), random(64), random(64), 64, 64))
    lines = Path(__file__).read_text().splitlines()
    assert {site.file for site in result.sites} == {"test_triton.py"}
    assert all("tl.store(out + at, tl.load" in lines[site.line - 1] for site in result.sites)
    assert result.report["launches"][0]["block"] == [64, 1, 1]


def test_a_load_of_several_lines_of_asm_stays_on_its_own_line():
    result = warplens.run(softmax, 1, args=(random(512), random(512), 512, 1.0, 512))
    (load,) = [site for site in result.sites if (site.space, site.op) == ("global", "load")]
    assert "row = tl.load(" in Path(__file__).read_text().splitlines()[load.line - 1]


def test_the_same_kernel_in_two_files_is_placed_in_each(tmp_path):
    text = "import triton, triton.language as tl\n@triton.jit\ndef k(x):\n    tl.store(x, 1)\n"
    for name in ("first.py", "second.py"):
        (tmp_path / name).write_text(text)
        kernel = runpy.run_path(str(tmp_path / name), run_name="kernels")["k"]
        (site,) = warplens.run(kernel, 1, args=(random(1),)).sites
        assert (site.file, site.line) == (name, 4)


def test_a_saved_scenario_has_the_kernel_and_nothing_around_it(tmp_path):
    warplens.run(softmax, 1, args=(random(8), random(8), 8, 1.0, 8)).save(tmp_path / "run.json")
    saved = (tmp_path / "run.json").read_text()
    assert "def softmax" in saved
    for private in (NOT_FOR_SHARING, str(Path(__file__).parent), "site-packages", ".debug_info"):
        assert private not in saved


def test_a_reduction_with_a_float_argument():
    x, out = random(4, 500), np.zeros((4, 500), np.float32)
    warplens.run(softmax, (4,), args=(out, x, 500, 0.5), BLOCK=512, num_warps=2)
    np.testing.assert_allclose(out, np.exp(2 * x) / np.exp(2 * x).sum(1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize("arch", ["ampere", "hopper"])
def test_a_product_on_tensor_cores(arch):
    a, b = (np.floor(random(64, 64 + k)[:, :64] * 8).astype(np.float16) for k in (0, 1))
    c = np.zeros((64, 64), np.float32)
    warplens.run(product, (2, 1), args=(c, (a, b), 64), arch=arch, M=32, N=64, K=32)
    assert np.array_equal(c, a.astype(np.float32) @ b.astype(np.float32))


def test_autotuning_runs_the_configuration_that_is_chosen():
    out = np.zeros((300, 3), np.int32)
    with pytest.warns(UserWarning, match="first of 2 configurations"):
        first = warplens.run(mark_rows, blocks_for(300), args=(out, 300))
    second = warplens.run(mark_rows, blocks_for(300), args=(out, 300), config=1)
    assert out.tolist() == [[1, 0, 0]] * 300
    launches = [result.report["launches"][0] for result in (first, second)]
    assert [(it["grid"][0], it["block"][0]) for it in launches] == [(3, 128), (2, 256)]


def test_a_wrong_launch_says_why():
    args = (random(8), random(8), random(8), 8)
    with pytest.raises(TypeError, match="add: missing a required argument: 'BLOCK'"):
        warplens.run(add, 1, args=args)
    with pytest.raises(ValueError, match="cannot be 96"):
        warplens.run(add, 1, 96, args, BLOCK=8)
    with pytest.raises(warplens.UnsupportedError, match="Volta and later"):
        warplens.run(add, 1, args=args, arch="fermi", BLOCK=8)


@triton.jit
def shifted(out, x, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    row, column = tl.program_id(0) * ROWS, tl.program_id(1) * COLUMNS
    out.store([row, column], x.load([row + 2, column]) + 1)


@triton.jit
def flipped(out, x, rows, columns, TILE: tl.constexpr):
    source = tl.make_tensor_descriptor(x, [rows, columns], [columns, 1], [TILE, TILE])
    target = tl.make_tensor_descriptor(out, [columns, rows], [rows, 1], [TILE, TILE])
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    target.store([column, row], source.load([row, column]).T)


def errors(result):
    return [it.message for it in result.findings if it.severity == "error"]


@pytest.mark.parametrize("arch", ["ampere", "hopper"])
@pytest.mark.parametrize(("padding", "outside"), [("zero", 0), ("nan", np.nan)])
def test_descriptors_from_the_host_may_be_views_of_one_array(arch, padding, outside):
    both = random(40, 200)
    x, out = both[:, 100:], both[:, :100]
    expected = np.vstack([x[2:], np.full((2, 100), outside, np.float32)]) + 1
    args = [warplens.tensor_descriptor(it, (16, 64), padding) for it in (out, x)]
    result = warplens.run(shifted, (3, 2), args=args, arch=arch, ROWS=16, COLUMNS=64)
    assert np.array_equal(out, expected, equal_nan=True)
    copies = {kind: it.shared_bytes for kind, it in result.totals.bulk.items()}
    assert copies == dict.fromkeys(["load", "store"] * (arch == "hopper"), 6 * 16 * 64 * 4)
    assert errors(result) == []


def test_an_array_that_no_descriptor_suits_says_why():
    with pytest.raises(ValueError, match="strides must be 16-byte aligned"):
        warplens.tensor_descriptor(random(8, 7), (8, 8))


def test_descriptors_that_the_kernel_makes():
    x, out = random(64, 80), np.zeros((80, 64), np.float32)
    result = warplens.run(flipped, (2, 3), args=(out, x, 64, 80), TILE=32)
    assert np.array_equal(out, x.T)
    assert errors(result) == []


def test_each_program_may_be_a_cluster():
    x, out = random(3, 2000), np.zeros((3, 2000), np.float32)
    result = warplens.run(softmax, 3, args=(out, x, 2000, 1.0), BLOCK=2048, num_ctas=2)
    np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)
    launch = result.report["launches"][0]
    assert (launch["grid"], launch["cluster"]) == ([6, 1, 1], [2, 1, 1])
    assert result.totals.remote_load.requests > 0
    assert errors(result) == []
