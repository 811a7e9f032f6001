// What each tab shows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

/** A chain of four cycles through eax, on Rocket Lake. */
const HASH = `hash:
movzx edx, byte ptr [rdi]
xor eax, edx
imul eax, eax, 16777619
inc rdi
cmp rdi, rsi
jb hash
`;

async function openTab(t, tab, text = HASH) {
  const playground = await open(t);
  await playground.paste(text);
  await playground.tab(tab);
  return playground;
}

test("the table lists each instruction, and explains its notes", async (t) => {
  const playground = await openTab(t, "Ports");
  const rows = await playground.rows("Instructions");
  assert.deepEqual(rows[2].slice(0, 4), ["4", "imul eax, eax, 16777619", "1", "3"]);
  assert.match(rows[4][1], /^cmp rdi, rsi.*fused/);
  assert.match(await playground.page.locator(".notes").textContent(), /fused.*Lines? 6/);
});

test("a what-if on one instruction of a line of hex leaves the others alone", async (t) => {
  const playground = await openTab(t, "What-if", "48 0f af c0 48 0f af c0");
  const lines = (await playground.rows("Free instructions")).map(([line]) => line);
  assert.deepEqual(lines, ["1.1", "1.2"]);
  await playground.press("free", playground.view);
  assert.equal((await playground.figures()).throughput, 3);
});

test("a long table holds only the rows in sight", async (t) => {
  const playground = await openTab(t, "Ports", Array.from({ length: 2000 }, (_, n) => `add eax, ${n + 1}\n`).join(""));
  const table = playground.page.getByRole("table", { name: "Instructions" });
  assert.equal(await table.getAttribute("aria-rowcount"), "2001");
  await table.evaluate((element) => element.parentElement.scrollTo(0, 1499 * 30));
  const row = table.locator('tr[data-line="1500"]');
  const top = await row.evaluate(
    (row) => row.getBoundingClientRect().top - row.closest(".table").getBoundingClientRect().top,
  );
  assert.equal(top, 30, "the row is where the scroll bar says");
  assert.ok((await playground.rows("Instructions")).length < 100);
});

test("the bottleneck is a sentence over a bar for each limit", async (t) => {
  const playground = await openTab(t, "Bottleneck");
  assert.match(await playground.verdict(), /chain through [er]ax on lines 3 and 4: 4 cycles/);
  const limits = await playground.view.locator(".cs-limit").evaluateAll((bars) => bars.map((bar) => bar.dataset.limit));
  for (const limit of [
    "predecode",
    "decode",
    "uop cache",
    "loop buffer",
    "rename",
    "ports",
    "divider",
    "dependencies",
  ]) {
    assert.ok(limits.includes(limit), limit);
  }
  const chain = playground.view.locator('[data-limit="dependencies"]');
  assert.match(await chain.textContent(), /4\.00/);
  await chain.locator("text").first().hover();
  assert.match((await playground.editor.locator("[data-lit]").allTextContents()).join(), /^xor.*,imul/);
});

test("the timeline tells why a uop waited, in the steady state or in one pass", async (t) => {
  const playground = await openTab(t, "Timeline");
  const { view } = playground;
  assert.ok((await view.locator('[data-line="4"]').count()) > 1);
  await playground.press("One pass");
  await view.locator('[data-line="4"]').hover();
  assert.match(await view.locator(".story").textContent(), /imul.*line 3.*p1/s);
  assert.match(await playground.editor.locator("[data-lit]").textContent(), /imul/);
});

test("behind a slow chain, the timeline opens on the cycles in which the uops run", async (t) => {
  const { view } = await openTab(t, "Timeline", "imul rax, rax\nadd rax, rbx\n");
  const executing = view.locator('[data-line="1"] rect[fill^="var(--cs-accent,"]:not(.cs-row)').first();
  assert.ok((await executing.boundingBox()).width > 10);
});

