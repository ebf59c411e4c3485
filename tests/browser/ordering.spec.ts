import { expect, type Locator, type Page } from "@playwright/test";

import { inside, test as hosted } from "./support/host.ts";
import { read } from "./support/kernels.ts";
import { Playground, test } from "./support/playground.ts";

const unfenced = `__global__ void pass(int* data, int* flag) {
    if (blockIdx.x == 0) {
        *data = 42;
        atomicExch(flag, 1);
    } else {
        while (atomicAdd(flag, 0) == 0) {}
        printf("got %d\\n", *data);
    }
}`;

const launch = { source: unfenced, arch: "hopper", grid: "2", block: "1" };
const LOST = "r0 = 1, r1 = 0";

interface Measured {
  test: string;
  card: string;
  counts: Record<string, number | undefined>;
}

function measured(name: string): Measured {
  const rows = read("tests/hardware/h100/litmus.jsonl").trim().split("\n");
  const row = rows.map((line) => JSON.parse(line) as Measured).find(({ test }) => test === name);
  if (!row) throw new Error(`${name} was not measured`);
  return row;
}

const ordering = (page: Page | ReturnType<typeof inside>) => page.locator("[data-picture=ordering]");

async function expectLostData(picture: Locator): Promise<void> {
  await expect(picture.locator("[data-role=slow]")).toContainText(/store data(\[0\])? = /);
  await expect(picture.locator("[data-role=fast]")).toContainText(/load data(\[0\])? gets 0/);
  await expect(picture.locator("[data-role=arrival]")).toContainText("arrives");
}

async function replayWeakOutcome(playground: Playground): Promise<void> {
  await playground.open(launch);
  await expect(playground.page.locator(".stdout")).toHaveText("got 42");
  await playground.click("Timeline");
  await playground.click("Try other schedules");
  await expect(ordering(playground.page)).toHaveCount(0);
  const weak = playground.page.locator("[data-table=schedules] tr", { hasText: "one access passes another" });
  await weak.first().getByRole("button").click();
  await expect(playground.page.locator(".stdout")).toHaveText("got 0");
  await playground.settled();
}

async function openLitmusTest(playground: Playground): Promise<void> {
  await playground.open();
  await playground.click("Timeline");
  await playground.click("Open a litmus test");
}

async function choose(playground: Playground, menu: string, label: string): Promise<void> {
  await playground.field(menu).selectOption({ label });
  await playground.settled();
}

async function askedRow(playground: Playground): Promise<string[] | undefined> {
  return (await playground.table("litmus"))[0];
}

test("a weak outcome is listed, replayed and drawn, and Back leaves it", async ({ page, playground }) => {
  await replayWeakOutcome(playground);
  await expectLostData(ordering(page));
  await ordering(page).locator("[data-role=slow]").click();
  await expect(page.locator(".current-line")).toContainText("*data = 42");
  expect((await playground.download("Save ordering as SVG")).toString()).toContain("still on its way");

  await playground.settled();
  await page.goBack();
  await expect(page.locator(".stdout")).toHaveText("got 42");
  await expect(ordering(page)).toHaveCount(0);
  await playground.settled();
  await page.goForward();
  await expectLostData(ordering(page));
});

test("the link to a weak outcome shows it in a second tab", async ({ page, playground, browser }) => {
  await replayWeakOutcome(playground);
  const other = new Playground(await browser.newPage());
  await other.page.goto(page.url());
  await expect(other.page.locator(".stdout")).toHaveText("got 0");
  await expectLostData(ordering(other.page));
  await other.page.close();
});

hosted("the snippet of a weak outcome draws it in another page", async ({ page, host }) => {
  const playground = new Playground(page);
  await replayWeakOutcome(playground);
  await playground.click("Pictures");
  await playground.click("Share");
  const element = /<warp-lens.*<\/warp-lens>/s.exec(await playground.field("Embed").inputValue())?.[0] ?? "";
  await page.goto(host.page(host.script + element));
  await expectLostData(ordering(inside(page.locator("warp-lens"))));
});

