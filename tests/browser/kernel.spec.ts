import { expect } from "@playwright/test";

import { naiveTranspose } from "./support/kernels.ts";
import { test } from "./support/playground.ts";

test("a pasted naive transpose is conflict-free after one click, and undo takes it back", async ({ page, playground }) => {
  await playground.open();
  await playground.paste(playground.expression, naiveTranspose);
  await playground.settled();
  const conflicts = page.locator("[data-picture=banks] .pass[data-conflict=true]");
  await expect(conflicts).toHaveCount(31);
  await expect(page.locator(".site").first()).toContainText("tile[threadIdx.x][threadIdx.y]");
  await expect(page.locator(".badges .badge.warning")).toHaveText("32×");

  await playground.click("Apply");
  await expect(page.locator(".finding[data-kind=bank-conflict]")).toHaveCount(0);
  await expect(conflicts).toHaveCount(0);
  await expect(playground.editor).toContainText("^");
  await playground.click("Counters");
  expect((await playground.table("shared")).map((row) => row[3])).toEqual(["0", "0", "0"]);

  await playground.click("Undo");
  await expect(playground.editor).not.toContainText("^");
  await playground.unfold("See the change");
  await expect(page.locator(".diff del").first()).toContainText("tile[");
});

test("the launch form says what was inferred and what assumed", async ({ page, playground }) => {
  const source = `__global__ void scale(float* a, int n, int step) { a[(blockIdx.x * 64 + threadIdx.x) * step] = n; }
    void run(float* a, int step) { int n = 200; scale<<<(n + 63) / 64, 64>>>(a, n, step); }`;
  await playground.open({ source });
  const origin = (name: string) => page.locator("label", { has: playground.field(name) }).locator(".origin");
  await expect(playground.field("Grid")).toHaveValue("4");
  await expect(origin("Grid")).toHaveText("inferred");
  await expect(playground.field("n")).toHaveValue("200");
  await expect(origin("step")).toHaveText("assumed");
  await playground.fill("step", "8");
  await expect(origin("step")).toHaveCount(0);
  await expect(playground.transactions).toHaveCount(32);
});

test("a fault in the first run leaves its arguments and buffers in reach", async ({ playground }) => {
  const source = "__global__ void k(char* a, int* by, int offset) { *(int*)(a + by[0] + offset) = 1; }";
  await playground.open({ source, arg: "offset=1" });
  await expect(playground.problems).toContainText(/align/);
  await playground.unfold("Buffers and their contents");
  await playground.fill("Contents of by", "2");
  await expect(playground.problems).toContainText(/align/);
  await playground.fill("offset", "2");
  await expect(playground.problems).toHaveCount(0);
});

test("a division by zero is a finding, and the run goes on", async ({ page, playground }) => {
  await playground.open({ source: "__global__ void k(int* a) { a[threadIdx.x] = 7 / threadIdx.x; }", grid: "1", block: "32" });
  await expect(page.locator(".finding[data-kind=division-by-zero]")).toBeVisible();
  await expect(playground.transactions).toHaveCount(4);
});

test("when a file's first kernel does not compile, its others are offered", async ({ playground }) => {
  const source = `__global__ void broken(float* a) { a[0] = thrust::reduce(a); }
    __global__ void strided(float* a) { a[threadIdx.x * 32] = 1; }`;
  await playground.open({ source });
  await expect(playground.problems).toContainText("thrust::reduce");
  await playground.click("strided");
  await expect(playground.problems).toHaveCount(0);
  await expect(playground.transactions).toHaveCount(32);
});

test("an undefined constant becomes a field that keeps the focus", async ({ playground }) => {
  await playground.open({ source: "__global__ void k(float* a) { a[threadIdx.x * STEP] = 1; }", block: "32" });
  await expect(playground.problems).toContainText("STEP");
  await playground.field("STEP").pressSequentially("16", { delay: 150 });
  await expect(playground.field("STEP")).toBeFocused();
  await expect(playground.transactions).toHaveCount(32);
});

test("a gather is filled, bounded and inspected", async ({ page, playground }) => {
  const source = "__global__ void k(float* out, const int* at) { out[at[threadIdx.x]] = threadIdx.x; }";
  await playground.open({ source, grid: "1", block: "32" });
  await expect(page.locator(".finding[data-kind=unfilled-data]")).toBeVisible();
  await playground.fill("Contents of at", "31 - i");
  await playground.click("Inspect");
  expect((await playground.table("contents"))[0]).toEqual(["0", "31", "30", "29", "28", "27", "26", "25", "24"]);
  await playground.fill("Size of out", "31");
  await expect(page.locator(".finding[data-kind=out-of-bounds]")).toBeVisible();
});

