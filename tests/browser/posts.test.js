// How embeds look in a post: in its layouts, on a phone, and with long or awkward code.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityViolations, example } from "./harness/index.js";
import { element, library } from "./harness/samples.js";
import { isInSight, PHONE } from "./playground.js";
import { publish, site } from "./sharing.js";

async function show(t, html, options) {
  const post = await publish(t, `<script type="module" src="${site.url}embed.js"></script>${html}`, options);
  await post.locator('.results[aria-busy="false"]').first().waitFor();
  return post;
}

const LOOP = "top:\nimul rax, rax\ndec rcx\njnz top\n";
const overflows = (post) =>
  post.evaluate(() => document.documentElement.scrollWidth > document.documentElement.clientWidth);

for (const [screen, options, least] of [
  ["a desktop", {}, 700],
  ["a phone", PHONE, 340],
]) {
  test(`on ${screen}, the element takes a good width in parents that fit their content`, async (t) => {
    const parents = [
      "display: flex; justify-content: center",
      "display: flex; flex-direction: column; align-items: center",
      "display: grid; place-items: center",
      "display: inline-block",
    ];
    const embed = element("views=none", `nop ; ${"a long remark ".repeat(30)}`);
    const boxes = parents.flatMap((style) =>
      [embed, `<div>${embed}</div>`].map((it) => `<div style="${style}">${it}</div>`),
    );
    const post = await show(t, boxes.join(""), options);
    for (const host of await post.locator("cycle-scope").all()) {
      await host.scrollIntoViewIfNeeded();
      await host.locator("output").first().waitFor();
      assert.ok((await host.boundingBox()).width >= least);
    }
    assert.ok(!(await overflows(post)));
  });
}

test("an iframe that is too short for a phone shows that there is more, until its end is in sight", async (t) => {
  const address = await library.link(LOOP, { base: `${site.url}embed.html?views=ports,limits` });
  const post = await publish(t, `<iframe src="${address}" width="100%" height="500"></iframe>`, PHONE);
  const [frame, more] = [
    post.frameLocator("iframe"),
    post.frameLocator("iframe").getByRole("button", { name: "More" }),
  ];
  await more.waitFor();
  assert.ok(await isInSight(more));
  while (await more.isVisible()) {
    await more.tap();
    await frame
      .locator("body")
      .evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }
  assert.ok(await isInSight(frame.getByRole("link", { name: "Open in Cyclescope" })));
});

test("each pane of a comparison opens at its own loop", async (t) => {
  const padded = (lines) => "mov eax, 1\n".repeat(lines) + LOOP + "mov ebx, 1\n".repeat(100);
  const post = await show(t, element("", padded(140), padded(298)));
  const loops = await post.locator(".lines span:not(.skipped)", { hasText: "imul" }).all();
  assert.deepEqual(await Promise.all(loops.map((line) => line.getAttribute("data-line"))), ["142", "300"]);
  for (const line of loops) assert.ok(await isInSight(line));
});

test("a variant that many cores cannot run gets one error", async (t) => {
  const post = await show(t, element("cpu=all", "paddd xmm0, xmm1", "vpaddd zmm0, zmm0, zmm1"));
  const [error, ...others] = await post.locator(".note.error, .note:has-text('more.')").allTextContents();
  assert.match(error, /^B: Line 1: .*AVX-?512.* It cannot run on .* either\.$/);
  assert.deepEqual(others, []);
});

test("on a phone, a comparison's figures have their own columns, and none is broken", async (t) => {
  const post = await show(t, element("cpu=rkl,zen3", "add rax, rax", "imul rax, rax\n".repeat(5)), PHONE);
  const cells = post.locator(".matrix tbody tr").first().locator("td");
  assert.deepEqual(await cells.allTextContents(), ["★ 1.00", "★ 1", "15.00 +1400.0%", "15 +14"]);
  for (const cell of await cells.all()) assert.ok(await isInSight(cell));
  assert.ok((await cells.first().boundingBox()).height < 50);
});

test("a timeline fits one screen, and says what it leaves out", async (t) => {
  const source = example("fnv");
  const post = await show(
    t,
    element("views=timeline", source) + element("views=pass", "add rax, 1\n".repeat(60)),
    PHONE,
  );
  for (const host of await post.locator("cycle-scope").all()) {
    await host.scrollIntoViewIfNeeded();
    assert.ok((await host.locator(".chart").boundingBox()).height < PHONE.viewport.height);
  }
  await post.getByText(/^The first \d+ of \d+ rows/).waitFor();
  assert.deepEqual(
    (await accessibilityViolations(post)).filter((it) => it.includes("cycle-scope")),
    [],
  );
});

test("10,000 instructions put few elements on the page, and all their text", async (t) => {
  const source = Array.from({ length: 10_000 }, (_, index) => `add r${8 + (index % 8)}, [rdi+${8 * index}]\n`).join("");
  const post = await show(t, element('views="ports instructions notes time timeline dependencies chains"', source));
  assert.ok((await post.locator("cycle-scope *").count()) < 15_000);
  assert.equal(await post.locator(".lines").textContent(), source);
  await post.getByText("The first 100 of 10000 rows").first().waitFor();

  await post.getByLabel("Assembly").evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
  const last = post.locator('.lines [data-line="10000"]');
  assert.equal(await last.textContent(), "add r15, [rdi+79992]\n");
  assert.ok(await isInSight(last));
});

test("a reader edits a loop far down a long listing, and the rest of the text stays", async (t) => {
  const [above, below] = ["mov eax, 1\n".repeat(5000), "mov ebx, 1\n".repeat(5000)];
  const post = await show(t, element("editable", above + LOOP + below));
  const { x, y, width, height } = await post.locator('.lines [data-line="5002"]').boundingBox();
  assert.ok((await post.getByRole("textbox").inputValue()).length < above.length);
  await post.mouse.click(x + width / 2, y + height / 2);
  await post.keyboard.type("\nimul rax, rax");
  await post.getByLabel("Throughput", { exact: true }).getByText("6.00").waitFor();
  await post.locator('.results[aria-busy="false"]').waitFor();
  const { state } = await library.openLink(await post.getByRole("link").getAttribute("href"));
  assert.equal(state.variants[0].source, (above + LOOP.replace("dec", "imul rax, rax\ndec") + below).trimEnd());
});

test("a comparison draws one chart of the data's size, with every variant in it", async (t) => {
  const sources = ["sum-scalar", "sum-vector"].map(example);
  const post = await show(
    t,
    ["", "working-set=6291456"].map((it) => element(`views=memory ${it}`, ...sources)).join(""),
  );
  for (const host of await post.locator("cycle-scope").all()) {
    await host.scrollIntoViewIfNeeded();
    assert.match(await host.locator(".cs-chart").getAttribute("aria-label"), /A: .*B: /);
  }
});
