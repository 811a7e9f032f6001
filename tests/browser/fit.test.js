// That tabs, tables and names fit the room that they have.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sample } from "./harness/index.js";
import { isInSight, PHONE, usePlayground } from "./playground.js";

const open = await usePlayground();

const MIXED = `top:
vfmadd231ps ymm10, ymm11, ymmword ptr [rdi+rax*4+0x1000]
vaddps ymm2, ymm3, ymm4
vpshufb ymm5, ymm6, ymm7
vmovups ymmword ptr [rsi+rax*4+0x1000], ymm10
mov qword ptr [rdx], rbx
imul rbx, qword ptr [rbp+8]
shl r8, 3
add rax, 8
cmp rax, rcx
jb top
`;
const overflow = (box) => box.scrollWidth - box.clientWidth;

test("every tab is in sight on a wide screen, and those of one question on a phone", async (t) => {
  const inSight = async ({ page, viewTabs }) => {
    const tabs = await viewTabs.all();
    await page.locator(".tab-bar").scrollIntoViewIfNeeded();
    const titles = await Promise.all(tabs.map(async (tab) => (await isInSight(tab)) && tab.textContent()));
    return { all: titles.length, shown: titles.filter(Boolean) };
  };
  const laptop = await open(t);
  for (const width of [1360, 1340, 1280, 1250]) {
    await laptop.page.setViewportSize({ width, height: 800 });
    const { shown, all } = await inSight(laptop);
    assert.equal(shown.length, all, `at ${width} px`);
    assert.equal(await laptop.page.locator(".tab-bar").evaluate(overflow), 0, `at ${width} px`);
  }
  const phone = await open(t, "", PHONE);
  await phone.page.getByText("Why?").tap();
  assert.deepEqual((await inSight(phone)).shown, ["Bottleneck", "Timeline", "Dependencies"]);
});

test("the table of instructions does not scroll sideways on a wide screen", async (t) => {
  const playground = await open(t);
  for (const text of [MIXED, sample("perf-annotate.txt")]) {
    await playground.paste(text);
    for (const core of ["rkl", "adl-p", "zen3", "zen5", "arl-p", "arl-e"]) {
      await playground.chooseCore(core);
      assert.equal(await playground.view.locator(".table").first().evaluate(overflow), 0, core);
    }
  }
});

test("on a phone a table's figures are in sight, and its rows keep their names when it scrolls", async (t) => {
  const playground = await open(t, "", PHONE);
  await playground.paste(MIXED);
  const figures = [
    ["What-if", "Free instructions", "Latency"],
    ["Regions", "Regions", "Cycles"],
    ["Dependencies", "Results", "One pass"],
    ["Explorer", "Costs", "Latency"],
    ["Ports", "Instructions", "Cycles"],
  ];
  for (const [tab, name, heading] of figures) {
    await playground.tab(tab);
    const table = playground.view.getByRole("table", { name, exact: true });
    await table
      .locator("th.line, th.name")
      .first()
      .evaluate((first) => first.scrollIntoView({ block: "center" }));
    assert.ok(await isInSight(table.getByRole("columnheader", { name: heading })), name);
    const rowName = table.locator("td.name > div").first();
    const before = await rowName.boundingBox();
    await table.evaluate((table) => table.parentElement.scrollTo(1000, 0));
    assert.ok(Math.abs((await rowName.boundingBox()).x - before.x) < 2, name);
  }
});

test("on a phone a long table still has its rows where the scroll bar says", async (t) => {
  const playground = await open(t, "", PHONE);
  await playground.paste("add eax, 1\n".repeat(1000));
  const box = playground.view.locator(".table.long");
  const { height } = await box.locator("tr[data-line]").first().boundingBox();
  await box.evaluate((box, top) => box.scrollTo(0, top), 499 * height);
  const row = box.locator('tr[data-line="500"]');
  await row.waitFor();
  assert.equal((await row.boundingBox()).y - (await box.boundingBox()).y, 30);
});

test("on a phone the active variant's tab is in sight", async (t) => {
  const playground = await open(t, "", PHONE);
  for (let added = 0; added < 3; added++) await playground.press("Add a variant");
  assert.ok(await isInSight(playground.page.getByRole("tab", { name: "Variant D" })));
});

test("a long C++ name keeps the function's name and the loop's", async (t) => {
  const playground = await open(t);
  const vector = "std::vector<std::pair<unsigned long, float>, std::allocator<std::pair<unsigned long, float> > >";
  const name = `geometry::detail::Accumulator<${vector} >::add_weights(${vector} const&)`;
  await playground.paste(
    `0000000000001000 <${name}>:\n 1000:\t48 ff c9 \tdec rcx\n 1003:\t75 fb \tjne 1000\n 1005:\tc3 \tret\n`,
  );
  await playground.tab("Regions");
  const loop = playground.view.locator(".region").first();
  assert.match(await loop.textContent(), /Accumulator<…>::add_weights\(…\)\/loop1$/);
  assert.equal(await loop.getAttribute("title"), `${name}/loop1`);
  assert.equal(await loop.evaluate(overflow), 0);
  await loop.click();
  await playground.settle();
  assert.match((await playground.chips())[0], /add_weights\(…\)\/loop1$/);
});