test("an access, a block, a warp and an iteration choose the request", async ({ page, playground }) => {
  await playground.open();
  await playground.click("Kernel");
  await playground.click(/^✓\s*in\[/);
  await playground.fill("block", "1");
  await playground.fill("warp", "2");
  await playground.fill("iteration", "3");
  // Row 2 + 3 * 8 of the second tile across.
  await expect(playground.transactions).toHaveAttribute("data-start", String(4 * (26 * 128 + 32)));
  await expect(page.locator(".current-line")).toContainText("= in[");
  await playground.fill("iteration", "4");
  await expect(page.locator(".transport")).toContainText("no such request");
});

test("dropped files become the program and its headers", async ({ page, playground }) => {
  await playground.open();
  await playground.drop({
    "step.h": "#define STEP 2\r\n",
    "main.cu": '\ufeff#include "step.h"\r\n__global__ void k(float* a) { a[threadIdx.x * STEP] = 0; }',
  });
  await expect(page.locator(".site")).toContainText("50%");
  await playground.click("step.h");
  await playground.editor.fill("#define STEP 4");
  await expect(page.locator(".site")).toContainText("25%");
});

test("a dropped project is one program, without its Makefile", async ({ page, playground, browser }) => {
  await playground.open();
  await playground.drop({
    Makefile: "all:\n\tnvcc main.cu k.cu",
    "k.cu": '#include "k.cuh"\n__global__ void k(float* a) { a[threadIdx.x * 2] = 0; }',
    "k.cuh": "__global__ void k(float* a);",
    "main.cu": '#include "k.cuh"\nint main() { float* a; cudaMalloc(&a, 512); k<<<1, 64>>>(a); }',
  });
  await expect(page.locator(".site")).toContainText(/k.cu, line 2.*2 requests, 16 transactions/);
  await expect(page.locator(".files [aria-pressed]")).toHaveText(["main.cu", "k.cu", "k.cuh"]);
  await expect(page.locator(".notice")).toContainText("Left out: Makefile.");
  await playground.settled();
  const other = await browser.newPage();
  await other.goto(page.url());
  await expect(other.locator(".site")).toContainText("k.cu, line 2");
  await other.close();
});

test("a dropped file that is no program leaves the page as it was", async ({ page, playground }) => {
  await playground.open();
  await playground.drop({ "cat.png": "\x89PNG" });
  await expect(page.locator(".notice")).toContainText("Left out: cat.png.");
  await expect(playground.expression).toHaveValue("idx + 1");
});

test("as compiled, adjacent shared loads are shown as one instruction", async ({ page, playground }) => {
  const source = `__global__ void k(float* out) {
    __shared__ __align__(16) float s[128];
    for (int i = 0; i < 4; i++) s[threadIdx.x + 32 * i] = i;
    __syncthreads();
    int at = 4 * threadIdx.x;
    out[threadIdx.x] = s[at] + s[at + 1] + s[at + 2] + s[at + 3];
  }`;
  await playground.open({ source, grid: "1", block: "32" });
  await expect(page.locator(".site", { hasText: "3 conflicts" })).toHaveCount(4);
  await playground.click("As compiled");
  await expect(page.locator(".site", { hasText: "3 conflicts" })).toHaveCount(0);
  await expect(page.locator(".site .merged", { hasText: "s[at + 3]" })).toContainText("s[at + 1]");
});

test("counters have their era's names, and say what replaced the others", async ({ playground }) => {
  await playground.open({ expr: "idx + 1", arch: "cc1.3" });
  await playground.click("Counters");
  expect((await playground.table("counters")).find(([name]) => name === "gld_64b")?.[1]).toBe("1");
  expect((await playground.table("unavailable")).map(([name]) => name)).toContain("gld_incoherent");
  expect(await playground.table("arithmetic")).not.toEqual([]);
  expect((await playground.table("occupancy"))[0]).toContain("8 of 32");
});

test("CUDA's own keywords and types are coloured", async ({ page, playground }) => {
  await playground.open({ source: "__global__ void k(float4* a) { a[0].x = 1; } // __shared__" });
  await expect(page.locator(".tok-keyword")).toHaveText(["__global__"]);
  await expect(page.locator(".tok-typeName").last()).toContainText("float4");
});

test("on a phone, choosing an access brings its picture into view", async ({ page, playground }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await playground.open({ source: naiveTranspose });
  await page.locator(".site").last().click();
  await expect(page.locator(".picture svg").first()).toBeInViewport();
});

test("on a phone, the half of the banks that is left out is named", async ({ page, playground }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await playground.open({ expr: "idx * 32" });
  await expect(page.locator("[data-view=banks]")).toContainText("Banks 16 to 31 are not used.");
});

test("a texture's settings are folded away until they are wanted", async ({ page, playground }) => {
  const source = `__global__ void k(cudaTextureObject_t image, float* out, int y) {
    out[threadIdx.x] = tex2D<float>(image, threadIdx.x, y);
  }`;
  await playground.open({ source, grid: "1", block: "32" });
  await expect(playground.field("y")).toBeVisible();
  await expect(playground.field("image.pitch")).toBeHidden();
  // A row of 32 floats is 8 sectors of a CUDA array, and 4 of pitched memory.
  await expect(playground.transactions).toHaveCount(8);
  await playground.unfold("texture image");
  await playground.fill("image.pitch", "512");
  await expect(playground.transactions).toHaveCount(4);
  await page.reload();
  await expect(playground.field("image.pitch")).toBeVisible();
});
