// WebAssembly and the native command give exactly the same answers. Needs `cargo xtask npm`.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sample } from "../browser/harness/index.js";
import { HOSTILE, library } from "../browser/harness/samples.js";
import { command } from "./command.js";
import { program, seeded } from "./programs.js";

async function assertAgreement(source, options) {
  const { views = [], ...settings } = options;
  const flags = [...Object.entries(settings), ...views.map((view) => ["view", view])];
  const native = command(["analyze", "-", "--json", ...flags.map(([name, value]) => `--${name}=${value}`)], source);
  const report = await library.analyze(source, options);
  assert.deepEqual(report, JSON.parse(native), `${JSON.stringify(options)}\n${source}`);
  return report;
}

const ids = (await library.cores()).map(({ id }) => id);

test("on random programs, on every core and in every mode", async () => {
  const random = seeded(1);
  for (let round = 0; round < 60; round++) {
    const mode = ["loop", "inline", "unrolled"][round % 3];
    const source = program(random, 3 + random(40), { isLoop: mode === "loop", awkward: true });
    const { results } = await assertAgreement(source, { cpu: "all", mode, align: random(64) });
    assert.equal(results.length, ids.length);
  }
});

test("in every view", async () => {
  const random = seeded(2);
  for (const [index, cpu] of ids.entries()) {
    const views = [index % 2 ? "pass" : "timeline", "dependencies", "what-if", "alignments", "cache-lines"];
    const { results } = await assertAgreement(program(random, 12, { awkward: true }), { cpu, views });
    assert.equal(results[0].alignments.throughput.length, 64);
  }
});

test("on every sample paste", async () => {
  const names = readdirSync(join(ROOT, "tests/paste")).filter((name) => name.endsWith(".txt"));
  assert.ok(names.length > 0);
  for (const name of names) {
    await assertAgreement(sample(name), { cpu: "rkl", views: ["regions", "ignored"] });
  }
});

test("in links, Markdown and SVG", async () => {
  const base = "https://example.org/cyclescope/";
  const native = (...args) => command([...args, "-", "--cpu", "rkl"], HOSTILE).trimEnd();
  const link = await library.link(HOSTILE, { cpu: "rkl", base });
  assert.equal(link, native("link", "--base", base));
  const markdown = await library.markdown(HOSTILE, { cpu: "rkl", link });
  assert.equal(markdown.trimEnd(), native("analyze", "--markdown", "--base", base));
  for (const chart of ["ports", "limits", "timeline", "pass", "dependencies", "alignments"]) {
    assert.equal(await library.svg(HOSTILE, { cpu: "rkl", chart }), native("analyze", "--svg", chart));
  }
});
