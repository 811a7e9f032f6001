/** Starts the playground. */

import init from "cyclescope-web";
import { messageOf } from "#engine/protocol.ts";
import { download, siteUrl } from "#engine/spawn.ts";
import { firstAnswer, startHere, startWorker } from "./analyser.ts";

try {
  const [page] = await Promise.all([download(FILES.page).then(WebAssembly.compile), startHere()]);
  await init({ module_or_path: page });
} catch (error) {
  const message = `Cyclescope could not be loaded. Check the connection, and reload the page. (${messageOf(error)})`;
  document.querySelector(".loading")?.replaceChildren(message);
}

// Nothing below may compete with the first result.
await firstAnswer;
await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

const firstSignOfUser = new Promise((resolve) => {
  for (const type of ["pointermove", "pointerdown", "keydown"]) {
    addEventListener(type, resolve, { once: true, capture: true });
  }
});
firstSignOfUser.then(startWorker);

try {
  if (FILES.serviceWorker) await navigator.serviceWorker.register(siteUrl(FILES.serviceWorker));
} catch {
  // A sandbox, a private window or a plain-HTTP host has no service workers. The page then needs the network to load.
}
