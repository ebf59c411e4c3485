import { execFileSync } from "node:child_process";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

import { inside, test, totals } from "./support/host.ts";
import { warplens } from "./support/programs.ts";

/** Three transactions. */
const misaligned = `<warp-lens expr="idx + 1" arch="cc1.3" views="transactions"></warp-lens>`;

const column = `__global__ void column(float* out) {
    __shared__ float tile[32][32]; // </pre> <img src="x"> &lt;

    for (int row = 0; row < 32; row++) tile[row][threadIdx.x] = row;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x][0];
}
`;

const figureOf = (page: Page) => page.locator("warp-lens").first();
const transactions = (figure: Locator) => inside(figure).locator(".transaction");

function set(figure: Locator, attributes: Record<string, string>): Promise<void> {
  return figure.evaluate((element, attributes) => {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  }, attributes);
}

/** The `detail` of the next such event, once `act` has been done. */
async function nextEvent(page: Page, type: string, act: () => Promise<unknown>): Promise<unknown> {
  const listener = await page.evaluateHandle((type) => {
    const event = new Promise<Event>((resolve) => document.addEventListener(type, resolve));
    return { detail: event.then((event) => (event as CustomEvent<unknown>).detail) };
  }, type);
  await act();
  return listener.evaluate(({ detail }) => detail);
}

test("two lines of HTML give a live figure, which asks no third origin for anything", async ({ page, host }) => {
  const address = host.page(host.script + misaligned);
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(address);
  await expect(transactions(figureOf(page))).toHaveCount(3);
  const strays = requests.filter((url) => url !== address && !url.startsWith(host.site) && url.startsWith("http"));
  expect(strays).toEqual([]);
});

test("without the summary, a finding says what was found", async ({ page, host }) => {
  await page.goto(host.page(`${host.script}<warp-lens lesson="stale-reads"></warp-lens>`));
  const race = inside(figureOf(page)).locator(".finding[data-kind=race]").first();
  await expect(race).toContainText("Nothing orders the two");
});

test("a lane's readout does not cover its picture", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned));
  const figure = inside(figureOf(page));
  await figure.locator(".drawing").focus();
  await expect(figure.locator(".lane-readout")).toContainText("Lane 0");
  const readout = await figure.locator(".lane-readout").boundingBox();
  const picture = await figure.locator(".drawing").boundingBox();
  expect(readout && readout.y + readout.height).toBeLessThan(picture?.y ?? 0);
});

test("changed attributes give the command line's report, and no history", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned));
  const figure = figureOf(page);
  await expect.poll(() => totals(figure)).toBeDefined();
  const entries = await page.evaluate(() => history.length);
  const attributes = { expr: "idx * stride + at", args: "stride=2, at=1", arch: "fermi", block: "64" };
  const report = await nextEvent(page, "report", () => set(figure, attributes));
  const flags = ["--arg", "stride=2", "--arg", "at=1", "--arch", "fermi", "--block", "64", "--json"];
  expect(report).toEqual(JSON.parse(execFileSync(warplens, ["expr", attributes.expr, ...flags], { encoding: "utf8" })));
  expect(await page.evaluate(() => history.length)).toBe(entries);
});

test("a bad attribute is named in the figure and in an event", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned));
  const figure = figureOf(page);
  await expect.poll(() => totals(figure)).toBeDefined();
  const failure = await nextEvent(page, "failure", () => set(figure, { block: "wide" }));
  expect(JSON.stringify(failure)).toContain("wide");
  await expect(inside(figure).getByText("wide").first()).toBeVisible();
});

test("it works under a strict content security policy", async ({ page, host }) => {
  const policy = `default-src 'none'; script-src ${host.site}; frame-src ${host.site}; require-trusted-types-for 'script'`;
  const complaints: string[] = [];
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(host.page(host.script + misaligned, { "Content-Security-Policy": policy }));
  await expect(transactions(figureOf(page))).toHaveCount(3);
  expect(complaints.filter((text) => text.includes("Content Security Policy"))).toEqual([]);
});

