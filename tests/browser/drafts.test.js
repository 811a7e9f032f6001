// No tab, visit, paste or full disk costs the user a text.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { binary, until } from "./harness/index.js";
import { Playground, usePlayground } from "./playground.js";

const open = await usePlayground();

const FIRST = "imul rax, rax ; first";
const SECOND = "add rax, rbx ; second";

/** Opens the bare address in another tab of the same profile. */
async function anotherTab({ page }) {
  const other = await page.context().newPage();
  await other.goto(page.url().split("#")[0]);
  return new Playground(other).settle();
}

/** Closes the tab, and comes back in a new one. */
async function comeBack({ page }) {
  const [address, other] = [page.url().split("#")[0], await page.context().newPage()];
  await page.goto("about:blank");
  await page.close();
  await other.goto(address);
  return new Playground(other).settle();
}

async function typeAtEnd(playground, text) {
  await playground.editor.press("ControlOrMeta+End");
  await playground.page.keyboard.type(text);
  await playground.settle();
}

/** The titles in the list of drafts, which must not be empty. */
async function listed(playground) {
  await playground.press("Examples");
  await playground.page.locator(".drafts").waitFor();
  const titles = await playground.page.locator(".drafts code").allInnerTexts();
  await playground.page.keyboard.press("Escape");
  return titles;
}

/** Waits until the database holds a draft with this title, and resolves to how many it holds. */
function stored({ page }, title) {
  const read = async (title) => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await result(indexedDB.open("cyclescope"));
    const drafts = await result(database.transaction("drafts").objectStore("drafts").getAll());
    return drafts.some((draft) => draft.title === title) && drafts.length;
  };
  return until(() => page.evaluate(read, title), `a draft of ${title}`);
}

const returns = {
  "a reload": (playground) => playground.reload(),
  "Back from an example": async (playground) => {
    await playground.example("A chain sets the pace");
    await playground.arrive(playground.page.goBack(), "first");
  },
};
for (const [name, returnTo] of Object.entries(returns)) {
  test(`after ${name}, a second tab does not write over the first`, async (t) => {
    const a = await open(t);
    await a.paste(FIRST);
    await stored(a, FIRST);
    const b = await anotherTab(a);
    await returnTo(b);
    await typeAtEnd(a, " tab");
    await b.paste(SECOND);
    await stored(b, SECOND);
    for (const tab of [a, b]) await tab.reload();
    assert.deepEqual([await a.text(), await b.text()], [`${FIRST} tab`, SECOND]);
    assert.deepEqual(await listed(a), [SECOND, `${FIRST} tab`]);
  });
}

test("a later visit that reloads and pastes other code keeps the earlier draft", async (t) => {
  let playground = await open(t);
  await playground.paste(FIRST);
  playground = await comeBack(playground);
  await playground.reload();
  await playground.paste(SECOND);
  assert.deepEqual(await listed(playground), [SECOND, FIRST]);
});

test("work that was pasted over is still a draft after a reload", async (t) => {
  const playground = await open(t);
  await playground.paste(FIRST);
  await playground.paste(SECOND);
  await playground.reload();
  assert.deepEqual(await listed(playground), [SECOND, FIRST]);
});

test("a double click deletes one draft, and that can be undone", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  for (const text of ["nop", FIRST, SECOND]) await playground.paste(text);
  const deleteFirst = async () => {
    await playground.press("Examples");
    await page.getByRole("button", { name: "Delete this draft" }).nth(1).dblclick({ delay: 100 });
    await page.getByRole("button", { name: "Undo" }).waitFor();
  };
  await deleteFirst();
  await playground.press("Undo");
  await page.keyboard.press("Escape");
  assert.deepEqual(await listed(playground), [SECOND, FIRST, "nop"]);
  await deleteFirst();
  await playground.reload();
  assert.deepEqual(await listed(playground), [SECOND, "nop"]);
});

