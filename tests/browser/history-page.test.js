// The page of `cyclescope history report --html`, opened as a file.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { command } from "../package/command.js";
import { accessibilityViolations, ROOT, shownThroughput, useFolder, useSite } from "./harness/index.js";

const { site, open } = await useSite();
const { folder, write } = useFolder();
write("history.html", command(["history", "report", "--html", "--store", join(ROOT, "tests/history/version-1.txt")]));
const address = pathToFileURL(join(folder, "history.html")).href;

const regions = (page, table) => page.locator(`table[aria-label=${table}] tbody a:visible`).allTextContents();
const charts = (page) => page.locator("article:visible h3").allTextContents();

test("search and the chosen commit decide what shows", async (t) => {
  const page = await open(t, address);
  assert.deepEqual(await regions(page, "Drift"), ["checksum/loop1", "scale"]);
  await page.getByLabel("Search").fill("vectorise");
  assert.deepEqual([await regions(page, "Steps"), await charts(page)], [["scale"], ["scale"]]);
  await page.getByLabel("Search").fill("");
  await page.getByLabel("Since").selectOption("1");
  assert.deepEqual([await regions(page, "Drift"), await regions(page, "Steps")], [["scale"], ["scale"]]);
  await page.getByLabel("Since").selectOption("3");
  assert.deepEqual(await regions(page, "Drift"), []);
  assert.equal(await page.getByText("None.").first().isVisible(), true);
});

test("a step's dot opens its comparison in the playground", async (t) => {
  const page = await open(t, address);
  await page.getByLabel("Playground").fill(site.url);
  const [playground] = await Promise.all([page.context().waitForEvent("page"), page.locator("circle").first().click()]);
  assert.equal(await shownThroughput(playground), "1.00");
  await playground.getByText("+300.0%").first().waitFor();
});

for (const colorScheme of ["light", "dark"]) {
  test(`it fits a phone, and axe finds nothing serious in the ${colorScheme} theme`, async (t) => {
    const page = await open(t, address, { colorScheme, viewport: { width: 360, height: 700 } });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.deepEqual(await accessibilityViolations(page), []);
  });
}
