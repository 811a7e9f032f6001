// Text as tools print it, saved files, and binaries.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, ROOT, sample } from "./harness/index.js";
import { usePlayground } from "./playground.js";

const open = await usePlayground();
const SAMPLES = join(ROOT, "tests/paste");

/** The instructions of a sample's default region: from `top:` to the last branch there, or else all of them. */
function wantedRegion(name) {
  const wanted = sample(name.replace(".txt", ".want.s"));
  const body = wanted.match(/^top:\n(.* top)$/ms)?.[1] ?? wanted;
  return { isLoop: body !== wanted, length: body.split("\n").filter((line) => line.startsWith(" ")).length };
}

test("each sample opens on its hot region", async (t) => {
  const playground = await open(t);
  const names = readdirSync(SAMPLES).filter((name) => name.endsWith(".txt"));
  assert.ok(names.length >= 18);
  for (const name of names) {
    await t.test(name, async () => {
      await playground.paste(sample(name));
      const { isLoop, length } = wantedRegion(name);
      assert.equal((await playground.rows("Instructions")).length, length);
      assert.ok((await playground.figures()).throughput > 0);
      const mode = await playground.page.getByLabel("Mode").locator("option:checked").textContent();
      assert.equal(mode, isLoop ? "Auto (loop)" : "Auto (inline)");
      await playground.page.locator(".on-path").first().waitFor();
    });
  }
});

test("a profile is named, what is not code is dimmed, and its shares stand beside the prediction", async (t) => {
  const playground = await open(t);
  const { page, editor } = playground;
  await playground.paste(sample("perf-annotate.txt"));
  assert.match(await page.locator(".format").textContent(), /perf/);
  assert.ok((await editor.locator(".asm-ignored").count()) > 0);
  const rows = await playground.rows("Instructions");
  const total = (column) => rows.reduce((sum, row) => sum + Number.parseFloat(row[column]), 0);
  assert.ok(Math.abs(total(5) - 100) < 1, "the predicted shares add up");
  assert.ok(total(6) > 80, "the loop holds most of the profile");

  await playground.tab("Regions");
  assert.match((await playground.rows("Regions"))[0].at(-1), /^\d+\.\d%$/);
  assert.match((await playground.rows("Blocks"))[0].at(-1), /^\d+\.\d%$/);
});

test("the syntax can be overridden", async (t) => {
  const playground = await open(t);
  await playground.paste("add rax, total\n");
  const uops = async (syntax) => {
    await playground.page.getByLabel("Syntax").selectOption(syntax);
    await playground.settle();
    return (await playground.rows("Instructions"))[0][2];
  };
  assert.equal(await uops("intel"), "2", "a bare symbol is a load");
  assert.equal(await uops("nasm"), "1", "a bare symbol is an address");
});

test("a file gives the same result however it was saved", async (t) => {
  const playground = await open(t);
  const text = sample("msvc.txt");
  await playground.paste(text);
  const wanted = [await playground.figures(), await playground.rows("Instructions")];
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  for (const bytes of [
    Buffer.from(windows),
    Buffer.from(windows, "utf16le"),
    Buffer.from(windows, "utf16le").swap16(),
  ]) {
    await playground.paste("nop");
    await playground.arrive(playground.drop("saved.asm", bytes), "DWORD");
    assert.deepEqual([await playground.figures(), await playground.rows("Instructions")], wanted);
  }
});

for (const name of ["elf.so", "macho.o", "pe.dll"]) {
  test(`a dropped ${name} lists its functions, and the chosen one is analysed`, async (t) => {
    const playground = await open(t);
    const dialog = playground.page.getByRole("dialog", { name });
    await playground.drop(name, binary(name));
    await dialog.getByText(/\d functions/).waitFor();
    await playground.page.keyboard.type("sum");
    await dialog.getByText(/ 1 function$/).waitFor();
    await playground.arrive(playground.page.keyboard.press("Enter"), "jne");
    assert.match((await playground.rows("Instructions")).at(-1)[1], /^jne/);

    await playground.press("Functions");
    await dialog.getByText(/ 1 function$/).waitFor();
    await playground.page.keyboard.type("step");
    await playground.press(/step/i, dialog);
    await dialog.waitFor({ state: "detached" });
    assert.doesNotMatch(await playground.text(), /jne/);
  });
}

test("a binary for another processor is refused by name, and the text stays", async (t) => {
  const playground = await open(t);
  await playground.page.getByLabel("Open file").setInputFiles(join(SAMPLES, "binaries/arm64.o"));
  assert.match(await playground.page.getByRole("alert").textContent(), /arm64\.o.*(ARM|AArch64)/);
  assert.match(await playground.text(), /hash_keys/);
});

test("the list of functions and its search outlast a bad drop and a reload", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  const dialog = page.getByRole("dialog", { name: "elf.so" });
  await page.getByLabel("Open file").setInputFiles(join(SAMPLES, "binaries/elf.so"));
  await dialog.getByLabel("Find a function").fill("sum");
  await dialog.getByText(/ 1 function$/).waitFor();
  await playground.arrive(page.keyboard.press("Enter"), "jne");
  await page.getByLabel("Open file").setInputFiles(join(SAMPLES, "binaries/arm64.o"));
  await page.getByRole("alert").waitFor();
  for (const step of [() => {}, () => playground.arrive(page.reload(), "jne")]) {
    await step();
    await playground.press("Functions");
    await dialog.getByText(/ 1 function$/).waitFor();
    assert.equal(await dialog.getByLabel("Find a function").inputValue(), "sum");
    await playground.press("Close", dialog);
  }
});
