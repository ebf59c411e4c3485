import { expect, type Page } from "@playwright/test";

import { type Playground, test } from "./support/playground.ts";

/** Holds each patched picture to what the browser's own parser makes of its exported markup. */
async function expectAsExported(page: Page, playground: Playground): Promise<void> {
  const pictures = await page.locator(".picture svg").all();
  expect(pictures.length).toBeGreaterThan(2);
  for (const picture of pictures) {
    const view = String(await picture.getAttribute("data-view"));
    const exported = (await playground.download(`Save ${view} as SVG`)).toString();
    const [shown, parsed] = await picture.evaluate((svg, markup) => {
      const outline = (node: Node | null): unknown =>
        node instanceof Element
          ? [
              node.namespaceURI,
              node.tagName,
              [...node.attributes].map(({ name, value }) => `${name}=${value}`).sort(),
              [...node.childNodes].map(outline),
            ]
          : node?.nodeValue;
      const file = new DOMParser().parseFromString(markup, "image/svg+xml");
      return [svg, file.querySelector("[data-view]")].map((root) => JSON.stringify(outline(root), null, 1));
    }, exported);
    expect(shown, view).toBe(parsed);
  }
}

test("pictures that are patched edit after edit equal ones drawn afresh", async ({ page, playground }) => {
  await playground.open();
  for (const index of ["idx + 2", "idx * 33", "0", "lane < 5 && idx > 1 ? idx & 3 : 31 - idx", "idx"]) {
    await playground.fill("Index expression", index);
    await expectAsExported(page, playground);
  }
  await playground.click("CC 1.0/1.1");
  await expectAsExported(page, playground);
});

test("text that looks like an escape is patched in as it was typed", async ({ page, playground }) => {
  const source = (index: string) => `__global__ void k(float* a) {
    __shared__ float s[128];
    int lt = threadIdx.x;
    s[${index}] = a[lt];
  }`;
  await playground.open({ source: source("lt") });
  await playground.paste(playground.editor, source('lt * sizeof "&lt;" / 5 * 2'));
  await expect(page.locator("[data-view=tile]")).toContainText('"&lt;"');
  await playground.settled();
  await expectAsExported(page, playground);
});

test("an edit keeps the shapes that it does not change", async ({ page, playground }) => {
  await playground.open();
  const lane = await page.locator("[data-view=transactions] [data-lane='0']").first().elementHandle();
  await playground.fill("Index expression", "idx + 2");
  expect(await lane.evaluate((shape) => shape.isConnected)).toBe(true);
});
