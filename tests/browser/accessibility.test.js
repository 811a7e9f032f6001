// Axe on every view, the keyboard, the themes and the phone layout.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityViolations, sample } from "./harness/index.js";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async (t) => {
    const playground = await open(t, "", { colorScheme });
    const check = async (name) => assert.deepEqual(await accessibilityViolations(playground.page), [], name);
    await playground.example("A false dependency");
    for (const name of await playground.viewTabs.allTextContents()) {
      await playground.tab(name);
      await check(name);
    }
    await playground.tab("Ports");
    await playground.paste(sample("perf-annotate.txt"));
    await check("a profile");
    await playground.paste("imlu rax, rax");
    await check("an error");
    await playground.press("Examples");
    await check("the gallery");
  });
}

test("the keyboard reaches the editor, leaves it, and works the core, the tabs and the gallery", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  async function tabTo(target, key = "Tab") {
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press(key);
      if (await target.evaluate((element) => element === document.activeElement)) return;
    }
    assert.fail(`${key} does not reach ${target}`);
  }

  await tabTo(playground.editor);
  await tabTo(playground.core);
  await page.keyboard.type("Zen 3");
  await playground.settle();
  assert.equal(await playground.core.inputValue(), "zen3");
  await tabTo(playground.viewTabs.first());
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press("ArrowRight");
  await tabTo(page.getByRole("group", { name: "Uops over time" }));
  const story = await page.locator(".story").textContent();
  await page.keyboard.press("ArrowDown");
  assert.notEqual(await page.locator(".story").textContent(), story);

  const examples = page.getByRole("button", { name: "Examples" });
  await tabTo(examples, "Shift+Tab");
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("button", { name: "Move elimination" }));
  await playground.arrive(page.keyboard.press("Enter"), "xorshift");
  assert.ok(await examples.evaluate((element) => element === document.activeElement), "the focus returns");
});

test("the choice of theme outlasts a reload", async (t) => {
  const playground = await open(t, "", { colorScheme: "light" });
  const background = () => playground.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await playground.press("Switch theme");
  const dark = await background();
  assert.notEqual(dark, light);
  await playground.arrive(playground.page.reload(), "hash_keys");
  assert.equal(await background(), dark);
});

test("no view is wider than a phone", async (t) => {
  const playground = await open(t, "", { viewport: { width: 360, height: 740 } });
  await playground.example("Reading a little-endian integer");
  for (const name of await playground.viewTabs.allTextContents()) {
    await playground.tab(name);
    const overflow = await playground.page
      .locator("html, .results")
      .evaluateAll((boxes) => boxes.map((box) => box.scrollWidth - box.clientWidth));
    assert.deepEqual(overflow, [0, 0], name);
  }
});
