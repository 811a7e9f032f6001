// Data beyond L1, as a user sets it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityViolations, shownThroughput, untilThroughput } from "./harness/index.js";
import { PHONE, usePlayground } from "./playground.js";

const open = await usePlayground();

const SUM = "top: vpaddd ymm0, ymm0, [rdi]\nadd rdi, 32\ncmp rdi, rsi\njne top";

const enter = (playground, label, text) => playground.enter(playground.page.getByLabel(label), text);

test("the size of the data and the user's own bandwidth hold over a reload", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await playground.paste(SUM);
  const inL1 = await shownThroughput(playground.page);
  await enter(playground, "Size of the data", "6m");
  await untilThroughput(playground.page, "2.00");
  assert.match(await page.locator(".headline").textContent(), /bandwidth of L3.*wider vectors cannot help/);

  await playground.tab("Memory");
  const limits = (await playground.rows("Stretches")).map((row) => row.at(-1));
  assert.deepEqual(limits, ["core", "L3 bandwidth", "memory bandwidth"]);
  assert.equal(await playground.view.locator(".chart circle").count(), 41);
  assert.deepEqual(await accessibilityViolations(page), []);
  await enter(playground, "L3 bandwidth", "8");
  await untilThroughput(playground.page, "4.00");

  await playground.settle();
  await page.reload();
  await untilThroughput(playground.page, "4.00");
  assert.equal(await page.getByLabel("Size of the data").inputValue(), "6 MB");
  await page.getByRole("button", { name: /6 MB of data/ }).click();
  await untilThroughput(playground.page, inL1);
});

test("a size that cannot be read stays in its field and changes no figure", async (t) => {
  const playground = await open(t);
  await playground.paste(SUM);
  const inL1 = await shownThroughput(playground.page);
  await enter(playground, "Size of the data", "6 megs");
  const field = playground.page.getByLabel("Size of the data");
  assert.match(await field.evaluate((input) => input.validationMessage), /such as 384K/);
  assert.equal(await field.inputValue(), "6 megs");
  await untilThroughput(playground.page, inL1);
});

test("a phone shows how unsure a figure from memory is", async (t) => {
  const playground = await open(t, "", PHONE);
  await playground.paste(SUM);
  await enter(playground, "Size of the data", "1G");
  await playground.page.getByText(/^likely /).waitFor({ state: "visible" });
});
