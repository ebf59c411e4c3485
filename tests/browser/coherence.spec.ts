import { expect } from "@playwright/test";

import { messagePassing } from "./support/kernels.ts";
import { test } from "./support/playground.ts";

const lastWriter = `__global__ void last(int* x) {
    *x = blockIdx.x + 1;
    __threadfence();
    if (atomicAdd(x + 64, 1) == 1) printf("x is %d\\n", *(volatile int*)x);
}`;

test("one steps to a stale read, applies a cure, and sees it go", async ({ page, playground }) => {
  await playground.open({ source: messagePassing, arch: "fermi" });
  await expect(page.locator(".stdout")).toHaveText("got 0");
  await playground.click("Jump to the first stale read");
  await expect(page.locator(".current-line")).toContainText("*data");
  await expect(page.locator("[data-picture=timeline]")).toContainText("stale in lane 0");
  const stale = page.locator(".copy[data-state=stale]");
  await expect(stale).toHaveCount(1);

  await playground.click("Step back");
  await expect(page.locator(".current-line")).not.toContainText("*data");
  await playground.click("Step forward");
  await expect(page.locator(".current-line")).toContainText("*data");

  await playground.click("Apply");
  await expect(page.locator(".stdout")).toHaveText("got 42");
  await expect(page.locator(".finding[data-kind=stale-read]")).toHaveCount(0);
  await expect(playground.button("Jump to the first stale read")).toHaveCount(0);
});

test("the timeline plays to its end, and its events can be clicked", async ({ page, playground }) => {
  await playground.open({ expr: "idx", grid: "3", arch: "fermi" });
  await playground.click("Timeline");
  await playground.click("Go to the start");
  await expect(page.locator(".copy")).toHaveCount(0);
  await playground.click("Play");
  await expect(page.locator(".position")).toHaveText("step 3 of 3");
  await expect(playground.button("Play")).toBeVisible();
  await page.locator("[data-step='2']").click();
  await expect(page.locator(".copy")).toHaveCount(2);
  await expect(page).toHaveURL(/step=2/);
});

test("with one SM there is one L1, and nothing goes stale", async ({ page, playground }) => {
  await playground.open({ source: messagePassing, arch: "fermi" });
  await playground.click("Timeline");
  await page.locator(".output").getByLabel("SMs").fill("1");
  await expect(page.locator(".stdout")).toHaveText("got 42");
});

test("other schedules give other results, each a click from its replay", async ({ page, playground }) => {
  await playground.open({ source: lastWriter, grid: "2", block: "1" });
  await expect(page.locator(".stdout")).toHaveText("x is 2");
  await playground.click("Timeline");
  await playground.click("Try other schedules");
  const interleaved = page.locator("[data-table=schedules] tr", { hasText: "the order of warps" });
  await expect(interleaved).toHaveCount(2);
  await interleaved.last().getByRole("button").click();
  await expect(page.locator(".stdout")).toHaveText("x is 1");
  await expect(page).toHaveURL(/schedule=/);
});

test("a warp stepped by hand changes who writes last", async ({ page, playground }) => {
  await playground.open({ source: lastWriter, grid: "2", block: "1" });
  await playground.click("Timeline");
  await playground.click("Go to the start");
  await playground.click("block 1 warp 0");
  await playground.click("block 0 warp 0");
  await expect(page.locator(".stdout")).toHaveText("x is 1");
  await expect(page).toHaveURL(/turns=1:0,0:0&step=2/);
});
