/**
 * Splits an analyser's module into a starter and the rest (see crates/wasm/js/bodies.js).
 *
 * The starter keeps the functions that run in a rehearsal: the first screen of every example, on every core. What that
 * leaves out, such as the readers of JIT logs, the disassembler and the other views, is fetched on first use. A poor
 * rehearsal costs a download, never a wrong result, since the rest restores the module byte for byte.
 *
 * A function that is inlined stays with its caller, so Rust marks the large, rarely used ones `#[inline(never)]`.
 */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { complete, concatenate, mapBodies, readNumber, writeList, writeNumber } from "#engine/bodies.js";
import { bundle } from "./bundle.js";

/** No locals, `unreachable`, `end`. */
const TRAP = [0x00, 0x00, 0x0b];
/** Helpers this small cost little to keep, and are what an input most often needs beyond the rehearsal. */
const SMALL_BODY = 40;
const [I32_CONST, I32_STORE8] = [0x41, 0x3a];

const sources = [
  ...readdirSync("www/examples").map((name) => readFileSync(`www/examples/${name}`, "utf8")),
  ".L2:\n  movl -4(%rbp,%rax,4), %eax\n  cmpl $1, %eax\n  jl .L2",
  "push rbx\nshl eax, 1\nshr rdx, cl\nsetz al\nadd cx, [rsi+512]\nvmovups [rdi], ymm0\npop rbx\nret",
  ".text\n.globl f\n.type f, @function\n.p2align 4\nf: .cfi_startproc\nnop\n.p2align 4,,10\nret\n.size f, .-f",
  "",
];

/** What the first keystrokes make of an embed. The playground has its whole module by then. */
const TYPOS = "ad rax, rbx\nadd rax,\nadd rax, ebx\nadd rax, [rb";

// A post is read from top to bottom, so its embeds should not wait for a second download half-way.
const postSources = [...readFileSync("www/post.html", "utf8").matchAll(/<pre[^>]*>([^<&]+)<\/pre>/g)].map(
  (block) => block[1],
);
const CHARTS = ["ports", "limits", "timeline", "pass", "dependencies", "alignments"];
const cpus = ["", "rkl", "Zen 3", "skl,zen4", "all"];

/** @type {Record<string, (bindings: typeof import("#built/engine.js") & typeof import("#built/playground.js")) => void>} */
const REHEARSALS = {
  playground({ answer, answerIfBrief, firstQuestion, warmUp }) {
    warmUp();
    for (const ask of [answer, answerIfBrief]) {
      ask("cores", new Uint8Array());
      for (const source of sources) for (const cpu of cpus) ask("analyze", firstQuestion(source, cpu));
    }
  },
  engine({ decodeLink, embed }) {
    for (const source of [...sources, ...postSources, TYPOS]) {
      for (const cpu of cpus) {
        const variants = [{ source, name: "Before" }, { source }].slice(0, cpu.includes(",") ? 2 : 1);
        const state = {
          variants,
          cpu,
          compared: "",
          mode: cpu === "" ? /** @type {const} */ ("unrolled") : undefined,
          align: null,
        };
        const { fragment } = embed({ state }, CHARTS, 700);
        embed(decodeLink(`#${fragment}`), [], 700);
      }
    }
  },
};

/**
 * Makes a function set the byte whose address is its index. That is the far end of Rust's stack, which stays unused.
 *
 * @param {Uint8Array} body
 * @param {number} index
 */
function traced(body, index) {
  let [groups, at] = readNumber(body, 0);
  // Each group of locals is a count and a one-byte type.
  while (groups-- > 0) at = readNumber(body, at)[1] + 1;
  const mark = [I32_CONST, 0, I32_CONST, 1, I32_STORE8, 0, ...writeNumber(index)];
  return concatenate([body.subarray(0, at), mark, body.subarray(at)]);
}

/**
 * The two files for the module called `name`, or nothing if it is always loaded whole.
 *
 * @param {string} name
 * @param {Uint8Array} module
 */
export async function split(name, module) {
  const rehearse = REHEARSALS[name];
  if (!rehearse) return undefined;
  const bindings = await import(`data:text/javascript,${encodeURIComponent(await bundle(`target/web/${name}.js`))}`);
  const { memory } = bindings.initSync({ module: mapBodies(module, traced) });
  rehearse(bindings);
  const hasRun = new Uint8Array(memory.buffer);

  /** @type {ArrayLike<number>[]} */
  const missing = [];
  const starter = mapBodies(module, (body, index) => {
    const stays = hasRun[index] || body.length <= SMALL_BODY;
    missing.push(stays ? [] : body);
    return stays ? body : TRAP;
  });
  const rest = writeList(missing);
  assert(Buffer.from(complete(starter, rest)).equals(module), `${name} is not restored byte for byte`);
  return { starter, rest };
}