for (const sandbox of ["", `sandbox="allow-scripts"`]) {
  test(`a plain iframe works ${sandbox}`, async ({ page, host }) => {
    await page.goto(host.page(`<iframe ${sandbox} width="700" height="480" src="${host.site}#expr=idx%2B1&arch=cc1.3">`));
    await expect(page.frameLocator("iframe").locator(".transaction")).toHaveCount(3);
  });
}

test("the element works with a sandbox, and inside one", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned.replace("<warp-lens", "<warp-lens sandbox")));
  await expect.poll(() => totals(figureOf(page))).toMatchObject({ global_load: { transactions: 3 } });

  const nested = host.page(host.script + misaligned);
  await page.goto(host.page(`<iframe sandbox="allow-scripts" width="700" height="600" src="${nested}">`));
  await expect(transactions(page.frameLocator("iframe").locator("warp-lens"))).toHaveCount(3);
});

test("of twenty figures, only those near the viewport load", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned.repeat(20)));
  await expect(transactions(figureOf(page))).toHaveCount(3);
  expect(await page.locator("warp-lens iframe").count()).toBeLessThanOrEqual(5);

  const last = page.locator("warp-lens").last();
  await last.scrollIntoViewIfNeeded();
  await expect(transactions(last)).toHaveCount(3);
  await expect(page.locator("warp-lens").nth(10).locator("iframe")).toHaveCount(0);
});

test("it follows the host's theme unless it has its own", async ({ page, host }) => {
  const style = `<style>.night { background: #111; color: oklch(0.9 0 0) }
    @media (prefers-color-scheme: dark) { :root { color-scheme: dark } }</style>`;
  await page.goto(host.page(style + host.script + misaligned));
  const figure = figureOf(page);
  const root = inside(figure).locator("html");
  const expectTheme = async (theme: string) => {
    await expect(root).toHaveCSS("color-scheme", theme);
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  };
  await expect(transactions(figure)).toHaveCount(3);
  await expectTheme("light");
  await page.evaluate(() => document.body.classList.add("night"));
  await expectTheme("dark");
  await page.evaluate(() => document.body.classList.remove("night"));
  await expect(root).toHaveCSS("color-scheme", "light");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(root).toHaveCSS("color-scheme", "dark");
  await set(figure, { theme: "light" });
  await expect(root).toHaveCSS("color-scheme", "light");
});

test("it is as tall as its content, as that grows and shrinks", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned));
  const figure = figureOf(page);
  const spare = () => inside(figure).locator("body").evaluate((body) => Math.abs(innerHeight - body.clientHeight));
  for (const [views, pictures] of [["transactions,banks,caches", 3], ["banks", 1]] as const) {
    await set(figure, { views });
    await expect(inside(figure).locator("svg[data-view]")).toHaveCount(pictures);
    await expect.poll(spare).toBeLessThanOrEqual(1);
  }
});

test("the playground opens with what the figure shows", async ({ page, context, host }) => {
  await page.goto(host.page(host.script + misaligned));
  await expect(transactions(figureOf(page))).toHaveCount(3);
  await set(figureOf(page), { arch: "kepler" });
  await expect(transactions(figureOf(page))).toHaveCount(5);
  const opened = context.waitForEvent("page");
  await page.getByRole("link", { name: "Open in the playground" }).click();
  const playground = await opened;
  await expect(playground.locator(".transaction")).toHaveCount(5);
  await expect(playground.locator("svg[data-view=banks]")).toBeVisible();
});

test("it survives leaving the document and coming back", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned));
  await expect(transactions(figureOf(page))).toHaveCount(3);
  await figureOf(page).evaluate((figure) => {
    figure.remove();
    figure.setAttribute("arch", "fermi");
    document.body.append(figure);
  });
  await expect(transactions(figureOf(page))).toHaveCount(2);
  await page.evaluate((html) => (document.body.innerHTML = html), misaligned);
  await expect(transactions(figureOf(page))).toHaveCount(3);
});

