/** Lays the npm package out in target/npm/package. Run it with `cargo xtask npm`. */

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "#www/build/bundle.js";
import { elementFolder } from "#www/build/output.js";

const ENTRY = "crates/wasm/npm/index.ts";
const OUT = "target/npm/package";
const DECLARATIONS = "target/npm/declarations";

rmSync("target/npm", { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });

/** @type {(name: string, contents: string) => void} */
const write = (name, contents) => writeFileSync(join(OUT, name), contents);

write("index.js", await bundle(ENTRY, { platform: "browser" }));
write("node.js", await bundle(ENTRY, { platform: "node" }));
(await elementFolder(true)).write(join(OUT, "embed"));

const emit = `--noEmit false --declaration --emitDeclarationOnly --rootDir . --outDir ${DECLARATIONS}`.split(" ");
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...emit], { stdio: "inherit" });
const declarations = readFileSync(join(DECLARATIONS, ENTRY.replace(/ts$/, "d.ts")), "utf8");
write("index.d.ts", declarations.replaceAll("#built/", "./"));

for (const [name, source] of Object.entries({
  "cyclescope.wasm": "target/web/engine_bg.wasm",
  "report.d.ts": "target/web/report.d.ts",
  "README.md": "docs/javascript.md",
  "LICENSE-MIT": "LICENSE-MIT",
  "LICENSE-APACHE": "LICENSE-APACHE",
})) {
  copyFileSync(source, join(OUT, name));
}

const manifest = {
  name: "cyclescope",
  version: readFileSync("Cargo.toml", "utf8").match(/^version = "(.+)"/m)?.[1],
  description: "Predicts the throughput, latency and port pressure of x86-64 code, in browsers and in Node",
  keywords: ["x86-64", "assembly", "microarchitecture", "performance", "simulator"],
  license: "MIT OR Apache-2.0",
  type: "module",
  sideEffects: ["./embed/*"],
  engines: { node: ">=20" },
  types: "./index.d.ts",
  exports: {
    ".": { types: "./index.d.ts", node: "./node.js", default: "./index.js" },
    "./cyclescope.wasm": "./cyclescope.wasm",
    "./embed/*": "./embed/*",
  },
};
write("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
