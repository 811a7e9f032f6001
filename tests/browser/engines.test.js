// The playground's main uses in each browser engine, by touch and keyboard. Other files go deeper, in Chromium.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import {
  BROWSERS,
  binary,
  DIST,
  readText,
  sample,
  serve,
  shownThroughput,
  until,
  untilThroughput,
} from "./harness/index.js";
import { library } from "./harness/samples.js";

const VIEWPORT = { width: 1280, height: 900 };

/** Runs in the page: the middle of the first element that matches and has the text, once it is in sight. */
function locate([selector, text]) {
  const element = [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(text));
  element?.scrollIntoView({ block: "nearest" });
  const box = element?.getBoundingClientRect();
  return box?.width ? [box.x + box.width / 2, box.y + box.height / 2] : null;
}

async function tap(page, selector, text = "") {
  await page.touchscreen.tap(...(await until(() => page.evaluate(locate, [selector, text]), `${selector} ${text}`)));
}

/** Hands the editor a paste or a dropped file. Firefox lets no script put data in the real event. */
function deliver(page, { text, bytes }) {
  const send = ({ text, bytes }) => {
    const [editor, data] = [document.querySelector(".cm-content"), new DataTransfer()];
    if (bytes) data.items.add(new File([new Uint8Array(bytes)], "library.so"));
    else data.setData("text/plain", text);
    const event = new Event(bytes ? "drop" : "paste", { bubbles: true, cancelable: true });
    editor.dispatchEvent(Object.assign(event, { clipboardData: data, dataTransfer: data }));
  };
  return page.evaluate(send, { text, bytes });
}

const has = (page, selector) =>
  until(() => page.evaluate((it) => document.querySelector(it) !== null, selector), selector);
const text = (page) => until(() => page.evaluate(() => document.querySelector(".cm-content")?.textContent), "the text");

for (const [name, launch] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch();
      if (name === "Chromium") browser.tabs = await browser.newContext({ viewport: VIEWPORT, hasTouch: true });
    });
    after(() => browser.close());

    /** Resolves to a function that opens a tab. Each test has an origin, and so a storage, of its own. */
    async function visit(t) {
      const site = await serve({ files: { "service-worker.js": null } });
      t.after(site.close);
      return async (fragment = "") => {
        const page = await (browser.tabs ?? browser).newPage();
        t.after(() => page.close());
        await page.setViewport?.(VIEWPORT);
        await page.goto(site.url + fragment);
        await has(page, ".cm-content");
        return page;
      };
    }
    const blank = () => library.link("");

    test("typing, pasting and a long input give the library's figures", async (t) => {
      const page = await (await visit(t))(await blank());
      await tap(page, ".cm-content");
      await page.keyboard.type("imul rax, rax\n");
      await untilThroughput(page, "3.00");
      await deliver(page, { text: ".rept 999\nimul rax, rax\n.endr" });
      await untilThroughput(page, "3000.00");
    });

    test("a link opens on its core, and a tap opens each view", async (t) => {
      const [source, options] = [sample("hotspot-att.txt"), { cpu: "zen3" }];
      const page = await (await visit(t))(await library.link(source, options));
      await untilThroughput(page, (await library.analyze(source, options)).results[0].throughput.toFixed(2));
      const tabs = '[aria-label="Views"] [role=tab]';
      const titles = await page.evaluate(
        (it) => [...document.querySelectorAll(it)].map((tab) => tab.textContent),
        tabs,
      );
      assert.ok(titles.length >= 10);
      for (const title of titles) {
        // A narrow pane shows the tabs of one question at a time.
        const question = await page.evaluate(
          ([tabs, title]) => {
            const group = [...document.querySelectorAll(tabs)].find((tab) => tab.textContent === title).parentElement;
            return group.clientWidth > 1 ? 0 : [...group.parentElement.children].indexOf(group) + 1;
          },
          [tabs, title],
        );
        if (question) await tap(page, `.tab-bar > button:nth-of-type(${question})`);
        await tap(page, tabs, title);
        await has(page, `[aria-busy=false] #view[aria-label="${title}"] :is(svg, table, input)`);
      }
    });

    test("two tabs each keep their own text over a reload", async (t) => {
      const open = await visit(t);
      const tabs = [];
      for (const [source, cycles] of [
        ["imul rax, rax", "3.00"],
        ["add rax, rax", "1.00"],
      ]) {
        const page = await open(await blank());
        await tap(page, ".cm-content");
        await page.keyboard.type(source);
        await untilThroughput(page, cycles);
        tabs.push([page, source, cycles]);
      }
      for (const [page, source, cycles] of tabs) {
        await page.bringToFront();
        await page.reload();
        await untilThroughput(page, cycles);
        assert.equal(await text(page), source);
      }
      const third = await open();
      await tap(third, "button", "Examples");
      for (const [, source] of tabs) await until(() => third.evaluate(locate, [".drafts code", source]), source);
    });

    test("a function is picked from a dropped binary", async (t) => {
      const page = await (await visit(t))(await blank());
      await deliver(page, { bytes: [...binary("elf.so")] });
      await tap(page, "dialog li button");
      await shownThroughput(page);
      assert.match(await text(page), /ret/);
    });

    test("the dialog draws an image and previews an embed, and the theme switches", async (t) => {
      const page = await (await visit(t))();
      await shownThroughput(page);
      const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(await paper(), "rgb(245, 243, 238)");
      await tap(page, '[aria-label="Switch theme"]');
      await until(async () => (await paper()) === "rgb(16, 19, 24)");

      await tap(page, "button", "Share");
      await tap(page, "dialog [role=tab]", "Image");
      await until(() => page.evaluate(() => document.querySelector("dialog img")?.naturalWidth === 720));
      await tap(page, "dialog [role=tab]", "Iframe");
      const preview = () =>
        document.querySelector("iframe")?.contentDocument.querySelector("main")?.shadowRoot.textContent;
      await until(async () => /Throughput\d/.test(await page.evaluate(preview)), "the preview");
    });
  });
}

test("no style sheet needs light-dark() or nesting, and every colour of a chart is set by one", () => {
  const read = (pattern) =>
    readdirSync(DIST)
      .filter((name) => pattern.test(name))
      .map((name) => readText(`dist/${name}`));
  const inks = [...readText("crates/render/src/theme.rs").matchAll(/ink!\("(.+?)", "#\w+", /g)];
  assert.ok(inks.length > 5);
  for (const styles of read(/^(page-.*\.css|element-.*\.js)$/)) {
    assert.doesNotMatch(styles, /light-dark\(|[{;]&[ .:[]/);
    for (const [, name] of inks) assert.ok(styles.includes(`--cs-${name}:`), name);
  }
});
