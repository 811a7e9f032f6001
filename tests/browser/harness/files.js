// The files that tests read, and folders for those that they write.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { ROOT } from "./server.js";

/** The text of a file of the checkout. */
export const readText = (path) => readFileSync(join(ROOT, path), "utf8");
export const sample = (name) => readText(`tests/paste/${name}`);
export const example = (name) => readText(`www/examples/${name}.s`);
export const binary = (name) => readFileSync(join(ROOT, "tests/paste/binaries", name));

/** A folder that lasts for the tests of one file, with functions that write files and run programs in it. */
export function useFolder() {
  const folder = mkdtempSync(join(tmpdir(), "cyclescope-"));
  after(() => rmSync(folder, { recursive: true }));
  function write(name, text) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const run = (program, args, input) => execFileSync(program, args, { cwd: folder, input, encoding: "utf8" });
  return { folder, write, run };
}
