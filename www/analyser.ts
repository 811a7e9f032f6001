/**
 * The playground's analyser, in the shape that crates/web/src/engine.rs imports.
 *
 * Browsers paint a keystroke before they deliver any message, so a worker's answer always comes a frame late. Brief
 * calls therefore run on the page's own thread, in a module that can do no more. The worker has the whole analyser. It
 * takes all other calls, and any that fail here, so it alone reports crashes.
 *
 * The module here holds the cost tables of the default core only. The others are one small file, and until that has
 * come, calls that need it go to the worker.
 */

import init, { answerIfBrief, supplyTables, warmUp } from "#built/playground.js";
import { download, once } from "#engine/spawn.ts";
import { engine } from "./workers.ts";

export { explain } from "#engine/client.ts";

/** No brief call has a longer argument, so one is not even copied in. */
const LONGEST_ARGUMENT = 64 << 10;

const downloadTables = once(() => download(FILES.tables));

/** Whether the analyser runs on this thread. After a trap its memory cannot be trusted, and it never does again. */
let isHere = false;

/** A first visit without a link opens an example on the default core. Any other may open a link or a draft. */
function mayOpenAnyCore(): boolean {
  try {
    return location.hash !== "" || navigator.serviceWorker.controller !== null;
  } catch {
    // Without service workers, nothing tells a first visit from a later one.
    return true;
  }
}

let hasTables = false;

function supplyHere(tables: Uint8Array | undefined): void {
  if (!tables || !isHere || hasTables) return;
  supplyTables(tables);
  hasTables = true;
}

/** Starts the analyser on this thread. */
export async function startHere(): Promise<void> {
  try {
    const tables = mayOpenAnyCore() ? downloadTables().catch(() => undefined) : undefined;
    await init({ module_or_path: await download(FILES.playground) });
    warmUp();
    isHere = true;
    supplyHere(await tables);
  } catch {
    // The worker takes over, and the page reports it if that fails too.
  }
}

/** Starts the worker, so that no later input waits for that. If it cannot start, its first real call says so. */
export function startWorker(): void {
  downloadTables().then(supplyHere, () => {});
  engine.call("warm-up", "warmUp").catch(() => {});
}

/** Gives nothing if the call is not brief, or if there is no analyser here. */
function answerHere(method: string, argument: Uint8Array): Uint8Array | undefined {
  try {
    return isHere && argument.length <= LONGEST_ARGUMENT ? answerIfBrief(method, argument) : undefined;
  } catch {
    isHere = false;
    return undefined;
  }
}

let noteAnswer = (): void => {};

/** Resolves once the first analysis has ended, however it did. */
export const firstAnswer = new Promise<void>((resolve) => {
  noteAnswer = resolve;
});

export async function answer(channel: string, method: string, argument: Uint8Array): Promise<Uint8Array> {
  cancel(channel);
  try {
    return answerHere(method, argument) ?? (await engine.call(channel, "answer", method, argument));
  } finally {
    if (method === "analyze") noteAnswer();
  }
}

export function cancel(channel: string): void {
  engine.cancel(channel);
}
