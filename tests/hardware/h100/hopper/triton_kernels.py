"""Triton kernels with tensor descriptors and clusters. make_ptx.py compiles them."""

import triton
import triton.language as tl


@triton.jit
def doubled(out, x, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    corner = [tl.program_id(0) * ROWS, tl.program_id(1) * COLUMNS]
    out.store(corner, x.load(corner) * 2)


@triton.jit
def column_sums(out, x, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    out.atomic_add([0, tl.program_id(1) * COLUMNS], x.load([tl.program_id(0) * ROWS, tl.program_id(1) * COLUMNS]))


@triton.jit
def product(c, a, b, k, TILE: tl.constexpr, DEPTH: tl.constexpr):
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    sums = tl.zeros((TILE, TILE), tl.float32)
    for at in range(0, k, DEPTH):
        sums = tl.dot(a.load([row, at]), b.load([column, at]).T, sums)
    c.store([row, column], sums)


@triton.jit
def flipped(out, x, rows, columns, TILE: tl.constexpr):
    source = tl.make_tensor_descriptor(x, [rows, columns], [columns, 1], [TILE, TILE])
    target = tl.make_tensor_descriptor(out, [columns, rows], [rows, 1], [TILE, TILE])
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    target.store([column, row], source.load([row, column]).T)


@triton.jit
def less_the_mean(out, x, LENGTH: tl.constexpr):
    at = tl.program_id(0) * LENGTH + tl.arange(0, LENGTH)
    values = tl.load(x + at)
    tl.store(out + at, values - tl.sum(values) / LENGTH + 100)


@triton.jit
def product_by_pointers(c, a, b, n, k, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows, columns = tl.program_id(0) * TILE + tl.arange(0, TILE), tl.program_id(1) * TILE + tl.arange(0, TILE)
    depths = tl.arange(0, DEPTH)
    sums = tl.zeros((TILE, TILE), tl.float32)
    for at in range(0, k, DEPTH):
        left = tl.load(a + rows[:, None] * k + (at + depths)[None, :])
        sums = tl.dot(left, tl.load(b + (at + depths)[:, None] * n + columns[None, :]), sums)
    tl.store(c + rows[:, None] * n + columns[None, :], sums)


@triton.jit
def attend(out, q, k, v, length, ROWS: tl.constexpr, DEPTH: tl.constexpr):
    queries = q.load([tl.program_id(0) * ROWS, 0])
    sums = tl.zeros((ROWS, DEPTH), tl.float32)
    for at in range(0, length, ROWS):
        scores = tl.minimum(tl.dot(queries, k.load([at, 0]).T), 100.0)
        sums = tl.dot(scores.to(tl.float16), v.load([at, 0]), sums)
    out.store([tl.program_id(0) * ROWS, 0], sums)


@triton.jit
def persistent_product(c, a, b, n, TILE: tl.constexpr, DEPTH: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [n, n], [n, 1], [TILE, DEPTH])
    right = tl.make_tensor_descriptor(b, [n, n], [n, 1], [DEPTH, TILE])
    result = tl.make_tensor_descriptor(c, [n, n], [n, 1], [TILE, TILE])
    side = n // TILE
    for tile in range(tl.program_id(0), side * side, tl.num_programs(0)):
        row, column = tile // side * TILE, tile % side * TILE
        sums = tl.zeros((TILE, TILE), tl.float32)
        for at in range(0, n, DEPTH):
            sums = tl.dot(left.load([row, at]), right.load([at, column]), sums)
        result.store([row, column], sums)


@triton.jit
def largest_of_rows(out, x, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    tl.store(out + rows, tl.max(x.load([tl.program_id(0) * ROWS, 0]), 1))
