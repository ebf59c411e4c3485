import { readdirSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { test } from "./support/playground.ts";
import { root } from "./support/programs.ts";

test("Compare puts every generation side by side, and opens one", async ({ page, playground }) => {
  await playground.open({ expr: "idx + 1", arch: "fermi" });
  await playground.click("Compare");
  const rows = await playground.table("compare");
  const figures = (name: string) => rows.find(([device]) => device?.startsWith(name))?.slice(1, 3);
  expect(["CC 1.1", "CC 1.3", "Fermi", "Kepler"].map(figures)).toEqual([
    ["32", "1,024"],
    ["3", "224"],
    ["2", "256"],
    ["5", "160"],
  ]);
  await expect(page.locator(".glimpse svg")).toHaveCount(rows.length);
  await page.locator("[data-table=compare] button", { hasText: "Hopper" }).click();
  await expect(playground.field("Other devices")).toHaveValue("hopper");
});

test("a pinned baseline shows each edit's difference", async ({ playground }) => {
  await playground.open({ expr: "idx + 1", arch: "fermi" });
  await playground.click("Pin as baseline");
  await playground.fill("Index expression", "idx");
  expect((await playground.table("baseline")).map((row) => row.slice(1))).toContainEqual(["256", "128", "−128"]);
});

test("a click on a sweep's point opens that value on that device", async ({ page, playground }) => {
  await playground.open({ expr: "idx * stride", arch: "fermi" });
  await playground.click("Sweep");
  await playground.fill("Values", "1..4");
  await expect(page.locator("[data-arch='cc1.1'][data-x]")).toHaveCount(4);
  await page.locator("[data-arch='cc1.1'][data-x='3']").click();
  await expect(playground.field("stride")).toHaveValue("3");
  await expect(playground.button("CC 1.0/1.1")).toHaveAttribute("aria-pressed", "true");
  await expect(playground.transactions).toHaveCount(32);
});

test("a sweep's points are read and opened by keyboard", async ({ page, playground }) => {
  await playground.open({ expr: "idx * stride", arch: "fermi" });
  await playground.click("Sweep");
  await playground.fill("Values", "1..4");
  await playground.button("Save sweep as PNG").focus();
  const readout = page.locator(".lane-readout");
  for (const [key, words] of [
    ["Tab", "CC 1.1, stride = 1: 100"],
    ["End", "CC 1.1, stride = 4: 12.5"],
    ["ArrowUp", "Hopper, stride = 4: 25"],
    ["ArrowDown", "CC 1.1, stride = 4: 12.5"],
    ["ArrowDown", "CC 1.3, stride = 4: 25"],
    ["ArrowLeft", "CC 1.3, stride = 3: 33.3"],
  ] as const) {
    await page.keyboard.press(key);
    await expect(readout).toHaveText(words);
  }
  await expect(page.locator(".point.lit")).toHaveAttribute("data-x", "3");
  await page.keyboard.press("Enter");
  await expect(playground.field("stride")).toHaveValue("3");
  await expect(playground.button("CC 1.2/1.3")).toHaveAttribute("aria-pressed", "true");
  await expect(playground.button("Undo")).toBeFocused();
  await expect(readout).toBeEmpty();
});

test("neither the gutter nor the accesses give a prediction away", async ({ page, playground }) => {
  await playground.open("lesson=stale-reads&part=4");
  await expect(playground.editor).toContainText("atomicExch");
  await expect(page.locator(".badge, .mark.error")).toHaveCount(0);
  await playground.click("Skip the question");
  await expect(page.locator(".mark.error").first()).toBeVisible();
  await expect(page.locator(".site").first()).toBeVisible();
});

test("a lesson asks before it shows, and the address follows it", async ({ page, playground }) => {
  await playground.open();
  await playground.click("Lessons");
  await playground.click(/^Strides/);
  await expect(playground.transactions).toHaveCount(4);
  await playground.click("Next");
  await expect(playground.transactions).toHaveCount(8);
  await expect(page).toHaveURL(/#lesson=strides&part=2$/);
  await playground.click("Next");
  await expect(playground.transactions).toHaveCount(8);
  await playground.click("125 times as many");
  await expect(page.locator(".verdict")).toContainText("Not quite");
  await expect(playground.field("stride")).toHaveValue("1000");
  await page.reload();
  await expect(page.locator(".lesson")).toContainText("3 of");
  await page.goBack();
  await expect(page.locator(".lesson")).toContainText("2 of");
});

test("one piece of advice is shown once, however many accesses need it", async ({ page, playground }) => {
  await playground.open("lesson=scan");
  await expect(page.locator(".finding:visible")).toHaveCount(1);
  await expect(page.locator(".cure:visible")).toHaveText("Skew or swizzle the index.");
});

test("a lesson that does not exist is named", async ({ page, playground }) => {
  await playground.open("lesson=no-such");
  await expect(page.locator(".notice")).toContainText("no-such");
  await expect(playground.transactions).toHaveCount(2);
});

test("every step of every lesson draws a picture", async ({ page, playground }) => {
  test.slow();
  for (const file of readdirSync(join(root, "web/lessons"))) {
    await playground.open({ lesson: file.replace(".toml", "") });
    await expect(page).toHaveURL(new RegExp(file.replace(".toml", "")));
    for (let more = true; more; ) {
      await expect(page.locator(".lesson")).toBeVisible();
      if (await playground.button("Skip the question").isVisible()) await playground.click("Skip the question");
      await expect(page.locator(".outcome:not([inert]) .picture svg").first(), file).toBeVisible();
      more = await playground.button("Next").isVisible();
      if (more) await playground.click("Next");
    }
  }
});

test("Compare and Sweep say why a device has no figures", async ({ page, playground }) => {
  await playground.open({ expr: "idx * stride", block: "1024" });
  await playground.click("Compare");
  const table = await page.locator("[data-table=compare] table").boundingBox();
  const reason = await page.getByRole("cell", { name: "too large" }).first().boundingBox();
  expect(reason?.width).toBeGreaterThan((table?.width ?? Infinity) / 2);
  await playground.click("Sweep");
  await playground.fill("Values", "1..4");
  // CC 1.1 and CC 1.3 allow 512 threads.
  await expect(page.locator(".study")).toContainText("8 points could not run. On CC 1.1 with stride = 1, a block");
});