test("a save over the quota is warned of, and spoils neither the text nor the other drafts", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  const devtools = await page.context().newCDPSession(page);
  const limit = (quotaSize) =>
    devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(page.url()).origin, quotaSize });
  await limit(100_000);
  await playground.paste(FIRST);
  await stored(playground, FIRST);
  const noise = Array.from({ length: 4000 }, () => `; ${randomBytes(60).toString("base64")}`).join("\n");
  await playground.paste(`${SECOND}\n${noise}`);
  const warning = page.getByRole("alert").filter({ hasText: "not saved" });
  await warning.waitFor();

  await playground.arrive(page.reload(), "second");
  await warning.waitFor();
  assert.equal((await listed(playground)).at(-1), FIRST);
  await playground.press("Examples");
  await playground.arrive(playground.press(FIRST), "first");
  await playground.press("Examples");
  await playground.press("Delete this draft");
  await page.getByRole("button", { name: "Undo" }).waitFor();
  await playground.reload();
  assert.deepEqual(await listed(playground), [FIRST]);
});

test("without any storage there is a warning, and the address keeps the text", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await page.addInitScript(() => {
    const forbid = () => {
      throw new DOMException("denied", "SecurityError");
    };
    for (const name of ["indexedDB", "localStorage", "sessionStorage"])
      Object.defineProperty(window, name, { get: forbid });
  });
  await playground.reload();
  await playground.paste(FIRST);
  await page.getByRole("alert").filter({ hasText: "not saved" }).waitFor();
  await playground.arrive(page.reload(), "first");
});

test("opening a function adds no draft, and editing it adds one with a title in words", async (t) => {
  const playground = await open(t);
  await playground.paste(FIRST);
  await playground.drop("elf.so", binary("elf.so"));
  await playground.arrive(playground.press(/sum/, playground.page.getByRole("dialog")), "jne");
  await playground.reload();
  assert.deepEqual(await listed(playground), [FIRST]);
  await typeAtEnd(playground, "; a note");
  assert.match((await listed(playground))[0], /^<\S*sum/);
});

test("return visits go on with one draft, whose earlier versions can be opened", async (t) => {
  let playground = await open(t);
  await playground.paste(FIRST);
  for (const word of [" again", " more"]) {
    playground = await comeBack(playground);
    await typeAtEnd(playground, word);
  }
  assert.deepEqual(await listed(playground), [`${FIRST} again more`]);
  await playground.press("Examples");
  await playground.press("Show 2 earlier versions");
  await playground.page.getByText(FIRST, { exact: true }).click();
  await until(async () => (await playground.text()) === FIRST);
});

test("a change of core alone is not taken for a link, and is not forgotten", async (t) => {
  let playground = await open(t);
  await playground.paste(FIRST);
  playground = await comeBack(playground);
  await playground.chooseCore("zen2");
  await playground.reload();
  assert.equal(await playground.page.locator(".notice").count(), 0);
  playground = await comeBack(playground);
  assert.equal(await playground.core.inputValue(), "zen2");
  assert.deepEqual(await listed(playground), [FIRST]);
});

test("a draft that the first release carried over opens, with its offset on every variant", async (t) => {
  const playground = await open(t);
  const { page } = playground;
  const settings = `v1.${deflateSync("S0:S0:I1:1C4:zen3A2:24").toString("base64url")}.z`;
  const draft = { id: 1.5, title: SECOND, saved: 1798761600000, settings, texts: [FIRST, SECOND] };
  await page.evaluate((draft) => localStorage.setItem("cyclescope-unwritten-draft", JSON.stringify(draft)), draft);
  await playground.arrive(page.goto(page.url().split("#")[0]), "second");
  assert.equal(await stored(playground, SECOND), 1);
  await playground.tab("Variant A");
  assert.deepEqual([await playground.text(), await playground.chips()], [FIRST, ["Offset 24"]]);
});
