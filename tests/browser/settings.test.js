// Each setting belongs to one variant, and stays on its instruction or is visibly removed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { library } from "./harness/samples.js";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

const LOOPS = `f:
.L5:
inc rbx
dec rcx
jne .L5
.L54:
imul rax, rax
dec rdx
jne .L54
ret`;

const openOn = async (t, input, options) => open(t, await library.link(input, { cpu: "rkl", ...options }));

test("an undo never brings in the text of a closed variant", async (t) => {
  const playground = await open(t);
  await playground.paste("imul rax, rax");
  await playground.press("Add a variant");
  await playground.paste("add rax, rbx");
  await playground.keys("End", "Space", ";");
  await playground.tab("Variant A");
  await playground.press("Close this variant");
  await playground.keys("ControlOrMeta+z");
  assert.equal(await playground.text(), "add rax, rbx");
});

test("a picked loop stays picked when another is pasted above it", async (t) => {
  const playground = await openOn(t, LOOPS);
  await playground.tab("Regions");
  await playground.press("f/loop2", playground.view);
  await playground.goToEndOf(1);
  await playground.insert("\n.L1:\nnop\ndec rsi\njne .L1");
  assert.deepEqual([await playground.path(), await playground.chips()], [[11, 12, 13], ["Region f/loop3"]]);
  await playground.arrive(playground.page.reload(), ".L1");
  assert.deepEqual(await playground.path(), [11, 12, 13]);
});

test("a slip in the picked loop's branch is an error on that line, until it is mended", async (t) => {
  const playground = await openOn(t, LOOPS, { region: "f/loop2" });
  await playground.goToEndOf(9);
  await playground.keys("Backspace");
  assert.match(await playground.page.getByRole("alert").textContent(), /^Line 9.*no longer closes/);
  assert.deepEqual(await playground.figures(), { throughput: Number.NaN, latency: Number.NaN });
  await playground.keys("4");
  assert.equal(await playground.figure("Throughput"), 3);
});

test("a line that is added inside chosen lines or a picked loop joins them", async (t) => {
  for (const [options, after] of [
    [{ lines: [7, 8] }, 7],
    [{ region: "f/loop2" }, 6],
  ]) {
    const playground = await openOn(t, LOOPS, options);
    await playground.goToEndOf(after);
    await playground.page.keyboard.type("\nimul rax, rax");
    await playground.settle();
    assert.equal(await playground.figure("Throughput"), 6);
  }
});

test("a picked store moves with its line, so equal variants stay equal", async (t) => {
  const source = "imul rbx, rbx\nmov [rdi], rax\nmov [rsi], rbx";
  const playground = await openOn(t, source, { result: "store on line 2" });
  const before = await playground.figures();
  await playground.press("Add a variant");
  await playground.keys("ControlOrMeta+Home", "Enter");
  assert.deepEqual([await playground.chips(), await playground.figures()], [["Result store on line 3"], before]);
  assert.equal(await playground.view.getByRole("img", { name: "winner" }).count(), 0);
  assert.doesNotMatch(await playground.view.getByRole("table").textContent(), /★/);
});

test("a setting that goes with its line is said to be gone, and an undo brings it back", async (t) => {
  const playground = await openOn(t, LOOPS, { region: "f/loop2", what_if: { free_lines: [7] } });
  const before = await playground.chips();
  await playground.goToEndOf(7);
  await playground.keys("Shift+Home", "Backspace");
  assert.deepEqual(await playground.chips(), ["Region f/loop2", "Removed the what-if on line 7"]);
  await playground.keys("ControlOrMeta+z");
  assert.deepEqual(await playground.chips(), before);
});

test("each variant has its own offset", async (t) => {
  const playground = await open(t, await library.link({ variants: [{ source: LOOPS }, { source: LOOPS }], align: 24 }));
  await playground.paste("nop\nnop");
  await playground.tab("Layout");
  await playground.page.getByLabel("Offset", { exact: true }).selectOption("8");
  await playground.tab("Variant B");
  assert.deepEqual(await playground.chips(), ["Offset 24"]);
  await playground.arrive(playground.page.reload(), ".L54");
  await playground.tab("Variant A");
  assert.deepEqual(await playground.chips(), ["Offset 8"]);
});

test("a second port goes with its core", async (t) => {
  const playground = await openOn(t, LOOPS, { what_if: { extra_ports: ["p1"] } });
  assert.match((await playground.chips())[0], /^What-if.*p1/);
  await playground.chooseCore("zen3");
  assert.deepEqual(await playground.chips(), ["Removed the second p1 of the other core"]);
});

test("a change of path shows only with its loop", async (t) => {
  const playground = await openOn(t, LOOPS.replace("inc rbx", "jz skip\ninc rbx\nskip:"));
  await playground.goToEndOf(3);
  await playground.keys("Alt+Enter");
  const [changed] = await playground.chips();
  assert.ok(changed);
  await playground.tab("Regions");
  await playground.press("f/loop2", playground.view);
  assert.deepEqual(await playground.chips(), ["Region f/loop2"]);
  await playground.press("f/loop1", playground.view);
  assert.deepEqual(await playground.chips(), ["Region f/loop1", changed]);
});

for (const source of ["48 0f af c0 48 ff c0 48 ff c0", ".rept 3\nimul rax, rax\n.endr"]) {
  test(`one of several instructions on a line is freed alone, and is named in waits: ${source.slice(0, 5)}`, async (t) => {
    const playground = await openOn(t, source);
    await playground.tab("Timeline");
    assert.match(await playground.view.innerHTML(), /instruction 2 of line/);
    await playground.tab("What-if");
    const [[, , , promised]] = await playground.rows("Free instructions");
    await playground.press("free", playground.view.getByRole("table", { name: "Free instructions" }));
    assert.equal(await playground.figure("Throughput"), Number(promised));
  });
}

test("what is typed beside stale bytes is what is analysed", async (t) => {
  const source =
    "0000000000001000 <f>:\n  1000:  48 01 c8  add rax, rcx\n  1003:  48 ff ca  dec rdx\n  1006:  75 f8  jne 0x1000";
  const playground = await openOn(t, source);
  await playground.goToEndOf(2);
  await playground.keys(...Array("add rax, rcx".length).fill("Backspace"));
  await playground.insert("imul rax, rxx");
  assert.match(await playground.page.getByRole("alert").textContent(), /^Line 2.*rxx/);
  await playground.keys("Backspace", "Backspace", "c", "x");
  assert.equal(await playground.figure("Throughput"), 3);
});

test("Regions lists the headline's figure for the picked loop", async (t) => {
  const source = "top:\nmov rax, [rax]\ndec rcx\njnz top";
  const playground = await openOn(t, source, { what_if: { loads: [{ line: 2, level: "l2" }] } });
  await playground.tab("Regions");
  const headline = await playground.figure("Throughput");
  assert.ok(headline > 10);
  assert.ok((await playground.rows("Regions"))[0].includes(headline.toFixed(2)));
});
