/**
 * The playground's analyser, in the shape that crates/web/src/engine.rs imports.
 *
 * It runs twice, from one compiled module. Browsers paint a keystroke before they deliver any message, so a worker's
 * answer always comes a frame late. Brief calls therefore run on the page's own thread. The worker takes all others,
 * and any that fail here, so it alone reports crashes.
 */

import freshBindings from "playground-bindings";
import { Client } from "#engine/client.ts";
import type { Playground } from "#engine/playground-worker.ts";
import { Files } from "#engine/spawn.ts";

/** No brief call has a longer argument, so one is not even copied in. */
const LONGEST_ARGUMENT = 64 << 10;

const files = new Files(FILES.playground, import.meta.url);
const worker = new Client<Playground>(files);

let here: ReturnType<typeof freshBindings> | undefined;
/** What `here` was last made from. A module that has trapped on this thread gets no second chance. */
let tried: WebAssembly.Module | undefined;

/** Starts the analyser on this thread, unless it has been tried with the module as it now is. */
export async function startHere(): Promise<void> {
  try {
    const module = await files.module();
    if (module === tried) return;
    tried = module;
    const bindings = freshBindings();
    await bindings.default({ module_or_path: module });
    here = bindings;
  } catch {
    // The worker will fail in the same way, and the page reports that.
  }
}

/** Starts the worker, and has it build the decoder's tables. If it cannot start, its first real call says so. */
export async function startWorker(): Promise<void> {
  await worker.call("warm-up", "warmUp").catch(() => {});
}

function answerHere(method: string, argument: Uint8Array): Uint8Array | undefined {
  try {
    return argument.length > LONGEST_ARGUMENT ? undefined : here?.answerIfBrief(method, argument);
  } catch {
    // Most likely a function that the starter lacks.
    here = undefined;
    files.upgrade();
    return undefined;
  }
}

export async function answer(channel: string, method: string, argument: Uint8Array): Promise<Uint8Array> {
  worker.cancel(channel);
  return answerHere(method, argument) ?? worker.call(channel, "answer", method, argument).finally(startLater);
}

/** The worker's answer need not wait for this. */
function startLater(): void {
  void startHere();
}

export function cancel(channel: string): void {
  worker.cancel(channel);
}
