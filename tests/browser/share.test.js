// The Share dialog: each form is taken from it as a user would, and then put to use.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityViolations, embedThroughput, serve, shownThroughput, until } from "./harness/index.js";
import { HOSTILE, library, MARKUP } from "./harness/samples.js";
import { Playground } from "./playground.js";
import { blog, open, publish, share, site } from "./sharing.js";

test("the link opens the same state, with its figures", async (t) => {
  const { copy } = await share(t, HOSTILE, "Link");
  const link = await copy();
  assert.ok(link.startsWith(`${site.url}#`));
  const { state, figures } = await library.openLink(link);
  assert.deepEqual([state.variants[0].source, state.cpu, figures.throughput], [HOSTILE, "rkl", 3]);
});

test("a large input is cut to its region unless the user wants all of it", async (t) => {
  const padding = Array.from({ length: 2000 }, (_, index) => `mov eax, ${index}\n`).join("");
  const source = `${padding}top:\nimul rax, rax\ndec rcx\njnz top\n${padding}`;
  const { copy, press } = await share(t, source, "Link");
  const short = await copy();
  assert.ok(short.length < 300, short);
  assert.equal(await shownThroughput(await open(t, short)), "3.00");
  await press("Only the region");
  assert.equal((await library.openLink(await copy())).state.variants[0].source, source);
});

test("the element carries every variant and setting to another site", async (t) => {
  const what_if = { loads: [{ line: 3, level: "l2" }] };
  const variants = [
    { source: HOSTILE, name: `"${MARKUP}` },
    { source: "\n\nmov rax, [rax]\n \n\nnop", lines: [3, 3], what_if },
  ];
  const caches = [{ figure: "l3-latency", value: 60 }];
  const state = { variants, cpu: "zen3", compared: "rkl,zen3", align: 0, working_set: 6 << 20, caches };
  const { copy, press, dialog } = await share(t, state, "Element");
  await press("Readers may edit");
  await press("Limits");
  await dialog.getByLabel("Colours").selectOption("dark");
  await dialog.frameLocator("iframe").locator("textarea").first().waitFor();
  const markup = await copy();
  assert.doesNotMatch(markup, /\n\s*\n/, "a blank line would end the HTML in a Markdown post");

  const post = await publish(t, markup);
  const link = await post.getByRole("link", { name: "Open in Cyclescope" }).getAttribute("href");
  assert.deepEqual(await library.openLink(link), await library.openLink(await library.link(state)));
  assert.equal(await post.locator("svg.cs-chart").count(), 2);
  assert.equal(await post.locator("textarea").first().inputValue(), HOSTILE);
  assert.equal(await post.locator("img, b").count(), 0);
});

test("the element opens on the variant that was open, with that variant's offset", async (t) => {
  const variants = [{ source: "add rax, rbx" }, { source: "imul rax, rax", align: 0 }];
  const { copy } = await share(t, { variants, active: 1, cpu: "rkl" }, "Element");
  const post = await publish(t, await copy());
  assert.equal(await embedThroughput(post), "3.00");
  const link = await post.getByRole("link", { name: "Open in Cyclescope" }).getAttribute("href");
  assert.deepEqual(
    (await library.openLink(link)).state.variants.map(({ align }) => align),
    [null, 0],
  );
});

test("images and JSON of a large input have the page's line numbers", async (t) => {
  const source = `${"mov eax, 1\n".repeat(2000)}top:\nimul rax, rax\ndec rcx\njnz top\n`;
  const { save, dialog } = await share(t, source, "JSON");
  assert.deepEqual(JSON.parse(await save("Save")).path.lines, [2002, 2003, 2004]);
  await dialog.getByRole("tab", { name: "Image" }).click();
  await dialog.getByLabel("Chart").selectOption("pass");
  assert.equal(String(await save("Save SVG")), await library.svg(source, { cpu: "rkl", chart: "pass" }));
});

test("the iframe is as tall as its preview, and shows the result on another site", async (t) => {
  const { copy, dialog, page } = await share(t, "imul rax, rax", "Iframe");
  const preview = dialog.frameLocator("iframe");
  await preview.locator("svg.cs-chart").waitFor();
  const height = await preview.locator("main").evaluate((main) => main.offsetHeight);
  await until(async () => (await dialog.getByLabel("Text to share").inputValue()).includes(`height="${height}"`));
  assert.deepEqual(await accessibilityViolations(page), []);
  const post = await publish(t, await copy());
  assert.equal(await embedThroughput(post.frameLocator("iframe")), "3.00");
});

