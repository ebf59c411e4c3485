import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

import { messagePassing } from "./support/kernels.ts";
import { type Playground, test } from "./support/playground.ts";

/** Goes through every kind of view, and looks at each. */
async function tour(playground: Playground, look: (view: string) => Promise<void>): Promise<void> {
  const visit = async (...buttons: string[]) => {
    for (const button of buttons) {
      await playground.click(button);
      await look(button);
    }
  };
  await playground.open({ expr: "idx * stride", arch: "fermi", grid: "2", "then-write": "idx + 1" });
  await look("the expression");
  await visit("Counters", "Time", "Compare", "Sweep", "Pictures");
  await playground.fill("Index expression", "idx +");
  await look("an error");
  await visit("Kernel");
  for (const dialog of ["Lessons", "Open", "Share"]) {
    await visit(dialog);
    await playground.click("Close");
  }
  await playground.open({ source: messagePassing, arch: "fermi" });
  await playground.button("Jump to the first stale read").waitFor();
  await visit("Jump to the first stale read", "Try other schedules", "Open a litmus test", "Replay r0 = 1, r1 = 0");
  await playground.open("lesson=strides&part=3");
  await playground.button("Skip the question").waitFor();
  await look("a question");
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ page, playground }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await tour(playground, async (view) => {
      const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect.soft(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), view).toEqual([]);
    });
  });
}

test("nothing sticks out of a 390 px screen", async ({ page, playground }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await tour(playground, async (view) => {
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(390);
  });
});

test("on a phone, an expression's tables are whole and a long dialog can be closed", async ({ page, playground }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await playground.open();
  for (const view of ["Counters", "Compare"]) {
    await playground.click(view);
    const hidden = await page.locator(".scroll").evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth));
    expect(Math.max(...hidden), view).toBe(0);
  }
  await playground.click("Lessons");
  await page.locator(".card").last().focus();
  await expect(playground.button("Close")).toBeInViewport();
});

test("on a phone, the device menu names its device in full", async ({ page, playground }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await playground.open();
  for (const [arch, name] of [["hopper", "Hopper"], ["rtx3090", "RTX 3090"]] as const) {
    await playground.field("Other devices").selectOption(arch);
    const label = page.locator(".device").getByText(name, { exact: true });
    await expect(label).toBeVisible();
    expect(await label.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  }
});

test("the chosen theme is kept", async ({ page, playground }) => {
  await playground.open();
  await playground.click("Use the dark theme");
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 23, 28)");
});

async function tabTo(page: Page, target: Locator, key = "Tab"): Promise<void> {
  await target.waitFor();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press(key);
  }
  throw new Error(`Tab never reached ${String(target)}`);
}

test("the main path works by keyboard alone", async ({ page, playground }) => {
  const { keyboard } = page;
  await playground.open();
  await tabTo(page, playground.button("Kepler"));
  await keyboard.press("Enter");
  await tabTo(page, playground.expression);
  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("idx * 2");
  await expect(playground.transactions).toHaveCount(8);

  await tabTo(page, page.locator("[data-picture=transactions] .drawing"));
  await keyboard.press("ArrowRight");
  await keyboard.press("ArrowRight");
  await expect(page.locator(".lane-readout")).toContainText("Lane 2, threadIdx (2, 0, 0): a[4]");
  await expect(page.locator("[data-picture=banks] .lit")).not.toHaveCount(0);

  await tabTo(page, playground.button("Kernel"), "Shift+Tab");
  await keyboard.press("Space");
  await tabTo(page, playground.editor);
  await tabTo(page, playground.button("Apply").first());
  await keyboard.press("Enter");
  await expect(page.locator(".finding[data-kind=bank-conflict]")).toHaveCount(0);
  await expect(playground.button("Undo")).toBeFocused();

  await tabTo(page, playground.button("Share"), "Shift+Tab");
  await keyboard.press("Enter");
  await expect(playground.field("Link")).toBeVisible();
  await keyboard.press("Escape");
  await expect(playground.button("Share")).toBeFocused();
});
