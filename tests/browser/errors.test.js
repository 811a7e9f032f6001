// Bad input and a broken worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { usePlayground } from "./playground.js";

const open = await usePlayground();
const NO_FIGURES = { throughput: Number.NaN, latency: Number.NaN };

test("a typo is marked on its line and column, and no figure shows until it is fixed", async (t) => {
  const playground = await open(t);
  const { page, editor, view } = playground;
  await playground.paste("add rax, rbx\n  imlu rax, rax\n");
  assert.match(await page.getByRole("alert").textContent(), /Line 2, column 3 .*imlu.*imul/);
  assert.equal(await editor.locator(".asm-error").textContent(), "imlu");
  assert.deepEqual(await playground.figures(), NO_FIGURES);
  assert.ok(await view.evaluate((element) => getComputedStyle(element).opacity < 0.5), "the old chart is greyed out");
  const isCovered = (bar) => {
    const { x, y } = bar.getBoundingClientRect();
    return document.elementFromPoint(x + 4, y + 4).id === "view";
  };
  assert.ok(await view.locator(".cs-segment").first().evaluate(isCovered), "the pointer cannot reach it");
  await editor.blur();
  assert.ok(await view.evaluate((element) => element.inert), "nor can the keyboard");

  await playground.press("Line 2, column 3");
  await page.keyboard.press("ControlOrMeta+Delete");
  await page.keyboard.type("imul");
  await playground.settle();
  assert.deepEqual(await playground.figures(), { throughput: 4, latency: 4 });
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("an instruction that the core lacks names the extension", async (t) => {
  const playground = await open(t);
  await playground.paste("vpaddd zmm0, zmm0, zmm1\n");
  await playground.chooseCore("zen3");
  assert.match(await playground.page.getByRole("alert").textContent(), /Line 1.*AVX-?512/);
  assert.deepEqual(await playground.figures(), NO_FIGURES);
});

test("code for another architecture is called by its name", async (t) => {
  const playground = await open(t);
  await playground.paste("ldr x1, [x0, #8]\nadd x1, x1, x2\nstr x1, [x0, #8]\nret\n");
  assert.match(await playground.page.getByRole("alert").textContent(), /ARM|AArch64/);
});

test("an empty editor is no error", async (t) => {
  const playground = await open(t);
  await playground.editor.press("ControlOrMeta+a");
  await playground.editor.press("Delete");
  await playground.settle();
  assert.deepEqual(await playground.figures(), NO_FIGURES);
  assert.equal(await playground.page.getByRole("alert").count(), 0);
  assert.equal(await playground.page.locator(".cs-port").count(), 0);
});

test("a crash of the worker is reported, the text is kept, and a new worker takes over", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  const text = ".rept 2000\nimul rax, rax\n.endr";
  await (await playground.worker()).evaluate(() => {
    self.onmessage = () => self.postMessage({ crashed: "out of luck" });
  });
  await playground.paste(text);
  assert.match(await page.getByRole("alert").textContent(), /crashed.*out of luck/);
  assert.deepEqual(await playground.figures(), NO_FIGURES);
  assert.equal(await playground.text(), text);

  await playground.press("Try again");
  assert.deepEqual(await playground.figures(), { throughput: 6000, latency: 6000 });
});

test("markup in a label or a comment stays text in every view", async (t) => {
  const playground = await open(t);
  const label = '"<img src=x class=injected>"';
  await playground.paste(`${label}:\nadd rax, [rbx] # <b class=injected>\ndec rcx\njnz ${label}\n`);
  assert.ok((await playground.rows("Instructions"))[2][1].includes(label));
  for (const name of await playground.viewTabs.allTextContents()) {
    await playground.tab(name);
    assert.equal(await playground.page.locator(".injected").count(), 0, name);
  }
});

for (const extension of ["wasm", "js"]) {
  test(`a worker's ${extension} file that does not arrive is no crash, and can be tried again`, async (t) => {
    const playground = await open(t);
    const [context, files] = [playground.page.context(), `**/engine-*.${extension}`];
    await context.route(files, (route) => route.abort());
    await playground.paste(".rept 2000\nimul rax, rax\n.endr");
    const message = await playground.page.getByRole("alert").textContent();
    assert.match(message, /could not be downloaded/);
    assert.doesNotMatch(message, /crash/);
    await context.unroute(files);
    await playground.press("Try again");
    assert.equal((await playground.figures()).throughput, 6000);
  });
}

test("a page whose own module does not arrive says so", async (t) => {
  const { page } = await open(t);
  await page.route("**/page-*.wasm", (route) => route.abort());
  await page.reload();
  await page.getByText("Cyclescope could not be loaded").waitFor();
});
