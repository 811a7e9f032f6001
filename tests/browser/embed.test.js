// The element and the iframe, on a blog that has another origin than the site, in three browsers.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { accessibilityViolations, BROWSERS, example, launchChromium, readText, serve, until } from "./harness/index.js";
import { element, escapeHtml, HOSTILE, library, MARKUP } from "./harness/samples.js";

const site = await serve({ headers: { "Access-Control-Allow-Origin": "*" } });
const blog = await serve({ base: "/blog/" });
after(() => [site, blog].map((server) => server.close()));

const SPY = `<script>
  window.workers = 0;
  window.Worker = class extends Worker { constructor(url) { super(url); window.workers++; window.worker = this; }
    terminate() { super.terminate(); window.workers--; } };
  addEventListener("message", ({ data }) => { window.message = data; });
</script>`;
const SCRIPT = `<script async type="module" src="${site.url}embed.js"></script>`;
const post = readText("dist/post.html").replace(/<script.*<\/script>/, SPY + SCRIPT);

/** Runs in the page: what the embed with this index shows, once it is up to date. */
function readEmbed(index) {
  const host = document.querySelectorAll("cycle-scope, main.frame")[index];
  host?.scrollIntoView();
  const root = host?.shadowRoot;
  if (!root?.querySelector(".results[aria-busy=false], .results:not([aria-busy]) [role=alert]")) return null;
  const texts = (selector) => [...root.querySelectorAll(selector)].map((node) => node.textContent);
  const { color, backgroundColor, fontStyle } = getComputedStyle(root.querySelector(".card"));
  return {
    figures: texts("output").slice(0, 2).map(Number),
    more: texts("output").slice(2).map(Number),
    errors: texts(".note.error"),
    code: texts(".lines"),
    cells: texts(".matrix button"),
    charts: root.querySelectorAll("svg.cs-chart").length,
    injected: root.querySelectorAll("img, script, b").length + (window.broken ?? 0),
    link: root.querySelector("a")?.href,
    style: { color, backgroundColor, fontStyle },
  };
}

