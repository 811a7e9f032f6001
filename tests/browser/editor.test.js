// What the editor brings into sight, folds and indents.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sample, until } from "./harness/index.js";
import { isInSight, PHONE, usePlayground } from "./playground.js";

const open = await usePlayground();

test("a loop at the end of a long paste comes well into sight, as does a region that is picked", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  const filler = "add rax, rbx\n".repeat(80);
  await playground.paste(`${filler}one: dec rdx\njnz one\n${filler}two: imul rax, rax\ninc rsi\ndec rcx\njnz two`);
  const isHighUp = async (text) => {
    const line = page.locator(".cm-line", { hasText: text });
    const [pane, box] = [
      await page.locator(".editor").boundingBox(),
      (await line.count()) && (await line.boundingBox()),
    ];
    return box.y > pane.y && box.y < pane.y + 0.55 * pane.height;
  };
  await until(() => isHighUp("two: imul"));
  await playground.tab("Regions");
  await playground.view.locator('tr[data-line="81"] .region').dispatchEvent("click");
  await until(() => isHighUp("one: dec"));
});

test("the bytes of a disassembly are folded, and a click unfolds them", async (t) => {
  const playground = await open(t);
  const { editor } = playground;
  const folded = async (text) => {
    await playground.paste(text);
    return (await editor.locator(".asm-bytes").allTextContents()).map((bytes) => bytes.trim());
  };
  const samples = {
    "v8.txt": "4c89e0",
    "windbg.txt": "448b4110",
    "ghidra.txt": "44 8b 41 10",
    "go-objdump.txt": "4889d0",
  };
  for (const [name, bytes] of Object.entries(samples)) assert.ok((await folded(sample(name))).includes(bytes), name);
  for (const name of ["hotspot-att.txt", "hotspot-machcode.txt", "ida.txt", "vtune.txt", "msvc.txt"]) {
    assert.deepEqual(await folded(sample(name)), [], name);
  }
  assert.deepEqual(await folded("a: fadd st0, st1\nb: db  offset\n48 0f af c0\n"), []);

  const dump =
    "  401000:\tc4 e2 7d b8 44 87 20 \tvfmadd231ps ymm0,ymm0,[rdi+rax*4]\n  401007:\tc3                   \tret\n";
  assert.deepEqual(await folded(dump), ["c4 e2 7d b8 44 87 20", "c3"]);
  assert.equal(await editor.evaluate(({ parentElement: box }) => box.scrollWidth - box.clientWidth), 0);
  await editor.locator(".asm-bytes").first().click();
  assert.equal(await editor.locator(".asm-bytes").count(), 1);
  assert.equal(await playground.text(), dump);
});

test("Tab indents like the lines around, and leaves after Escape", async (t) => {
  const playground = await open(t);
  const { page, editor } = playground;
  const hasFocus = () => editor.evaluate((element) => element === document.activeElement);
  await playground.paste("    inc rax\n");
  await playground.keys("Tab");
  await page.keyboard.type("dec\trcx");
  assert.equal(await playground.text(), "    inc rax\n    dec\trcx");
  await playground.keys("ControlOrMeta+a", "Shift+Tab");
  assert.equal(await playground.text(), "inc rax\ndec\trcx");
  await playground.keys("Escape", "Tab");
  assert.equal(await hasFocus(), false);
  assert.equal(await playground.text(), "inc rax\ndec\trcx");
});

for (const [screen, options] of Object.entries({ "a wide screen": {}, "a phone": PHONE })) {
  test(`on ${screen}, an error is in sight however far the results have scrolled`, async (t) => {
    const playground = await open(t, "", options);
    await playground.paste("add rax, rbx\n".repeat(30));
    await playground.insert("imlu rax, rax");
    await playground.view.locator("tr").last().scrollIntoViewIfNeeded();
    assert.ok(await isInSight(playground.page.getByRole("alert")));
  });
}
