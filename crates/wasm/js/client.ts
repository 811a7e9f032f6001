/** The page's side of `protocol.ts`: queues calls, drops stale ones, and replaces a worker that has crashed. */

import { type FromWorker, type Methods, messageOf, type ToWorker } from "./protocol.ts";

/** How long an unwanted call may hold up the queue. A new worker takes about this long to warm up. */
const PATIENCE_MS = 100;

/** Why a call gave no result. */
export class Failure extends Error {
  override readonly name: "superseded" | "refused" | "crashed" | "unavailable";

  constructor(name: Failure["name"], message = "") {
    super(message);
    this.name = name;
  }
}

/** What to tell the user of whatever a call threw. */
export function explain(error: unknown): string {
  const [name, message] = [error instanceof Failure && error.name, messageOf(error)];
  if (name === "crashed") return `The analyser crashed and has been restarted. (${message})`;
  if (name !== "unavailable") return message;
  return `The analyser could not be downloaded. Check the connection, or reload the page. (${message})`;
}

/** Where workers come from. */
export type Spawner = () => Promise<Worker>;

interface Call {
  channel: unknown;
  message: ToWorker;
  resolve(value: never): void;
  reject(failure: Failure): void;
}

/** Runs a WebAssembly module's functions in a worker, which starts with the first call. */
export class Client<M extends Methods> {
  readonly #spawn: Spawner;
  readonly #isPatient: boolean;
  readonly #waiting = new Map<unknown, Call>();
  #worker: Promise<Worker> | undefined;
  #running: Call | undefined;
  #impatience: ReturnType<typeof setTimeout> | undefined;
  /** Whether the worker has answered yet. Until then it is slow because it is starting, and another would be too. */
  #warm = false;

  /** A `patient` client never ends a worker to get past a stale call. */
  constructor(spawn: Spawner, temper?: "patient") {
    this.#isPatient = temper === "patient";
    this.#spawn = spawn;
  }

  /**
   * Calls `method` in the worker. On each `channel` the newest call wins: an earlier one that has not finished fails
   * as `superseded`. Channels take turns in the order in which they asked.
   */
  call<K extends keyof M & string>(channel: unknown, method: K, ...args: Parameters<M[K]>): Promise<ReturnType<M[K]>> {
    return new Promise((resolve, reject) => {
      this.cancel(channel);
      this.#waiting.set(channel, { channel, message: { method, args }, resolve, reject });
      this.#advance();
    });
  }

  /** Gives up on the channel's unfinished call, if it has one. */
  cancel(channel: unknown): void {
    this.#waiting.get(channel)?.reject(new Failure("superseded"));
    this.#waiting.delete(channel);
    if (this.#running === undefined || this.#running.channel !== channel) return;
    this.#running.reject(new Failure("superseded"));
    // WebAssembly cannot be interrupted, so the only way to overtake it is to end its worker.
    if (!this.#warm || this.#isPatient) return;
    this.#impatience ??= setTimeout(() => this.#finish({ crashed: "" }), PATIENCE_MS);
  }

  #advance(): void {
    const [call] = this.#waiting.values();
    if (this.#running || !call) return;
    this.#waiting.delete(call.channel);
    this.#running = call;
    this.#worker ??= this.#start();
    this.#worker
      .then((worker) => worker.postMessage(this.#running?.message))
      .catch((error) => this.#finish({ unavailable: messageOf(error) }));
  }

  async #start(): Promise<Worker> {
    const worker = await this.#spawn();
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#finish(data);
    worker.onmessageerror = () => this.#finish({ crashed: "the worker's answer could not be read" });
    worker.onerror = (event) =>
      // Only a script that did not arrive gives no message.
      this.#finish(event.message ? { crashed: event.message } : { unavailable: "the worker's script did not load" });
    return worker;
  }

  #finish(answer: FromWorker | { unavailable: string }): void {
    clearTimeout(this.#impatience);
    this.#impatience = undefined;
    const call = this.#running;
    this.#running = undefined;
    this.#warm = true;
    if ("value" in answer) call?.resolve(answer.value as never);
    else if ("refused" in answer) call?.reject(new Failure("refused", answer.refused));
    else {
      call?.reject(
        "crashed" in answer ? new Failure("crashed", answer.crashed) : new Failure("unavailable", answer.unavailable),
      );
      this.#dropWorker();
    }
    this.#advance();
  }

  #dropWorker(): void {
    // A worker that never started has failed its call, and there is nothing to end.
    this.#worker?.then(end, () => {});
    this.#worker = undefined;
    this.#warm = false;
  }
}

function end(worker: Worker): void {
  worker.onmessage = worker.onmessageerror = worker.onerror = null;
  worker.terminate();
}
