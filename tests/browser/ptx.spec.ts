// The editor holds only the lines in view, so these tests know a program by its results.

import { expect, type Page } from "@playwright/test";

import { inside, test as hosted, totals } from "./support/host.ts";
import { naiveTranspose, read } from "./support/kernels.ts";
import { Playground, test } from "./support/playground.ts";

const tritonAdd = read("tests/hardware/h100/ptx/triton_add.ptx");

/** Loads a tile of 32 by 8 floats through a tensor map, and writes its last element. */
const tileLoad = `.version 8.0
.target sm_90
.address_size 64
.visible .entry corner(.param .u64 out, .param .align 64 .b8 map[128]) {
    .reg .b64 %out, %map, %state;
    .reg .f32 %value;
    .reg .pred %done;
    .shared .align 128 .b8 tile[1024];
    .shared .align 8 .b64 arrived;
    mbarrier.init.shared.b64 [arrived], 1;
    fence.proxy.async;
    mov.b64 %map, map;
    cvta.param.u64 %map, %map;
    mbarrier.arrive.expect_tx.shared.b64 %state, [arrived], 1024;
    cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%map, {0, 0}], [arrived];
wait:
    mbarrier.try_wait.parity.shared.b64 %done, [arrived], 0;
    @!%done bra wait;
    ld.shared.f32 %value, [tile + 1020];
    ld.param.u64 %out, [out];
    st.global.f32 [%out], %value;
    ret;
}
`;

const mainFile = (page: Page) => page.getByRole("group", { name: "Files" }).getByRole("button").first();

async function expectTritonAdd(playground: Playground, file: string): Promise<void> {
  await expect(playground.field("Kernel")).toHaveAttribute("placeholder", "add");
  // Its `.reqntid`.
  await expect(playground.field("Block")).toHaveValue("128");
  await expect(playground.page.locator(".site").first()).toContainText("global");
  await expect(mainFile(playground.page)).toHaveText(file);
  await expect(playground.problems).toHaveCount(0);
  await playground.settled();
}

test("pasted PTX runs and is named as PTX, and Back leaves it", async ({ page, playground }) => {
  await playground.open({ expr: "idx + 3", arch: "hopper" });
  await playground.paste(playground.expression, tritonAdd);
  await expectTritonAdd(playground, "kernel.ptx");

  await playground.paste(playground.editor, naiveTranspose);
  await expect(playground.field("Kernel")).toHaveAttribute("placeholder", "transpose");
  await expect(mainFile(page)).toHaveText("kernel.cu");
  await playground.settled();

  await page.goBack();
  await expectTritonAdd(playground, "kernel.ptx");
  await page.goBack();
  await expect(playground.expression).toHaveValue("idx + 3");
});

test("a dropped PTX file keeps its name, and its link opens in a second tab", async ({ page, playground, browser }) => {
  await playground.open({ expr: "idx", arch: "hopper" });
  await playground.drop({ "add.ptx": tritonAdd });
  await expectTritonAdd(playground, "add.ptx");
  await playground.fill("Grid", "4");
  const summary = await playground.summary.textContent();

  const other = new Playground(await browser.newPage());
  await other.page.goto(page.url());
  await expectTritonAdd(other, "add.ptx");
  await expect(other.field("Grid")).toHaveValue("4");
  await expect(other.summary).toHaveText(summary ?? "");
  await other.page.close();
});

test("an error in PTX is shown at its line", async ({ playground }) => {
  await playground.open({ source: tileLoad.replace("ld.shared.f32", "ld.shard.f32"), arch: "hopper" });
  await expect(playground.problems.first()).toContainText("line 19");
  await expect(mainFile(playground.page)).toHaveText("kernel.ptx");
});

test("a tensor map and a cluster are given in the form, and kept by a link", async ({ page, playground }) => {
  await playground.open({ source: tileLoad, arch: "hopper", grid: "2", block: "1", fill: "in=i" });
  await playground.unfold("Cluster and tensor maps");
  await playground.fill("Tensor maps", "map=in:float:64x64");
  await expect(playground.field("Tensor maps")).toHaveAttribute("aria-invalid", "true");
  await playground.fill("Tensor maps", "map=in:float:64x64:box=32x8");
  await playground.fill("Cluster", "2");
  await expect(playground.problems).toHaveCount(0);

  const link = page.url();
  await page.goto("about:blank");
  await page.goto(link);
  await playground.settled();
  await expect(playground.field("Tensor maps")).toHaveValue("map=in:float:64x64:box=32x8");
  await expect(playground.field("Cluster")).toHaveValue("2");
  expect(await playground.table("bulk")).toEqual([["bulk load of in, line 15", "2", "2,048", "64"]]);
  await playground.unfold(/Buffers and their contents/);
  await page.locator(".buffer", { hasText: /^out/ }).getByRole("button", { name: "Inspect" }).click();
  // Row 7, column 31.
  await expect(page.locator(".contents td").first()).toHaveText(String(7 * 64 + 31));
});

hosted("an element runs a PTX file, and gives the sectors that an H100 counted", async ({ page, host }) => {
  host.file("add.ptx", tritonAdd);
  await page.goto(host.page(`${host.script}<warp-lens src="add.ptx" grid="4" args="3=4096"></warp-lens>`));
  const figure = page.locator("warp-lens");
  await expect.poll(async () => (await totals(figure))?.global_load.transactions).toBe(1024);
  await expect(inside(figure).locator(".transaction").first()).toBeVisible();
});

const foreign = [
  ["Triton", "import triton\n\n@triton.jit\ndef add(x_ptr):\n    tl.store(x_ptr, 1)\n", /a Triton kernel.*warplens\.run/s],
  ["Numba", "@cuda.jit\ndef clear(a):\n    a[cuda.grid(1)] = 0\n", /a Numba kernel.*compile_ptx/s],
  ["OpenCL", "__kernel void clear(__global int* a) {\n    a[get_global_id(0)] = 0;\n}\n", /OpenCL.*__global__/s],
] as const;

for (const [language, source, advice] of foreign) {
  test(`pasted ${language} is recognised, and the message says what to do`, async ({ playground }) => {
    await playground.open();
    await playground.paste(playground.expression, source);
    await expect(playground.problems).toHaveText([advice]);
    await playground.settled();

    await playground.open({ source: naiveTranspose });
    await expect(playground.problems).toHaveCount(0);
    await playground.paste(playground.editor, source);
    await expect(playground.problems).toHaveText([advice]);
  });
}
