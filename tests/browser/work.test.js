// Work, calls and the odds of branches, as a user sets them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityViolations, example, readText } from "./harness/index.js";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

const FORK = "top: cmp byte ptr [rdi], 0\nje .skip\nsqrtsd xmm0, xmm0\n.skip: inc rdi\ncmp rdi, rsi\njne top";

test("a function asks for its count, and then gives the cost of a call", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await playground.paste(example("sum-vector"));
  assert.match(await page.locator(".headline").textContent(), /depends on rsi/);
  await playground.enter(page.getByLabel("Value of rsi"), "1,003");
  const cycles = await playground.figure("Per call");

  await playground.tab("Work");
  const loops = (await playground.rows("Call")).filter(([name]) => name.includes("loop"));
  assert.deepEqual(
    loops.map(([, , trips]) => trips),
    ["31", "11"],
  );
  assert.ok((await playground.view.locator(".chart circle").count()) > 20);
  assert.deepEqual(await accessibilityViolations(page), []);

  await playground.reload();
  assert.equal(await playground.figure("Per call"), cycles);

  await playground.enter(page.getByLabel("Value of rsi"), "many");
  assert.match(await page.getByRole("alert").textContent(), /rsi=many/);
  await playground.enter(page.getByLabel("Value of rsi"), "1003");
  assert.equal(await playground.figure("Per call"), cycles);
});

test("the odds of a branch are set in the margin or in the table", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await playground.paste(FORK);
  const even = await playground.figure("Weighted");
  await playground.enter(page.locator(".cm-path input"), "90");
  assert.deepEqual(await playground.path(), [1, 2, 4, 5, 6]);
  const mostly = await playground.figure("Weighted");
  assert.ok(mostly < even / 2);

  await playground.tab("Regions");
  assert.equal(await page.getByLabel("Percent taken on line 2").inputValue(), "90");
  await playground.press("The data is random");
  assert.ok((await playground.figure("Weighted")) > mostly);
  await playground.press("Random data");
  await playground.enter(page.getByLabel("Percent taken on line 2"), "");
  assert.equal(await playground.figure("Weighted"), even);
  assert.deepEqual(await playground.chips(), []);
});

test("Compare asks for work that the code does not show", async (t) => {
  const playground = await open(t);
  const { page, view } = playground;
  await playground.paste("top: mov rax, [rax]\ntest rax, rax\njnz top");
  await playground.press("Add a variant");
  await playground.paste("top: mov rax, [rax]\nmov rax, [rax]\ntest rax, rax\njnz top");
  await playground.tab("Compare");
  assert.match(await view.textContent(), /none wins/);
  assert.doesNotMatch(await view.textContent(), /★/);
  await playground.enter(page.getByLabel("Elements per iteration of A"), "1");
  await playground.enter(page.getByLabel("Elements per iteration of B"), "4");
  assert.match(await view.locator(".matrix").textContent(), /★.*−50\.0%/);
});

test("a link with a flip of format 1 keeps its path, also when another branch is changed", async (t) => {
  const [address, lines] = readText("crates/cyclescope/tests/report/flips-v1.txt").split("\n")[0].split(/ (.*)/);
  const playground = await open(t, `#${address}`);
  const wanted = JSON.parse(lines).sort((a, b) => a - b);
  assert.deepEqual(await playground.path(), wanted);
  await playground.page.locator(".cm-path span").last().click();
  await playground.settle();
  await playground.page.locator(".cm-path span").last().click();
  await playground.settle();
  assert.deepEqual(await playground.path(), wanted);
});
