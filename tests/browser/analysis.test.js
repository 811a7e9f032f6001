// The main job: paste code, pick a core, read the figures, pass the link on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sample } from "./harness/index.js";
import { usePlayground } from "./playground.js";

const open = await usePlayground();

/** Each port's load as the chart prints it, and the ports that it marks as the busiest. */
async function chart({ page }) {
  const ports = await page.locator(".cs-port").evaluateAll((groups) =>
    groups.map((group) => ({
      name: group.dataset.port,
      load: Number([...group.querySelectorAll(":scope > text")][1].textContent),
      busiest: group.classList.contains("cs-busiest"),
    })),
  );
  return { ports, busiest: ports.filter((port) => port.busiest).map((port) => port.name) };
}

test("the page opens on a worked example, and each name that scripts use finds one element", async (t) => {
  const playground = await open(t);
  assert.ok((await playground.figures()).throughput >= 3, "three multiplies share a port");
  assert.deepEqual((await chart(playground)).busiest, ["p1"]);
  for (const name of ["Assembly", "Core", "Throughput", "Latency"]) {
    assert.equal(await playground.page.getByLabel(name).count(), 1, name);
  }
});

test("a paste from a blog gives figures and a chart on three cores, and its link reopens elsewhere", async (t) => {
  const playground = await open(t);
  await playground.paste(sample("blog-gutter.txt"));
  for (const [core, multiplier] of Object.entries({ icl: "p1", rkl: "p1", zen3: "ALU1" })) {
    await playground.chooseCore(core);
    const { throughput, latency } = await playground.figures();
    assert.ok(throughput > 1 && throughput < 2.5, `${core}: throughput ${throughput}`);
    assert.ok(latency >= 10 && latency <= 14, `${core}: latency ${latency}`);
    assert.equal((await playground.rows("Instructions")).length, 8);

    const { ports } = await chart(playground);
    const most = Math.max(...ports.map((port) => port.load));
    assert.ok(most <= throughput + 0.01);
    assert.ok(ports.find((port) => port.load === most).busiest);
    assert.equal(await playground.page.locator(`[data-port="${multiplier}"] [data-line="15"]`).count(), 1);
  }

  const elsewhere = await open(t, playground.page.url());
  assert.equal(await elsewhere.text(), await playground.text());
  assert.equal(await elsewhere.core.inputValue(), "zen3");
  assert.deepEqual(await elsewhere.figures(), await playground.figures());
  assert.deepEqual(await chart(elsewhere), await chart(playground));
});

test("the figures follow the typing, and nothing typed is sent anywhere", async (t) => {
  const playground = await open(t);
  await playground.paste("imul rax, rax\n");
  assert.deepEqual(await playground.figures(), { throughput: 3, latency: 3 });
  const requests = [];
  playground.page.on("request", (request) => requests.push(`${request.method()} ${request.url().split("/").at(-1)}`));
  await playground.page.keyboard.type("add rax, rbx");
  await playground.settle();
  assert.deepEqual(await playground.figures(), { throughput: 4, latency: 4 });
  // The first key fetches the worker and the other cores' tables.
  for (const request of requests)
    assert.match(request, /^GET (engine-[0-9a-f]{16}\.(js|wasm)|tables-[0-9a-f]{16}\.bin)$/);
  assert.equal(new Set(requests).size, requests.length);
});

test("pointing at a segment lights its line, and pointing at a line lights its segments", async (t) => {
  const { page, editor } = await open(t);
  await page.locator('[data-port] [data-line="10"]').hover();
  assert.match(await editor.locator("[data-lit]").textContent(), /imul +rax, r9/);
  assert.match(await page.locator("tr[data-lit]").textContent(), /imul rax, r9/);
  await editor.getByText("a third multiply").hover();
  assert.equal(await page.locator("[data-port] [data-lit]").getAttribute("data-line"), "12");
});

test("the mode changes the front end", async (t) => {
  const playground = await open(t);
  await playground.paste("add ax, 0x1234\n");
  assert.equal((await playground.figures()).throughput, 1);
  await playground.page.getByLabel("Mode").selectOption("unrolled");
  await playground.settle();
  assert.ok((await playground.figures()).throughput > 2.5, "the prefix stalls the predecoder");
  assert.match(await playground.page.locator(".notes").textContent(), /length-changing prefix/);
});
