// Choosing what is analysed: loops, selected lines, branches and calls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

const TWO_LOOPS = `small:
imul rax, rax
dec rcx
jnz small
large:
test rdx, rdx
jz skip
imul rbx, rbx
imul rbx, rbx
skip:
dec rsi
jnz large
`;

test("every loop is listed with its cost, and can be picked", async (t) => {
  const playground = await open(t);
  await playground.paste(TWO_LOOPS);
  assert.deepEqual(await playground.path(), [6, 7, 8, 9, 11, 12]);
  await playground.tab("Regions");
  const loops = (await playground.rows("Regions")).filter(([, kind]) => kind === "loop");
  assert.deepEqual(
    loops.map((row) => row.slice(2)),
    [
      ["2–4", "3", "3.00"],
      ["6–12", "6", "6.00"],
    ],
  );

  await playground.press(loops[0][0], playground.view);
  assert.deepEqual(await playground.path(), [2, 3, 4]);
  assert.equal((await playground.figures()).throughput, 3);
});

test("selected lines can be analysed alone", async (t) => {
  const playground = await open(t);
  await playground.paste(TWO_LOOPS);
  await playground.editor.locator(".cm-line").nth(7).click();
  for (const key of ["Home", "Shift+ArrowDown", "Shift+End"]) await playground.page.keyboard.press(key);
  await playground.press("Analyse lines 8–9");
  assert.deepEqual(await playground.path(), [8, 9]);
  assert.deepEqual(await playground.figures(), { throughput: 6, latency: 6 });
});

test("a branch flips by mouse or keyboard, and stays flipped as its line moves", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await playground.paste(TWO_LOOPS);
  await page.locator(".cm-path").getByTitle("Not taken").click();
  await playground.settle();
  assert.deepEqual(await playground.path(), [6, 7, 11, 12]);
  assert.ok((await playground.figures()).throughput < 3);

  await playground.editor.press("ControlOrMeta+Home");
  await page.keyboard.press("Enter");
  await playground.settle();
  assert.deepEqual(await playground.path(), [7, 8, 12, 13]);

  await playground.editor.getByText("jz", { exact: true }).click();
  await page.keyboard.press("Alt+ArrowUp");
  await playground.settle();
  assert.deepEqual(await playground.path(), [7, 12, 13]);
  await page.keyboard.press("Alt+ArrowDown");
  await page.keyboard.press("Alt+Enter");
  await playground.settle();
  assert.equal((await playground.figures()).throughput, 6);
});

test("a call is followed, or else flagged as not counted", async (t) => {
  const playground = await open(t);
  await playground.example("Call against inline");
  const followed = await playground.path();
  await playground.tab("Regions");
  await playground.press("Skip", playground.view);
  assert.equal((await playground.path()).length, followed.length - 4);
  await playground.tab("Ports");
  assert.match((await playground.rows("Instructions"))[1][1], /call clamp.*not counted/);
});

test("branches that share a line each have their own row in the path, and are changed alone", async (t) => {
  const playground = await open(t);
  await playground.paste("48 85 d2 74 04 48 0f af c0 72 04 48 0f af db 48 ff c9 75 ec");
  await playground.tab("Regions");
  const shown = async () =>
    (await playground.rows("Path")).map(([line, text, now]) => `${line} ${text.split(" ")[0]} ${now}`);
  assert.deepEqual(await shown(), ["1.2 je Not taken", "1.4 jb Not taken", "1.7 jne Taken"]);
  await playground.press("Take", playground.view.getByRole("row", { name: "jb" }));
  assert.deepEqual(await shown(), ["1.2 je Not taken", "1.4 jb Taken", "1.7 jne Taken"]);

  const odds = (nth) => playground.view.getByLabel(`Percent taken on instruction ${nth} of line 1`);
  await playground.enter(odds(2), "10");
  assert.deepEqual([await odds(2).inputValue(), await odds(4).inputValue()], ["10", "100"]);

  const margin = playground.page.locator(".cm-path");
  await playground.enter(margin.locator("input").first(), "20");
  await margin.locator("span").nth(1).click();
  await playground.settle();
  assert.deepEqual([await odds(2).inputValue(), await odds(4).inputValue()], ["20", "50"]);
});
