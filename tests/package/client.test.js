// The queue between a page and its worker, against a worker that answers only when told to.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { bundle } from "#www/build/bundle.js";

const { Client } = await import(`data:text/javascript,${encodeURIComponent(await bundle("crates/wasm/js/client.ts"))}`);

function setUp() {
  const workers = [];
  const spawn = async () => {
    const worker = {
      asked: [],
      postMessage: ({ args }) => worker.asked.push(args[0]),
      terminate: () => (worker.ended = true),
    };
    workers.push(worker);
    return worker;
  };
  const client = new Client(spawn);
  const call = (channel, input) => client.call(channel, "analyze", input).catch((failure) => failure.name);
  async function answer(data) {
    await setImmediate();
    workers.at(-1).onmessage({ data });
  }
  return { workers, call, answer };
}

test("the newest call on a channel wins, and other channels keep their turn", async () => {
  const { workers, call, answer } = setUp();
  const results = [call("editor", 1), call("editor", 2), call("matrix", 3), call("editor", 4)];
  for (const value of ["one", "three", "four"]) await answer({ value });
  assert.deepEqual(await Promise.all(results), ["superseded", "superseded", "three", "four"]);
  assert.deepEqual(
    workers.map(({ asked }) => asked),
    [[1, 3, 4]],
  );
});

test("a crash ends the worker, but a refusal does not", async () => {
  const { workers, call, answer } = setUp();
  const results = [call("a", 1), call("b", 2), call("c", 3)];
  for (const data of [{ refused: "no" }, { crashed: "trap" }, { value: "three" }]) await answer(data);
  assert.deepEqual(await Promise.all(results), ["refused", "crashed", "three"]);
  assert.deepEqual(
    workers.map(({ asked, ended }) => [asked, ended]),
    [
      [[1, 2], true],
      [[3], undefined],
    ],
  );
});

test("a new call overtakes stale work that goes on and on", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { workers, call, answer } = setUp();
  call("editor", "warm-up");
  await answer({ value: null });
  const results = [call("editor", "huge"), call("editor", "small")];
  await setImmediate();
  t.mock.timers.tick(10_000);
  await answer({ value: "done" });
  assert.deepEqual(await Promise.all(results), ["superseded", "done"]);
  assert.deepEqual(
    workers.map(({ asked }) => asked),
    [["warm-up", "huge"], ["small"]],
  );
});

test("a worker that cannot be loaded fails the call, and is tried again", async () => {
  let attempts = 0;
  const client = new Client(async () => Promise.reject(new Error(`attempt ${++attempts}`)));
  await assert.rejects(client.call("a", "cores"), { name: "unavailable", message: "attempt 1" });
  await assert.rejects(client.call("a", "cores"), { name: "unavailable", message: "attempt 2" });
});