test("the timeline scrolls through thousands of uops, and zooms", async (t) => {
  const playground = await openTab(t, "Timeline", "add rax, rbx\nadd rcx, rdx\n".repeat(1500));
  await playground.press("One pass");
  const timeline = playground.view.getByRole("group", { name: "Uops over time" });
  await timeline.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await timeline.locator('[data-line="3000"]').waitFor();
  assert.ok((await timeline.locator("[data-line]").count()) < 50);

  const overflow = () => timeline.evaluate((element) => element.scrollWidth - element.clientWidth);
  assert.equal(await overflow(), 0);
  await playground.press("Zoom in");
  assert.ok((await overflow()) > 100);
});

test("the dependencies show the chains, and choose the result that the latency is for", async (t) => {
  const playground = await openTab(t, "Dependencies");
  assert.equal(await playground.view.locator('.chart [data-line="4"]').count(), 1);
  assert.deepEqual((await playground.rows("Loop-carried chains"))[0], ["rax", "Lines 3 and 4", "4.00"]);
  const rax = (await playground.rows("Results")).find((row) => row[1] === "rax");
  assert.match(rax[4], /rax 4/);
  assert.match(rax[4], /rdi 9/);
  assert.equal((await playground.figures()).latency, 9);

  await playground.press("rdi", playground.view);
  assert.ok((await playground.figures()).latency <= 2);
  await playground.press("Result rdi");
  assert.equal((await playground.figures()).latency, 9);
});

test("a long graph draws the lines that are scrolled into sight, and few others", async (t) => {
  const chain = (length) => "imul rax, rax\n".repeat(length);
  const playground = await openTab(t, "Dependencies", chain(3000));
  const box = playground.view.locator(".long-graph");
  const row = (line) => playground.view.locator(`.chart [data-line="${line}"]`);
  for (const line of [1, 1500, 3000]) {
    await box.evaluate((box, share) => box.scrollTo(0, share * (box.scrollHeight - box.clientHeight)), line / 3000);
    await row(line).waitFor();
    const [outer, inner] = [await box.boundingBox(), await row(line).boundingBox()];
    assert.ok(inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height, `line ${line} is in sight`);
    assert.ok((await box.locator("[data-line]").count()) < 100);
  }

  await playground.paste(chain(100));
  assert.equal(await playground.view.locator(".chart [data-line]").count(), 100);
  await playground.paste(chain(3000));
  assert.equal(await row(1).count(), 1);
});

test("what-if simulates again with a free instruction, a slow load or a mispredicted branch", async (t) => {
  const playground = await openTab(t, "What-if");
  const { view } = playground;
  const free = Object.fromEntries((await playground.rows("Free instructions")).map((row) => [row[0], row]));
  assert.equal(free[5][4], "same", "the increment is free already");
  assert.match(free[4][4], /^−[67]\d\.\d%/);
  assert.ok((await playground.rows("Other hardware")).some(([label]) => /fusion/.test(label)));

  await playground.press("free", view.locator('tr[data-line="4"]'));
  assert.equal((await playground.figures()).throughput, Number(free[4][3]));
  await playground.press("What-if:");

  await playground.enter(view.getByLabel("Percent mispredicted on line 7"), "50");
  assert.ok((await playground.figures()).throughput > 6);

  await playground.paste("mov rax, [rax]");
  await playground.press("L3", view);
  assert.ok((await playground.figures()).latency > 30, "no prefetcher helps a chase of pointers");
});

test("the layout has all 64 offsets, their causes, and the cache lines", async (t) => {
  const playground = await open(t);
  await playground.example("The JCC erratum");
  const { view } = playground;
  assert.equal(await view.locator(".cs-offset").count(), 64);
  const [offsets, cycles] = await view
    .locator(".notes li", { hasText: "JCC" })
    .first()
    .locator("span > *")
    .allTextContents();
  await view.locator(`[data-align="${Number.parseInt(offsets, 10)}"]`).click();
  await playground.settle();
  assert.equal((await playground.figures()).throughput, Number(cycles));
  assert.match(await view.locator(".figures").textContent(), /Code1 line.*1–2 at any offset.*Data\d/);
});

