// Source lines and demangled names.

import assert from "node:assert/strict";
import { test } from "node:test";
import { binary } from "./harness/index.js";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

const SYMBOL = "_ZN4demo3sum17h0123456789abcdefE";
const MANGLED = `.globl ${SYMBOL}\n${SYMBOL}:\nimul rax, rax\ndec rcx\njnz ${SYMBOL}\nret\n`;

test("a source line or an inlined function opens its loop in a binary, with the cost of each line", async (t) => {
  for (const [place, lines] of [
    ["lines.c:21", ["lines.c:20", "lines.c:21"]],
    ["mix", ["lines.c:4", "lines.c:9"]],
  ]) {
    const playground = await open(t);
    const dialog = playground.page.getByRole("dialog", { name: "lines.so" });
    await playground.drop("lines.so", binary("lines.so"));
    await dialog.getByText(/2 functions/).waitFor();
    await dialog.getByRole("searchbox").fill(place);
    await dialog.getByText(/ 1 function/).waitFor();
    await playground.arrive(playground.page.keyboard.press("Enter"), "digest");
    await playground.tab("Bottleneck");
    const shown = (await playground.rows("Source")).map(([position]) => position);
    assert.deepEqual(shown, lines);
    assert.doesNotMatch(await playground.text(), /someone/);
  }
});

test("names in pasted text are demangled on every tab", async (t) => {
  const playground = await open(t);
  await playground.paste(MANGLED.replace("imul rax, rax", "call _Z4stepi"));
  assert.match(await playground.page.locator(".problems").textContent(), /step\(int\) is not counted/);
  await playground.tab("Regions");
  assert.equal((await playground.rows("Regions"))[0][0], "demo::sum/loop1");
});