test("each side believes only the other's window", async ({ page, host }) => {
  await page.goto(host.page(host.script + misaligned + misaligned));
  const figure = figureOf(page);
  const other = page.locator("warp-lens").last();
  await expect.poll(() => totals(other)).toBeDefined();
  await expect.poll(() => totals(figure)).toBeDefined();
  await nextEvent(page, "report", () =>
    inside(other).locator("html").evaluate(() => {
      parent.postMessage({ warplens: "report", report: { totals: "the other's" } }, "*");
    }),
  );
  expect(await totals(figure)).toMatchObject({ global_load: { transactions: 3 } });

  const theme = await inside(figure).locator("html").evaluate(async (root) => {
    postMessage({ warplens: "theme", theme: "dark" }, "*");
    await new Promise((heard) => addEventListener("message", heard));
    return getComputedStyle(root).colorScheme;
  });
  expect(theme).toBe("light");
});

test("a kernel's snippet runs, and without scripts its code stays", async ({ page, browser, host }) => {
  const flags = ["link", "-", "--block", "32", "--grid", "1", "--format", "html", "--site", host.site];
  const address = host.page(execFileSync(warplens, flags, { input: column, encoding: "utf8" }));
  await page.goto(address);
  await expect.poll(() => totals(figureOf(page))).toMatchObject({ shared_load: { wavefronts: 32 } });
  await expect(page.locator("pre")).toBeHidden();
  await expect(inside(figureOf(page)).locator("img[src=x]")).toHaveCount(0);

  await page.locator("pre").evaluate((pre) => (pre.textContent = pre.textContent.replace("[32][32]", "[32][33]")));
  await expect.poll(() => totals(figureOf(page))).toMatchObject({ shared_load: { wavefronts: 1 } });

  const plain = await browser.newPage({ javaScriptEnabled: false });
  await plain.goto(address);
  await expect(plain.locator("pre")).toBeVisible();
  expect(await plain.locator("pre").textContent()).toBe(column);
  await plain.close();
});

test("the editor takes the room that the figure has", async ({ page, host }) => {
  const source = `${"// A line.\n".repeat(14)}__global__ void k(float* a) { a[threadIdx.x] = 0; }`;
  const plain = (height: number) =>
    `<iframe width="700" height="${height}" src="${host.site}#source=${encodeURIComponent(source)}"></iframe>`;
  for (const [body, lines] of [
    [plain(480), 10],
    [plain(700), 15],
    [`${host.script}<warp-lens><pre>${source}</pre></warp-lens>`, 15],
  ] as const) {
    await page.goto(host.page(body));
    const figure = page.frameLocator("iframe");
    await expect(figure.locator(".transaction")).toHaveCount(4);
    const line = await figure.locator(".cm-line").last().boundingBox();
    const editor = await figure.locator(".editor").boundingBox();
    expect(Math.floor((editor?.height ?? 0) / (line?.height ?? 1))).toBe(lines);
  }
});

test("a lesson can be embedded", async ({ page, host }) => {
  await page.goto(host.page(`${host.script}<warp-lens lesson="strides"></warp-lens>`));
  await expect.poll(() => totals(figureOf(page))).toBeDefined();
});

test("each of the command line's options is an attribute", async ({ page, host }) => {
  const help = execFileSync(warplens, ["link", "--help"], { encoding: "utf8" });
  const flags = [...help.slice(help.indexOf("Device:")).matchAll(/^ +(?:-., )?--([\w-]+) </gm)].map((flag) => flag[1]);
  await page.goto(host.page(host.script));
  const attributes = await page.evaluate(async () => {
    const element = await customElements.whenDefined("warp-lens");
    return (element as { observedAttributes?: string[] }).observedAttributes ?? [];
  });
  // A page has no folders to search.
  expect(flags.filter((flag = "") => !attributes.includes(flag))).toEqual(["include"]);
});