test("the comparison shows when fewer instructions are slower", async (t) => {
  const playground = await open(t);
  await playground.example("A false dependency");
  const headings = await playground.view.locator('th[scope="colgroup"]').allTextContents();
  assert.deepEqual(headings, ["Plain5 instructions, 17 bytes", "With xor6 instructions, 19 bytes"]);
  const [skylake] = await playground.rows("Comparison");
  assert.equal(skylake[1], "3.00");
  assert.match(skylake[4], /^★ 1\.\d\d −\d\d\.\d%$/);

  await playground.press("Zen 4", playground.view);
  assert.equal((await playground.rows("Comparison")).length, 3);
});

test("one click compares all cores", async (t) => {
  const playground = await open(t);
  await playground.press("Compare all");
  const rows = await playground.rows("Comparison");
  assert.deepEqual(
    rows.map(([name]) => name),
    await playground.core.locator("option").allTextContents(),
  );
  assert.ok(rows.every(([, throughput]) => Number(throughput) >= 1));
});

test("the explorer opens from an instruction, and searches", async (t) => {
  const playground = await openTab(t, "Ports");
  const { view } = playground;
  await playground.press("imul eax, eax", view);
  await view.getByRole("heading", { name: "imul" }).waitFor();
  const on = async (core) => (await playground.rows("Costs")).find(([name]) => name === core);
  assert.equal((await playground.rows("Costs")).length, 31);
  assert.deepEqual((await on("Rocket Lake")).slice(1, 5), ["1", "p1", "1.00", "3"]);

  await view.getByLabel("Find an instruction").fill("pdep");
  await view.getByRole("heading", { name: "pdep" }).waitFor();
  assert.match((await on("Zen 2"))[2], /microcoded/);
  assert.match(await view.textContent(), /Sandy Bridge and Ivy Bridge: No BMI2\./);
});

test("the explorer lists every form and every core that lacks one, and keeps its search", async (t) => {
  const playground = await openTab(t, "Explorer");
  const { view } = playground;
  const search = view.getByLabel("Find an instruction");
  await playground.chooseCore("zen3");
  await search.fill("vpermb");
  await view.getByText("Zen 3 lacks AVX-512-VBMI.").waitFor();
  assert.match(await view.textContent(), /Zen 2 and Zen 3: No AVX-512-VBMI/);

  await search.fill("popcnt");
  await view.getByRole("heading", { name: "popcnt" }).waitFor();
  assert.equal((await playground.rows("Costs")).find(([name]) => name === "Lion Cove")[2], "ALU3");

  await search.fill("mov");
  const load = "mov rax, qword ptr [rdi]";
  await view.getByRole("button", { name: load }).click();
  await playground.tab("Ports");
  await playground.tab("Explorer");
  await view.getByRole("heading", { name: load }).waitFor();
  await view.getByRole("button", { name: load, pressed: true }).waitFor();
  assert.equal(await search.inputValue(), "mov");
  assert.ok((await view.locator(".offers button").count()) > 16);
});

test("the verdict names the limits that tie", async (t) => {
  const step = (n) => `vmovups ymm9, [rsi+${32 * n}]\nvfmadd231ps ymm${n}, ymm9, [rdi+${32 * n}]\n`;
  const playground = await openTab(t, "Ports", [0, 1, 2, 3].map(step).join(""));
  assert.match(await playground.verdict(), /3 more chains.*ports p2 and p3/);
});

test("an assumed what-if keeps its gain, and a rare misprediction has a cost", async (t) => {
  const playground = await openTab(t, "What-if");
  const { view } = playground;
  const multiply = async () => (await playground.rows("Free instructions")).find(([line]) => line === "4");
  const before = await multiply();
  await playground.press("free", view.locator('tr[data-line="4"]'));
  const after = await multiply();
  assert.match(after[1], /assumed$/);
  assert.deepEqual(after.slice(3), before.slice(3));

  const { throughput } = await playground.figures();
  await playground.enter(view.getByLabel("Percent mispredicted on line 7"), "0.1");
  const cost = (await playground.figures()).throughput - throughput;
  assert.ok(cost > 0.005 && cost < 0.035, `${cost}`);
});