for (const [name, launch] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser.close());

    async function open(t, html) {
      blog.files["index.html"] = html.startsWith("<!") ? html : `<!doctype html><meta charset=utf-8>${SPY}${html}`;
      const page = await browser.newPage();
      t.after(() => page.close());
      await page.goto(blog.url);
      return page;
    }
    const shown = (page, index = 0) => until(() => page.evaluate(readEmbed, index), `embed ${index}`);
    const inside = (page, work) => page.evaluate(`(${work})(document.querySelector("cycle-scope").shadowRoot)`);
    const select = (page, from, to) =>
      inside(
        page,
        `(root) => { const it = root.querySelector("textarea"); it.focus(); it.setSelectionRange(${from}, ${to}); }`,
      );

    test("the sample post's ten embeds load as they come near, and share one worker", async (t) => {
      const page = await open(t, post);
      const started = () => [...document.querySelectorAll("cycle-scope")].map((it) => it.shadowRoot !== null);
      await shown(page);
      assert.equal((await page.evaluate(started)).at(-1), false);

      for (let index = 0; index < 10; index++) {
        const embed = await shown(page, index);
        assert.deepEqual(embed.errors, []);
        const { state } = await library.openLink(embed.link);
        const [expected] = (await library.analyze(state.variants[0].source, state)).results;
        assert.deepEqual(embed.figures, [Number(expected.throughput.toFixed(2)), expected.latency]);
        assert.equal(embed.code[0].trimEnd(), state.variants[0].source);
        assert.equal(embed.charts, [3, 9].includes(index) ? 0 : 1);
        assert.ok(embed.link.startsWith(`${site.url}#v`));
      }
      assert.deepEqual(await page.evaluate(started), Array(10).fill(true));
      assert.equal(await page.evaluate(() => window.workers), 1);
      if (name === "Chromium") assert.deepEqual(await accessibilityViolations(page), []);
    });

    test("nothing but the loader is fetched for an embed that is far away", async (t) => {
      site.requests.length = 0;
      const page = await open(t, `${SCRIPT}<div style="height: 9000px"></div>${element("", "nop")}`);
      await until(() => page.evaluate(() => customElements.get("cycle-scope") !== undefined));
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 200)));
      assert.deepEqual(site.requests, ["embed.js"]);
    });

    test("a comparison shows each variant on each core, and the cell that is picked", async (t) => {
      const blocks = "<pre data-name=Before>imul rax, rax<br>imul rax, rax</pre><pre>imul rax, rax</pre>";
      const page = await open(t, `${SCRIPT}<cycle-scope cpu="rkl,zen3">${blocks}</cycle-scope>`);
      const { cells, figures } = await shown(page);
      assert.deepEqual(cells, Array(2).fill(["6.00", "★ 3.00 −50.0%"]).flat());
      assert.deepEqual(figures, [6, 6]);
      await inside(page, (root) => root.querySelectorAll(".matrix button")[3].click());
      const picked = await shown(page);
      assert.deepEqual(picked.figures, [3, 3]);
      const { state } = await library.openLink(picked.link);
      assert.deepEqual([state.cpu, state.active, state.variants[0].name], ["zen3", 1, "Before"]);
    });

    test("two calls are compared for the author's arguments, with a chart of their sizes", async (t) => {
      const source = (name) => example(`sum-${name}`);
      const blocks = ["scalar", "vector"].map((it) => `<pre data-settings='{"given":"rsi=2"}'>${source(it)}</pre>`);
      const page = await open(t, `${SCRIPT}<cycle-scope cpu="zen3" views="call">${blocks.join("")}</cycle-scope>`);
      const { cells, charts, more } = await shown(page);
      const [{ call }] = (await library.analyze(source("scalar"), { cpu: "zen3", given: "rsi=2" })).results;
      assert.deepEqual([cells[0].includes("★"), charts, more.at(-1)], [true, 1, Number(call.cycles.toFixed(2))]);
    });

    test("a reader can edit, sees no figure beside an error, and can reset", async (t) => {
      const page = await open(t, SCRIPT + element('cpu="rkl" editable', "imul rax, rax"));
      await shown(page);
      await inside(page, (root) => root.querySelector("textarea").select() || root.querySelector("textarea").focus());
      await page.keyboard.type("add rax, rbx");
      assert.deepEqual((await shown(page)).figures, [1, 1]);
      await page.keyboard.type("\nimull2 rax");
      const broken = await shown(page);
      assert.deepEqual([broken.figures, broken.charts], [[], 0]);
      assert.match(broken.errors[0], /^Line 2, column 1: /);
      await inside(page, (root) => root.querySelector(".reset").click());
      assert.deepEqual((await shown(page)).figures, [3, 3]);
    });

    const branchy = "top:\ntest rdx, rdx\njz skip\nimul rax, rax\nskip:\ndec rcx\njnz top";
    const authored = {
      "what-if": `data-what-if='{"mispredictions":[{"line":3,"percent":50}]}'`,
      flip: 'data-flipped="[3]"',
    };
    for (const [setting, attribute] of Object.entries(authored)) {
      test(`the author's ${setting} follows a reader's edits, and comes back with an undo`, async (t) => {
        const blocks = [attribute, ""].map((it) => `<cycle-scope editable><pre ${it}>${branchy}</pre></cycle-scope>`);
        const page = await open(t, SCRIPT + blocks.join(""));
        const [{ figures }, plain] = [await shown(page), await shown(page, 1)];
        assert.notDeepEqual(figures, plain.figures);
        const notice = () => inside(page, (root) => root.querySelector(".bar [role=status]").textContent);
        await select(page, 0, 0);
        await page.keyboard.press("Enter");
        assert.deepEqual((await shown(page)).figures, figures);

        const start = branchy.indexOf("jz") + 1;
        await select(page, start, start + "jz skip\n".length);
        await page.keyboard.press("Delete");
        await shown(page);
        assert.match(await notice(), /^Removed .* on line 4$/);
        await inside(page, () => document.execCommand("undo"));
        assert.deepEqual([(await shown(page)).figures, await notice()], [figures, ""]);
      });
    }

    test("the author's loop stays picked when a reader adds one above it", async (t) => {
      const source = "a:\ndec rcx\njnz a\nb:\nimul rax, rax\njnz b";
      const page = await open(t, `${SCRIPT}<cycle-scope editable><pre data-region=loop2>${source}</pre></cycle-scope>`);
      const { figures } = await shown(page);
      await select(page, 0, 0);
      await page.keyboard.type("c:\ndec rdx\njnz c\n");
      assert.deepEqual((await shown(page)).figures, figures);
    });

    test("a crashed worker is reported and replaced", async (t) => {
      const page = await open(t, SCRIPT + element('cpu="rkl" editable', "imul rax, rax"));
      await shown(page);
      await inside(page, (root) => {
        root.querySelector("textarea").oninput();
        window.worker.dispatchEvent(new ErrorEvent("error", { message: "out of memory" }));
      });
      assert.match((await shown(page)).errors[0], /out of memory/);
      await inside(page, (root) => root.querySelector("textarea").oninput());
      assert.deepEqual((await shown(page)).figures, [3, 3]);
    });

    test("the page's styles stay out, and its theme is followed", async (t) => {
      const style = "<style>* { font-style: italic } pre, div, p { color: red !important }</style>";
      const page = await open(t, style + SCRIPT + element("", "nop") + element("theme=light", "nop"));
      const light = { color: "rgb(28, 35, 48)", backgroundColor: "rgb(255, 255, 255)", fontStyle: "normal" };
      assert.deepEqual((await shown(page)).style, light);
      assert.equal(await page.evaluate(() => document.styleSheets.length + document.adoptedStyleSheets.length), 1);
      await page.evaluate(() => document.body.style.setProperty("color", "oklch(0.9 0.02 250)"));
      await until(async () => (await shown(page)).style.backgroundColor === "rgb(20, 23, 28)");
      assert.deepEqual((await shown(page, 1)).style, light);
    });

    test("markup in comments, labels and names stays text", async (t) => {
      const block = `<pre data-name="${escapeHtml(MARKUP)}">${escapeHtml(HOSTILE)}</pre>`;
      const views = "ports limits timeline dependencies alignments instructions";
      const page = await open(t, `${SCRIPT}<cycle-scope views="${views}">${block}${block}</cycle-scope>`);
      const { code, injected, charts, errors } = await shown(page);
      assert.deepEqual([code[0], injected, charts, errors], [`${HOSTILE}\n`, 0, 5, []]);
    });

    test("an author's mistakes are named", async (t) => {
      const mistakes = [
        ["cpu=zen33", /zen33/],
        ["views=port", /no view `port`: use .*ports/],
        ["mode=looped", /looped/],
        ["align=wide", /align="wide"/],
      ];
      const page = await open(t, SCRIPT + mistakes.map(([attribute]) => element(attribute, "nop")).join(""));
      for (const [index, [, message]] of mistakes.entries())
        assert.match((await shown(page, index)).errors[0], message);
    });

    test("a cached embed.js finds the files of a newer release", async (t) => {
      const stale = readText("dist/embed.js").replace(/element-\w+/, "element-gone");
      t.after(() => delete site.files["embed.js"]);
      Object.defineProperty(site.files, "embed.js", {
        configurable: true,
        get: () => delete site.files["embed.js"] && stale,
      });
      const page = await open(t, SCRIPT + element("cpu=rkl", "imul rax, rax"));
      assert.deepEqual((await shown(page)).figures, [3, 3]);
      assert.ok(site.requests.includes("element-gone.js"));
    });

    for (const sandbox of ["", 'sandbox="allow-scripts"']) {
      test(`an iframe shows its link and reports its height ${sandbox}`, async (t) => {
        const address = await library.link(HOSTILE, { cpu: "rkl", base: `${site.url}embed.html?views=limits` });
        const page = await open(t, `<iframe ${sandbox} src="${address}" width="700" height="100"></iframe>`);
        const frame = await until(async () => (await page.frames())[1]);
        const { figures, charts, injected } = await shown(frame);
        assert.deepEqual([figures, charts, injected], [[3, 3], 1, 0]);
        const height = await frame.evaluate(() => document.body.offsetHeight);
        assert.ok(height > 300);
        await until(async () => (await page.evaluate(() => window.message))?.height === height, "the height");
      });
    }

    test("an iframe says that its link is cut off", async (t) => {
      const address = await library.link("imul rax, rax", { base: `${site.url}embed.html` });
      const page = await open(t, "");
      await page.goto(address.slice(0, -5));
      assert.match((await shown(page)).errors[0], /cut off/);
    });
  });
}

test("without JavaScript the code still reads as code", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(`${site.url}post.html`);
  assert.equal(await page.locator("cycle-scope pre:visible").count(), 11);
  assert.match(await page.locator("cycle-scope pre").first().innerText(), /^next:\n {4}movzx/);
});
