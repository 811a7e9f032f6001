// The site on a plain static host: its policy, offline use, updates and download budgets. Needs `cargo xtask dist`.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync } from "node:zlib";
import { DIST, embedThroughput, serve, shownThroughput, until, untilThroughput, useSite } from "./harness/index.js";
import { library } from "./harness/samples.js";
import { Playground } from "./playground.js";

const BUDGETS_KB = { "index.html": 700, "embed.html": 550, "post.html": 550 };
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:";

const { site, open } = await useSite({ headers: { "Content-Security-Policy": POLICY } });
const fragment = await library.link("imul rax, rax", { cpu: "rkl" });
const onZen = await library.link("popcnt rax, rax", { cpu: "zen3" });
const read = (name) => readFileSync(join(DIST, name));
const isControlled = (page) => until(() => page.evaluate(() => navigator.serviceWorker.controller !== null));

const compressed = new Map();
function compressedSize(name) {
  if (!compressed.has(name)) compressed.set(name, brotliCompressSync(read(name)).length);
  return compressed.get(name);
}

for (const [name, budget] of Object.entries(BUDGETS_KB)) {
  test(`${name} works under a strict policy, and loads at most ${budget} kB for its first result`, async (t) => {
    site.requests.length = 0;
    const page = await open(t, name + (name === "embed.html" ? fragment : ""), { serviceWorkers: "block" });
    await page.locator("svg.cs-chart").first().waitFor();
    if (name === "index.html") await page.locator(".cm-editor").waitFor();
    assert.equal(new Set(site.requests).size, site.requests.length, `fetched twice: ${site.requests}`);
    const total = site.requests.reduce((sum, file) => sum + compressedSize(file), 0) / 1000;
    t.diagnostic(`${total} kB: ${site.requests.map((file) => `${file} ${compressedSize(file)}`).join(", ")}`);
    assert.ok(total <= budget, `${total} kB with brotli`);
  });
}

test("a link to another core than the default gets its tables without waiting for the worker", async (t) => {
  site.requests.length = 0;
  const page = await open(t, onZen, { serviceWorkers: "block" });
  assert.equal(await shownThroughput(page), "1.00");
  assert.equal(site.requests.filter((file) => file.startsWith("tables-")).length, 1);
  assert.equal(page.workers().length, 0);
});

test("a first visit gets the other cores' tables when one is chosen", async (t) => {
  const playground = new Playground(await open(t, "", { serviceWorkers: "block" }));
  await shownThroughput(playground.page);
  await playground.core.selectOption("zen3");
  await playground.paste("popcnt rax, rax");
  await untilThroughput(playground.page, "1.00");
});

test("the pages carry a policy of their own, which allows nothing inline", async (t) => {
  const host = await serve();
  t.after(host.close);
  for (const name of ["index.html", "embed.html"]) {
    const page = await open(t, host.url + name, { serviceWorkers: "block" });
    const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute("content");
    assert.match(policy, /^default-src 'none'/);
    assert.doesNotMatch(policy.replaceAll(new URL(host.url).origin, ""), /'unsafe-|https?:|\*/);
  }
});

test("every file but the entry points has a hash in its name", () => {
  const plain = readdirSync(DIST).filter((name) => !/-[0-9a-f]{8,}\.\w+$/.test(name));
  assert.deepEqual(plain, ["embed.html", "embed.js", "index.html", "post.css", "post.html", "service-worker.js"]);
});

test("no file names a directory of the machine that built it", () => {
  const telling = readdirSync(DIST).filter((name) => /registry[/\\]src|\.rustup/.test(read(name).toString("latin1")));
  assert.deepEqual(telling, []);
});

test("after one visit, the playground and the iframe work with the host gone", async (t) => {
  const host = await serve({ base: "/" });
  t.after(host.close);
  const page = await open(t, host.url);
  await isControlled(page);
  host.close();

  await page.goto(`${host.url}embed.html?theme=dark${fragment}`);
  assert.equal(await embedThroughput(page), "3.00");
  await page.goto(host.url + fragment);
  assert.equal(await shownThroughput(page), "3.00");
  await page.goto("about:blank");
  await page.goto(host.url + onZen);
  assert.equal(await shownThroughput(page), "1.00");
});

test("an update shows on the next load, while an open tab keeps the files of its own release", async (t) => {
  const host = await serve();
  t.after(host.close);
  const oldTab = await open(t, host.url + fragment);
  await isControlled(oldTab);

  // A new release: every hashed file has another name, and the old ones are gone.
  const renamed = (text) =>
    text.replace(/\b(page|playground|engine|embed|frame|element|binaries)-([0-9a-f]{16})/g, "$1-0$2");
  for (const name of readdirSync(DIST)) {
    host.files[name] = null;
    host.files[renamed(name)] = /\.(js|html)$/.test(name) ? renamed(String(read(name))) : read(name);
  }
  host.files["service-worker.js"] = host.files["service-worker.js"].replace(/version:"/, "$&next");

  const newTab = await oldTab.context().newPage();
  await newTab.goto(host.url + fragment);
  assert.equal(await shownThroughput(newTab), "3.00");
  const oldWorker = (await new Playground(oldTab).worker()).url();
  assert.equal((await new Playground(newTab).worker()).url(), renamed(oldWorker));
  await until(() => newTab.evaluate(async () => (await navigator.serviceWorker.ready).waiting !== null));
  assert.equal(await oldTab.evaluate(async (url) => (await fetch(url)).status, oldWorker), 200);

  const context = oldTab.context();
  await Promise.all([oldTab.close(), newTab.close()]);
  const lastTab = await context.newPage();
  await until(async () => {
    await lastTab.goto(`${host.url}post.css`);
    const names = await lastTab.evaluate(() => caches.keys());
    await lastTab.goto("about:blank");
    return names.length === 1 && names[0].includes("next");
  }, "the old release's cache to go");
});
