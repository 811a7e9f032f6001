// What a browser test needs. Tests run against dist/, so build that first: `cargo xtask build` or `dist`.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after } from "node:test";
import { launchChromium } from "./browsers.js";
import { serve } from "./server.js";
import { until } from "./until.js";

export { BROWSERS, launchChromium } from "./browsers.js";
export { binary, example, readText, sample, useFolder } from "./files.js";
export { DIST, ROOT, serve } from "./server.js";
export { until };

/**
 * Serves dist/ and starts Chromium for the tests of one file. Await it at the top of the file.
 *
 * `open(t, address, options)` loads a page in a fresh profile, with Playwright's context options. The test `t` fails
 * if the page throws, breaks its content security policy or asks another host for anything.
 */
export async function useSite(serverOptions) {
  const [site, browser] = await Promise.all([serve(serverOptions), launchChromium()]);
  after(async () => {
    await browser.close();
    site.close();
  });

  async function open(t, address = "", options = {}) {
    const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...options });
    const faults = [];
    context.on("weberror", (event) => faults.push(event.error().message));
    context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    context.on("request", (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (protocol.startsWith("http") && hostname !== "127.0.0.1") faults.push(`asked for ${request.url()}`);
    });
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    const page = await context.newPage();
    await page.goto(new URL(address, site.url).href);
    return page;
  }

  return { site, browser, open };
}

/** Waits until the playground shows a throughput, and resolves to it. */
export function shownThroughput(page) {
  const read = () => document.querySelector("[aria-label=Throughput]")?.textContent.match(/\d+\.\d\d/)?.[0];
  return until(() => page.evaluate(read), "a throughput");
}

export function untilThroughput(page, cycles) {
  return until(async () => (await shownThroughput(page)) === cycles, `a throughput of ${cycles}`);
}

/** The throughput of the one embed in `scope`, once it has one. */
export const embedThroughput = (scope) => scope.getByLabel("Throughput", { exact: true }).textContent();

/** The serious and critical accessibility violations that axe finds on `page`, one line each. */
export async function accessibilityViolations(page) {
  await page.evaluate(createRequire(import.meta.url)("axe-core").source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}