test("the cure for the race leaves no weak outcome", async ({ page, playground }) => {
  await replayWeakOutcome(playground);
  await playground.click("Apply");
  await expect(page.locator(".stdout")).toHaveText("got 42");
  await expect(ordering(page)).toHaveCount(0);
  await expect(page.locator("[data-table=schedules] tbody tr")).toHaveCount(1);
});

test("a litmus test tells allowed from seen and from forbidden", async ({ page, playground }) => {
  await openLitmusTest(playground);
  const { card, counts } = measured("mp.relaxed.none.gpu.blocks");
  const times = (counts["1 0"] ?? 0).toLocaleString("en");
  expect(await askedRow(playground)).toEqual([LOST, "allowed, weak", times, "Replay"]);
  await expect(page.locator(".answer")).toContainText(`PTX allows it. An ${card} gave it ${times} times`);
  await playground.click(`Replay ${LOST}`);
  expect((await askedRow(playground))?.[3]).toBe("this run");
  await expectLostData(ordering(page));

  await choose(playground, "Accesses", "release and acquire");
  expect(await askedRow(playground)).toEqual([LOST, "forbidden", "never", "never"]);
  await expect(page.locator(".answer")).toContainText("PTX forbids it");
  await expect(page.locator(".thread").first()).toContainText("st.release.gpu [flag], 1");

  await choose(playground, "Threads", "in one block");
  await choose(playground, "Accesses", "relaxed");
  expect(await askedRow(playground)).toEqual([LOST, "allowed, weak", "never", "Replay"]);
  await expect(page.getByRole("columnheader", { name: "Seen on an H100" })).toBeVisible();
  await expect(page.locator(".answer")).toContainText("but another card or compiler may");
  await page.goBack();
  await expect(page.locator(".answer")).toContainText("PTX forbids it");
});

test("a litmus test's link keeps it, and an edit ends the claim that it was measured", async ({ page, playground, browser }) => {
  await openLitmusTest(playground);
  await choose(playground, "Test", "Store buffering");
  await playground.click("Replay r0 = 0, r1 = 0");
  const other = new Playground(await browser.newPage());
  await other.page.goto(page.url());
  await expect.poll(async () => (await askedRow(other))?.[3]).toBe("this run");
  await expect(ordering(other.page)).toBeVisible();
  await other.page.close();

  await playground.fill("Grid", "1");
  await expect(page.locator(".litmus, [data-table=litmus]")).toHaveCount(0);
  await expect(page.locator("[data-table=schedules]")).toBeVisible();
});

test("the measurements are fetched only for a litmus test, which does without them", async ({ page, playground }) => {
  let requests = 0;
  await page.route("**/litmus-*.json", (route) => (requests++, route.fulfill({ status: 404 })));
  await playground.open();
  await playground.click("Lessons");
  await playground.button("Open a litmus test").waitFor();
  expect(requests).toBe(0);
  await playground.click("Open a litmus test");
  await expect(page.locator(".answer")).toContainText("could not be loaded");
  expect(await askedRow(playground)).toEqual([LOST, "allowed, weak", "–", "Replay"]);
});

hosted("an embedded litmus test lists its outcomes and replays one", async ({ page, host }) => {
  const playground = new Playground(page);
  await openLitmusTest(playground);
  await playground.click("Share");
  const element = /<warp-lens.*<\/warp-lens>/s.exec(await playground.field("Embed").inputValue())?.[0] ?? "";
  await page.goto(host.page(host.script + element));
  const figure = inside(page.locator("warp-lens"));
  await expect(figure.locator(".answer")).toContainText("gave it");
  await figure.getByRole("button", { name: `Replay ${LOST}` }).click();
  await expectLostData(ordering(figure));
});
