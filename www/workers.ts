/** The workers that the playground uses. Each is fetched when it is first called. */

import type { Binaries } from "#engine/binaries-worker.ts";
import { Client } from "#engine/client.ts";
import type { Engine } from "#engine/engine-worker.ts";
import { spawner } from "#engine/spawn.ts";

/** The whole analyser, for whatever is not brief and for the Share dialog's exports. */
export const engine = new Client<Engine>(spawner(FILES.engine));

/** The reader of binaries. A restart would parse the whole file again, so a stale search is left to finish. */
export const binaries = new Client<Binaries>(spawner(FILES.binaries), "patient");