test("a chart is saved as inert SVG, and as a PNG of twice its size", async (t) => {
  const source = `${HOSTILE}\nlea rax, ["<b>"]`;
  const { save, dialog } = await share(t, { variants: [{ source, lines: [1, 6] }], cpu: "rkl" }, "Image");
  await dialog.getByLabel("Chart").selectOption("pass");
  const svg = String(await save("Save SVG"));
  assert.equal(svg, await library.svg(source, { cpu: "rkl", chart: "pass", lines: [1, 6] }));
  blog.files["chart.svg"] = svg;
  const viewer = await open(t, `${blog.url}chart.svg`);
  assert.equal(await viewer.locator("parsererror, script, img, b").count(), 0);
  assert.match(await viewer.locator("svg").textContent(), /lea rax, \["<b>"\]/);

  const png = await save("Save PNG");
  assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["PNG", 1440]);
});

test("Markdown and JSON are the library's", async (t) => {
  const { copy, save, dialog } = await share(t, HOSTILE, "Markdown");
  const link = await library.link(HOSTILE, { cpu: "rkl", base: site.url });
  assert.equal(await copy(), await library.markdown(HOSTILE, { cpu: "rkl", link }));
  await dialog.getByRole("tab", { name: "JSON" }).click();
  assert.deepEqual(JSON.parse(await save("Save")), await library.analyze(HOSTILE, { cpu: "rkl" }));
});

test("code in error has no chart to save, and the dialog says why", async (t) => {
  const page = await open(t, await library.link("imull2 rax"));
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("tab", { name: "Image" }).click();
  assert.match(await page.getByRole("dialog").getByRole("alert").textContent(), /line 1: .*imull2/);
});

test("an iframe that is copied before its preview has results gets a usable height", async (t) => {
  const { page, dialog, copy } = await share(t, "imul rax, rax", "Link");
  await page.route("**/embed-*.wasm", () => {});
  await dialog.getByRole("tab", { name: "Iframe" }).click();
  await dialog.frameLocator("iframe").locator(".card").waitFor({ state: "attached" });
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  assert.match(await copy(), /height="600"/);
});

test("the dialog says that an iframe's colours cannot follow the post", async (t) => {
  const { dialog } = await share(t, "imul rax, rax", "Iframe");
  assert.match(await dialog.getByRole("note").textContent(), /cannot see the post.*reader's system/);
  await dialog.getByLabel("Colours").selectOption("dark");
  await dialog.getByLabel("Text to share").waitFor();
  assert.equal(await dialog.getByRole("note").count(), 0);
});

test("the dialog warns of a host that other sites cannot load the element from", async (t) => {
  const host = await serve();
  t.after(host.close);
  const advice = async (base) => (await share(t, "nop", "Element", base)).dialog.getByRole("note").textContent();
  assert.match(await advice(host.url), /no Access-Control-Allow-Origin header/);
  assert.match(await advice(site.url), /only on this computer/);
});

test("exports name their variant and what it assumes", async (t) => {
  const source = "top:\nadd rax, [rax]\njz skip\nnop\nskip:\ndec rcx\njnz top";
  const assumed = { what_if: { loads: [{ line: 2, level: "l2" }] }, taken: [{ line: 3, percent: 25 }] };
  const state = { variants: [{ source }, { source, ...assumed }], active: 1, cpu: "rkl" };
  const { page, dialog, press, copy, save } = await share(t, state, "Image");
  const conditions = /B: \w+, mode loop, offset 0\. Assumes: line 2 loads from L2; line 3 is taken 25% of the time\./;
  const saved = page.waitForEvent("download");
  assert.match(String(await save("Save SVG")).replace(/<[^>]*>/g, ""), conditions);
  assert.equal((await saved).suggestedFilename(), "cyclescope-B-ports.svg");

  await dialog.getByRole("tab", { name: "Markdown" }).click();
  assert.match(await copy(), conditions);
  await press("Comparison");
  assert.match(await copy(), conditions);
  await dialog.getByRole("tab", { name: "JSON" }).click();
  const { variant, results } = JSON.parse(await save("Save"));
  assert.deepEqual([variant, results[0].assumptions], ["B", ["line 2 loads from L2"]]);
});

test("Image starts on the chart of the open tab", async (t) => {
  const { page, dialog } = await share(t, { variants: [{ source: "imul rax, rax" }], view: "pass" }, "Image");
  assert.equal(await dialog.getByLabel("Chart").inputValue(), "pass");
  await page.keyboard.press("Escape");
  await new Playground(page).tab("Bottleneck");
  await page.getByRole("button", { name: "Share" }).click();
  assert.equal(await dialog.getByLabel("Chart").inputValue(), "limits");
});

test("the dialog opens as it was left, even after a reload", async (t) => {
  const { page, dialog, press, copy } = await share(t, "imul rax, rax", "Element");
  for (const option of ["Readers may edit", "Only the region", "Timeline"]) await press(option);
  await dialog.getByLabel("Colours").selectOption("dark");
  await dialog.getByLabel("Script").selectOption("folder");
  const markup = await copy();
  assert.match(markup, /views="ports timeline" theme="dark" editable/);
  await page.reload();
  await shownThroughput(page);
  await page.getByRole("button", { name: "Share" }).click();
  assert.equal(await copy(), markup);
});
