/**
 * The playground's analyser, in the shape that crates/web/src/engine.rs imports.
 *
 * It runs twice, from one compiled module. Browsers paint a keystroke before they deliver any message, so a worker's
 * answer always comes a frame late. Brief calls therefore run on the page's own thread. The worker takes all others,
 * and any that fail here, so it alone reports crashes.
 */

import freshBindings from "playground-bindings";
import { Client, Failure } from "#engine/client.ts";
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
    bindings.warmUp();
    here = bindings;
  } catch {
    // The worker will fail in the same way, and the page reports that.
  }
}

/** Loads the whole module on both threads, so that no later input waits for that. */
export async function prepareForAnything(): Promise<void> {
  files.upgrade();
  await startHere();
  // If the worker cannot start, its first real call says so.
  await worker.call("warm-up", "warmUp").catch(() => {});
}

/** Gives nothing if the call is not brief, or if there is no analyser here, as after a trap. */
function answerHere(method: string, argument: Uint8Array): Uint8Array | undefined {
  try {
    return argument.length > LONGEST_ARGUMENT ? undefined : here?.answerIfBrief(method, argument);
  } catch {
    here = undefined;
    return undefined;
  }
}

/** The argument of each channel's newest call. */
const newest = new Map<string, Uint8Array>();

async function answerSomewhere(channel: string, method: string, argument: Uint8Array): Promise<Uint8Array> {
  const wasHere = here !== undefined;
  let brief = answerHere(method, argument);
  if (wasHere && !here) {
    // Most likely the call needs a function that the starter lacks.
    newest.set(channel, argument);
    files.upgrade();
    await startHere();
    if (newest.get(channel) !== argument) throw new Failure("superseded");
    brief = answerHere(method, argument);
  }
  return brief ?? worker.call(channel, "answer", method, argument);
}

let noteAnswer = (): void => {};

/** Resolves once the first analysis has ended, however it did. */
export const firstAnswer = new Promise<void>((resolve) => {
  noteAnswer = resolve;
});

export function answer(channel: string, method: string, argument: Uint8Array): Promise<Uint8Array> {
  cancel(channel);
  return answerSomewhere(channel, method, argument).finally(() => method === "analyze" && noteAnswer());
}

export function cancel(channel: string): void {
  newest.delete(channel);
  worker.cancel(channel);
}
