/** Starts the playground. */

import init from "cyclescope-web";
import { download } from "#engine/spawn.ts";
import { startHere, startWorker } from "./analyser.ts";
import { siteUrl } from "./workers.ts";

/** By then a short input has its result, and a long one has started the worker itself. */
const SETTLED_MS = 500;

const [page] = await Promise.all([download(siteUrl(FILES.page)).then(WebAssembly.compile), startHere()]);
await init({ module_or_path: page });

// Neither the worker nor filling the offline cache should compete with the first result.
await new Promise((resolve) => setTimeout(resolve, SETTLED_MS));
await startWorker();
try {
  if (FILES.serviceWorker) await navigator.serviceWorker.register(siteUrl(FILES.serviceWorker));
} catch {
  // A sandbox, a private window or a plain-HTTP host has no service workers. The page then needs the network to load.
}
