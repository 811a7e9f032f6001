// What users install, used outside the checkout. Needs `cargo xtask npm`.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium, ROOT, serve, useFolder } from "../browser/harness/index.js";

const { folder: project, write, run } = useFolder();

describe("the npm tarball", () => {
  before(() => {
    const tarball = readdirSync(join(ROOT, "target/npm")).find((name) => name.endsWith(".tgz"));
    write("package.json", '{ "type": "module" }');
    run("npm", ["install", "--offline", "--no-audit", join(ROOT, "target/npm", tarball)]);
  });

  test("type-checks and analyses a snippet in Node", () => {
    write(
      "use.ts",
      `import { analyze, compare, svg, type Report } from "cyclescope";
       const report: Report = await analyze("imul rax, rax", { cpu: "rkl", what_if: { extra_width: 1 } });
       const { rows } = await compare({ variants: [{ source: "nop" }, { source: "imul rax, rax" }] });
       await svg("nop", { chart: "memory" });
       // @ts-expect-error: there is no such mode
       const _unused = () => analyze("nop", { mode: "fast" });
       console.log(report.results[0].throughput, rows[0].cells[1]?.latency);`,
    );
    const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
    run(process.execPath, [tsc, "--strict", "--module", "nodenext", "--target", "es2022", "use.ts"]);
    assert.equal(run(process.execPath, ["use.js"]), "3 3\n");
  });

  test("analyses a snippet in a browser", async (t) => {
    const [host, browser] = await Promise.all([
      serve({ directory: project, files: { "index.html": "" } }),
      launchChromium(),
    ]);
    t.after(() => Promise.all([host.close(), browser.close()]));
    const page = await browser.newPage();
    await page.goto(host.url);
    const { results } = await page.evaluate(async () => {
      const { analyze } = await import("./node_modules/cyclescope/index.js");
      return analyze({ source: "imul rax, rax", cpu: "zen3" });
    });
    assert.deepEqual([results[0].cpu, results[0].throughput], ["zen3", 3]);
  });
});

test("cargo install --git gives a command that analyses a snippet", () => {
  // Unoptimised and in the checkout's target directory, so that little has to be compiled again.
  const quickly = ["--debug", "--target-dir", join(ROOT, "target")];
  const repository = pathToFileURL(ROOT).href;
  run("cargo", [
    "install",
    "--quiet",
    "--locked",
    "--git",
    repository,
    "cyclescope-cli",
    "--root",
    project,
    ...quickly,
  ]);
  const output = run(join(project, "bin/cyclescope"), ["analyze", "-", "--cpu", "rkl", "--json"], "imul rax, rax");
  assert.equal(JSON.parse(output).results[0].throughput, 3);
});
