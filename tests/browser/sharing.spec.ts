import { writeFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { naiveTranspose } from "./support/kernels.ts";
import { commandLine, fragment, Playground, test } from "./support/playground.ts";
import { dist } from "./support/programs.ts";
import { serveFolder } from "./support/server.ts";

test("a readable link opens its scenario, and back and forward retrace the edits", async ({ page, playground }) => {
  await playground.open("expr=idx%2B1&arch=cc1.3");
  await expect(playground.transactions).toHaveCount(3);
  await playground.click("Kepler");
  await playground.expression.press("End");
  await playground.expression.pressSequentially("+7");
  await expect(page).toHaveURL(/expr=idx%2B1%2B7&arch=kepler/);
  await page.goBack();
  await expect(playground.expression).toHaveValue("idx+1");
  await expect(playground.transactions).toHaveCount(5);
  await page.goBack();
  await expect(playground.transactions).toHaveCount(3);
  await page.goForward();
  await page.goForward();
  await expect(playground.expression).toHaveValue("idx+1+7");
});

test("the address of a kernel and a step opens the same in another browser", async ({ page, playground, browser }) => {
  await playground.open({ source: naiveTranspose, grid: "2,2", block: "32,32", arg: "n=64" });
  await playground.fill("Step", "77");
  await expect(page).toHaveURL(/#v1=.*step=77/);
  const other = new Playground(await browser.newPage());
  await other.page.goto(page.url());
  await expect(other.page.locator(".position")).toContainText("step 77 of");
  await expect(other.editor).toContainText("tile[threadIdx.x][threadIdx.y]");
  await other.page.close();
});

test("a draft survives a reload, and a link that is opened and edited leaves it alone", async ({ page, playground }) => {
  await playground.open();
  await playground.fill("Index expression", "idx * 3 + (");
  await page.reload();
  await expect(playground.expression).toHaveValue("idx * 3 + (");

  await playground.open("expr=lane");
  await expect(playground.expression).toHaveValue("lane");
  await playground.open();
  await expect(playground.expression).toHaveValue("idx * 3 + (");

  await playground.open("expr=warp");
  await expect(playground.expression).toHaveValue("warp");
  await playground.fill("Index expression", "warp + 1");
  await playground.click("Open");
  await expect(page.locator(".drafts code")).toHaveText(["warp + 1", "idx * 3 + ("]);
  await playground.click(/^idx \* 3/);
  await expect(playground.expression).toHaveValue("idx * 3 + (");
});

const storageFaults = {
  full: () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  },
  blocked: () => {
    const get = () => {
      throw new DOMException("blocked", "SecurityError");
    };
    Object.defineProperty(window, "localStorage", { get });
  },
};

for (const [name, fault] of Object.entries(storageFaults)) {
  test(`storage that is ${name} loses nothing on screen`, async ({ page, playground }) => {
    await page.addInitScript(fault);
    await playground.open();
    await playground.fill("Index expression", "idx * 4");
    await expect(page.locator(".notice")).toContainText("full or blocked");
    await expect(playground.transactions).toHaveCount(4);
    await page.reload();
    await expect(playground.expression).toHaveValue("idx * 4");
  });
}

const badLinks = {
  damaged: ["v1=eJyrVirLzU", /damaged/],
  newer: ["v2=AAAA", /newer warplens/],
  oversized: [`expr=${"1".repeat(1_100_000)}`, /above the limit/],
  misspelt: ["expr=idx&blok=32", /blok/],
} as const;

for (const [name, [link, message]] of Object.entries(badLinks)) {
  test(`a link that is ${name} gets a clear message, and the page goes on`, async ({ page, playground }) => {
    await playground.open(link);
    await expect(page.locator(".notice")).toContainText(message);
    await expect(playground.transactions).toHaveCount(2);
    expect(page.url().endsWith(link)).toBe(true);
  });
}

test("a saved scenario runs on the command line and opens again", async ({ page, playground }) => {
  await playground.open({ expr: "idx * stride", arg: "stride=3", arch: "kepler" });
  await playground.click("Share");
  const buffer = await playground.download("Save the scenario");
  const path = test.info().outputPath("scenario.json");
  writeFileSync(path, buffer);
  expect(commandLine(["run", path])).toMatchObject({ totals: { global_load: { transactions: 12 } } });

  await playground.open();
  await playground.click("Open");
  await playground.field("Files to open").setInputFiles(path);
  await expect(playground.transactions).toHaveCount(12);
  await playground.click("Open");
  const cut = { name: "cut.json", mimeType: "application/json", buffer: buffer.subarray(0, 60) };
  await playground.field("Files to open").setInputFiles(cut);
  await expect(page.locator(".notice")).toContainText("not a valid scenario file");
  await expect(playground.expression).toHaveValue("idx * stride");
});

test("a picture is saved as SVG and as PNG", async ({ playground }) => {
  await playground.open();
  const svg = String(await playground.download("Save banks as SVG"));
  expect(svg).toMatch(/^<svg xmlns.*<style>.*data-view="banks"/s);
  const png = await playground.download("Save banks as PNG");
  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  expect(png.readUInt32BE(16)).toBe(2 * Number(/ width="(\d+)"/.exec(svg)?.[1]));
});

test("pictures that are saved at the same moment keep their own names", async ({ page, playground }) => {
  await playground.open();
  const names: string[] = [];
  page.on("download", (download) => names.push(download.suggestedFilename()));
  const buttons = playground.button(/^Save (transactions|banks) as (SVG|PNG)$/);
  await buttons.evaluateAll((all: HTMLElement[]) => all.forEach((button) => button.click()));
  const expected = ["banks.png", "banks.svg", "transactions.png", "transactions.svg"];
  await expect.poll(() => names.toSorted()).toEqual(expected.map((name) => `warplens-${name}`));
});

test("Share copies Markdown, and previews the embed as it is chosen", async ({ page, playground, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await playground.open({ expr: "idx + 1", arch: "cc1.3" });
  await playground.click("Share");
  await playground.click("Copy as Markdown");
  const markdown = await page.evaluate(() => navigator.clipboard.readText());
  expect(markdown).toContain("| 1 | 3 | 128 | 224 |");
  expect(markdown).toContain(page.url());

  const preview = page.frameLocator(".preview");
  await expect(preview.locator(".transaction")).toHaveCount(3);
  await playground.unfold("Choose what it shows");
  await playground.click("banks");
  await expect(playground.field("Embed")).toHaveValue(/<warp-lens expr="idx \+ 1" arch="cc1.3" views="banks">/);
  await expect(preview.locator(".picture")).toHaveAttribute("data-picture", "banks");
});

test("markup in source, names and output stays text", async ({ page, playground }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const source = `#include "<img>.h"
    __global__ void k(float* a) { a[threadIdx.x * 2 /* ${markup} */] = 0; printf("${markup}"); }`;
  await playground.open({ source, header: "<img>.h=// </script>", grid: "1", block: "1" });
  await expect(page.locator(".stdout")).toHaveText(markup);
  await expect(playground.button("<img>.h")).toBeVisible();
  for (const view of ["Timeline", "Counters", "Compare", "Share"]) {
    await playground.click(view);
    await expect(page.locator("body img, body script:not([type=module])")).toHaveCount(0);
  }
  expect(await playground.field("Embed").inputValue()).not.toContain("<img");
});

test("the site works under a sub-path, and in plain and sandboxed frames", async ({ page, playground }) => {
  const site = await serveFolder(dist, "deep/path/");
  try {
    const address = `${site.url}#${fragment({ expr: "idx + 1", arch: "cc1.3" })}`;
    await page.goto(address);
    await expect(playground.transactions).toHaveCount(3);
    const kernel = `${site.url}#${fragment({ source: naiveTranspose })}`;
    await page.goto(`${site.url}lessons.json`);
    await page.setContent(`<iframe id="plain" width="700" height="480" src="${address}"></iframe>
      <iframe id="boxed" sandbox="allow-scripts" width="700" height="480" src="${kernel}"></iframe>`);
    const plain = page.frameLocator("#plain");
    await expect(plain.locator(".transaction")).toHaveCount(3);
    expect(await plain.locator("body").evaluate((body) => body.scrollHeight)).toBeLessThanOrEqual(480);
    await expect(plain.getByRole("link", { name: "Open in the playground" })).toHaveAttribute("href", address);
    await expect(page.frameLocator("#boxed").locator(".cm-editor .badge.warning")).toHaveText("32×");
  } finally {
    site.close();
  }
});
