/** The npm package: the engine on the calling thread, in browsers and in Node. See docs/javascript.md. */

import init, * as engine from "#built/engine.js";
import type {
  Assembly,
  Comparison,
  CoreInfo,
  Link,
  LookupReport,
  Loose,
  Report,
  Request,
  State,
} from "#built/report.js";
import { crashOf } from "#engine/panic.ts";
import { readModule } from "#read-module";

export type * from "#built/report.js";

/** A request's settings. Any of them may be left out. */
export type Options = Omit<Loose<Request>, "source">;

/** Pasted text, or a request that holds it. */
export type Input = string | (Options & { source: string });

/** Up to four versions of some code, with the cores and settings to compare them on. */
export type Variants = Loose<State> & { variants: { source: string }[] };

/** How to draw a chart. */
export interface ChartOptions {
  /** By default `ports`. */
  chart?: "ports" | "limits" | "timeline" | "pass" | "dependencies" | "alignments" | "sizes" | "memory";
  /** By default `auto`, which follows the viewer's preference. `page` is for SVG that is inlined in HTML. */
  theme?: "auto" | "light" | "dark" | "page";
  /** In CSS pixels, from 280 to 4,000. By default 720. */
  width?: number;
}

let loading: Promise<unknown> | undefined;

/**
 * Loads the WebAssembly module. Every function does so by itself, so call this only to load early, or to supply the
 * module where it cannot be found beside this script.
 */
export async function load(module?: BufferSource | WebAssembly.Module | Response | URL | string): Promise<void> {
  loading ??= init({ module_or_path: module ?? readModule(new URL("cyclescope.wasm", import.meta.url)) });
  try {
    await loading;
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

async function run<T>(work: () => T): Promise<T> {
  await load();
  try {
    return work();
  } catch (cause) {
    const crash = crashOf(cause);
    if (crash === undefined) throw cause;
    engine.__wbg_reset_state();
    throw new Error(`Cyclescope crashed on this input: ${crash}`, { cause });
  }
}

function toRequest(input: Input, options: Options = {}): Loose<Request> {
  const request = { ...(typeof input === "string" ? { source: input } : input), ...options };
  if (typeof request.source !== "string") throw new TypeError("expected assembly as a string, or { source }");
  // Rust takes a missing field for its default, but not an undefined one.
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
}

function toState(input: Input | Variants, options: Options): Loose<State> {
  if (typeof input === "object" && "variants" in input) return input;
  const request = toRequest(input, options);
  return { ...request, variants: [request] };
}

/** Predicts the throughput, latency and port pressure of some code. Faults in it come back as `diagnostics`. */
export async function analyze(input: Input, options?: Options): Promise<Report> {
  const request = toRequest(input, options);
  return run(() => engine.analyze(request));
}

/** Sets variants against each other, on the cores in `compared`. */
export function compare(variants: Variants): Promise<Comparison> {
  return run(() => engine.compare(variants));
}

/** The machine code of the whole input. */
export async function assemble(input: Input, options?: Options): Promise<Assembly> {
  const request = toRequest(input, options);
  return run(() => engine.assemble(request));
}

/** What one instruction costs on each of the cores named. A mnemonic alone also lists its forms. */
export function lookup(instruction: string, { cpu = "" }: Pick<Options, "cpu"> = {}): Promise<LookupReport> {
  return run(() => engine.lookup(String(instruction), String(cpu)));
}

/** Every core. */
export function cores(): Promise<CoreInfo[]> {
  return run(engine.cores);
}

/** A chart as SVG; of variants, that of the `active` one. Rejects if the code has an error. */
export async function svg(input: Input | Variants, options: Options & ChartOptions = {}): Promise<string> {
  const { chart = "ports", theme = "auto", width = 720, ...settings } = options;
  const state = toState(input, settings);
  return run(() => engine.svg(state, chart, theme, width));
}

/** A report, or a comparison of variants, as Markdown. `link` adds a link to that address. */
export async function markdown(input: Input | Variants, options: Options & { link?: string } = {}): Promise<string> {
  const state = toState(input, options);
  return run(() => engine.markdown(state, options.link));
}

/** A permalink to the playground at the address `base`. Without one, only the fragment: `#v1.…`. */
export async function link(input: Input | Variants, options: Options & { base?: string } = {}): Promise<string> {
  const state = toState(input, options);
  return `${options.base?.split("#")[0] ?? ""}#${await run(() => engine.encodeLink(state))}`;
}

/** What a permalink holds. Rejects if it is cut off, damaged or from a newer version, and says which. */
export function openLink(address: string): Promise<Link> {
  return run(() => engine.decodeLink(String(address)));
}
