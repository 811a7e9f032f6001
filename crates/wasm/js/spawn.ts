/** Starts workers from the site's files, whichever origin the page has. */

import type { Spawner } from "./client.ts";
import type { ToWorker } from "./protocol.ts";

/** The names of a worker's files. */
export interface WorkerFiles {
  script: string;
  module: string;
}

/** Fetches and compiles a worker's files once, so that a restart is quick. */
export function spawner(names: WorkerFiles): Spawner {
  const script = once(() => locateScript(names.script));
  // Not `compileStreaming`, which needs a content type that some static hosts do not send.
  const compiled = once(async () => WebAssembly.compile(await download(names.module)));
  return async () => {
    const [address, module] = await Promise.all([script(), compiled()]);
    const worker = new Worker(address);
    worker.postMessage({ module } satisfies ToWorker);
    return worker;
  };
}

/** A worker's script must have the page's origin. On another site, or in a sandbox, only a Blob has. */
async function locateScript(name: string): Promise<string | URL> {
  const script = siteUrl(name);
  if (script.origin === self.origin) return script;
  return URL.createObjectURL(new Blob([await download(name)], { type: "text/javascript" }));
}

/** Shares what `load` gives among all callers. After a failure, the next call tries again. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

/** The address of one of the site's files, which are beside the bundle that holds this script. */
export function siteUrl(name: string): URL {
  return new URL(name, import.meta.url);
}

export async function download(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const url = siteUrl(name);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status} for ${url}`);
  return new Uint8Array(await response.arrayBuffer());
}
