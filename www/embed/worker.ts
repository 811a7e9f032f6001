/** The worker that all embeds on a page share. It is fetched when it is first called. */

import { Client } from "#engine/client.ts";
import type { Embeds } from "#engine/embed-worker.ts";
import { spawner } from "#engine/spawn.ts";

export const worker = new Client<Embeds>(spawner(EMBED.worker));
