// Which thread answers, and that updating the page in place or in stages leaves it as a fresh one would be.

import assert from "node:assert/strict";
import { test } from "node:test";
import { program, seeded } from "../package/programs.js";
import { sample } from "./harness/index.js";
import { library } from "./harness/samples.js";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

/** Counts the calls that reach the playground's worker from now on. */
async function countCalls(playground) {
  const worker = await playground.worker();
  await worker.evaluate(() => {
    self.calls = 0;
    self.addEventListener("message", () => self.calls++);
  });
  return () => worker.evaluate(() => self.calls);
}

test("a key in a short text has its figures before the next frame", async (t) => {
  const playground = await open(t, await library.link("imul rax, rax\n;imul rax, rax", { cpu: "rkl" }));
  const { page, editor } = playground;
  const calls = await countCalls(playground);
  for (const key of ["ControlOrMeta+End", "Home"]) await editor.press(key);
  await page.evaluate(() => {
    // Yew puts off rendering once it has taken 16 ms by this clock, as it may on a busy machine.
    const now = Date.now();
    Date.now = () => now;
    const read = () => document.querySelector("[aria-label=Throughput]").textContent;
    window.atNextFrame = new Promise((resolve) => {
      addEventListener("input", () => requestAnimationFrame(() => resolve(read())), { capture: true });
    });
  });
  await editor.press("Delete");
  assert.equal(await page.evaluate(() => window.atNextFrame), "6.00");
  assert.equal(await calls(), 0);
});

test("long texts, long regions, large expansions and much microcode are left to the worker", async (t) => {
  const playground = await open(t);
  const calls = await countCalls(playground);
  const inputs = [
    [`imul rax, rax\n${"; a remark\n".repeat(2000)}`, 3],
    ["imul rax, rax\n".repeat(400), 1200],
    [".rept 5000\nimul rax, rax\n.endr", 15000],
  ];
  for (const [index, [text, throughput]] of inputs.entries()) {
    await playground.paste(text);
    assert.equal((await playground.figures()).throughput, throughput);
    assert.equal(await calls(), index + 1);
  }
  await playground.paste("rdrand rax\n".repeat(300));
  assert.equal(await calls(), inputs.length + 1);
});

test("a link to a short listing opens without a worker", async (t) => {
  const text = sample("lldb.txt");
  const playground = await open(t, await library.link(text, { cpu: "rkl" }));
  const [{ throughput }] = (await library.analyze(text, { cpu: "rkl" })).results;
  assert.equal((await playground.figures()).throughput, Number(throughput.toFixed(2)));
  assert.equal(playground.page.workers().length, 0);
});

test("after edits, charts and tables are those of a page that was opened on the result", async (t) => {
  const random = seeded(21);
  const sources = [30, 50, 50, 12, 30].map((length) => program(random, length));
  /** Runs in the page: the view's elements, each with its attributes in order, and their text. */
  const outline = (view) =>
    [...view.querySelectorAll("*")].map((element) => {
      const attributes = [...element.attributes].map(({ name, value }) => `${name}=${value}`).sort();
      return `${element.nodeName} ${attributes} ${element.children.length ? "" : element.textContent}`;
    });

  for (const tab of ["Ports", "Bottleneck", "Timeline", "Dependencies"]) {
    const edited = await open(t);
    await edited.tab(tab);
    for (const source of sources) await edited.paste(source);
    const fresh = await open(t, await library.link(sources.at(-1)));
    await fresh.tab(tab);
    const expected = await fresh.view.evaluate(outline);
    assert.ok(expected.length > 200);
    assert.deepEqual(await edited.view.evaluate(outline), expected);
  }
});

test("a key that moves every bar changes few elements before its frame", async (t) => {
  const playground = await open(t);
  const { page, editor } = playground;
  await playground.paste(program(seeded(8), 50));
  await playground.keys("ControlOrMeta+Home", "ArrowDown", "ArrowDown");
  await page.evaluate(() => {
    // The clock stands still, so that however busy the machine is, nothing is put off or caught up with.
    const now = Date.now();
    [Date.now, window.setTimeout] = [() => now, () => 0];
    window.changed = new Set();
    const note = (records) => records.map(({ target }) => window.changed.add(target));
    const everything = { subtree: true, attributes: true, childList: true, characterData: true };
    new MutationObserver(note).observe(document.querySelector("#view"), everything);
  });
  await editor.press(";");
  const changed = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    return [...window.changed].map(({ nodeName }) => nodeName);
  });
  assert.ok(changed.includes("path"), "the bars have moved");
  assert.ok(changed.length < 80, `${changed.length} nodes`);
});
