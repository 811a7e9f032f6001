/** Shows what the analysis found in the text: problems, ignored text, the path and its branches. */

import { type Extension, type Range, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter, gutterLineClass } from "@codemirror/view";
import type { Diagnostic } from "#built/report.js";

/** As crates/web/src/editor/annotations.rs writes it. Lines and columns count from 1, columns in code points. */
export interface Annotations {
  problems: Diagnostic[];
  /** The lines of the instructions that are analysed. */
  path: Uint32Array;
  switches: Switch[];
}

interface Switch {
  line: number;
  nth: number;
  on: boolean;
  title: string;
  /** How often a branch that has a choice is taken. */
  odds?: { percent: string; title: string };
}

/** Sends the branch or call at an `Anchor` the other way or, given what the user typed, sets how often it is taken. */
export type Direct = (line: number, nth: number, percent?: string) => void;

/** `ignored` has a line, a column and a length for each span. It is flat because a log can have a hundred thousand. */
type Marks = Annotations & { ignored: Uint32Array };

export const annotate = StateEffect.define<Marks>();

class LineMarker extends GutterMarker {
  constructor(override readonly elementClass: string) {
    super();
  }
}

class SwitchMarker extends GutterMarker {
  constructor(readonly state: Switch) {
    super();
  }

  override eq({ state }: SwitchMarker): boolean {
    const look = ({ nth, title, odds }: Switch) => `${nth} ${title} ${odds?.percent} ${odds?.title}`;
    return look(this.state) === look(state);
  }

  override toDOM(): Node {
    const { nth, on, title, odds } = this.state;
    const marker = document.createElement("div");
    marker.dataset.nth = String(nth);
    marker.append(Object.assign(document.createElement("span"), { className: on ? "on" : "", title }));
    if (odds) {
      // The gutter is hidden from screen readers, and the Regions tab has the same field for the keyboard.
      const field = { value: `${odds.percent}%`, title: odds.title, tabIndex: -1, inputMode: "decimal" };
      const input = Object.assign(document.createElement("input"), field);
      input.addEventListener("focus", () => input.select());
      marker.append(input);
    }
    return marker;
  }
}

const IGNORED = Decoration.mark({ class: "asm-ignored" });
const ON_PATH = new LineMarker("on-path");
const IN_ERROR = new LineMarker("in-error");

const hasLine = (doc: Text, line: number) => line >= 1 && line <= doc.lines;

/** `decoration` on a span of `doc`. A span of no length, or past the end of its line, covers the whole line. */
function mark(doc: Text, decoration: Decoration, line = 0, column = 0, length = 0): Range<Decoration>[] {
  if (!hasLine(doc, line)) return [];
  const { from, to, text } = doc.line(line);
  const offset = (count: number) =>
    /[\ud800-\udbff]/.test(text) ? [...text].slice(0, count).join("").length : Math.min(count, text.length);
  const skipped = Math.max(0, column - 1);
  const [start, end] = [from + offset(skipped), from + offset(skipped + length)];
  if (start < end) return [decoration.range(start, end)];
  return from < to ? [decoration.range(from, to)] : [];
}

function markLines(doc: Text, lines: [number, GutterMarker][]): RangeSet<GutterMarker> {
  const ranges = lines.flatMap(([line, marker]) => (hasLine(doc, line) ? [marker.range(doc.line(line).from)] : []));
  return RangeSet.of(ranges, true);
}

function dim(doc: Text, ignored: Uint32Array): DecorationSet {
  const ranges = [];
  for (let at = 0; at < ignored.length; at += 3) {
    ranges.push(...mark(doc, IGNORED, ignored[at], ignored[at + 1], ignored[at + 2]));
  }
  return RangeSet.of(ranges, true);
}

interface Placed {
  /** What `dimmed` was made from. It is the same array for as long as the text stays the same. */
  ignored?: Uint32Array;
  dimmed: DecorationSet;
  underlined: DecorationSet;
  lines: RangeSet<GutterMarker>;
  switches: RangeSet<GutterMarker>;
}

function place(doc: Text, { problems, ignored, path, switches }: Marks, before: Placed): Placed {
  const underlined = problems.flatMap(({ line, column, length, severity, message }) => {
    const style = { class: `asm-${severity}`, attributes: { title: message } };
    return mark(doc, Decoration.mark(style), line, column, length);
  });
  const errors = problems.filter(({ severity }) => severity === "error");
  return {
    ignored,
    dimmed: ignored === before.ignored ? before.dimmed : dim(doc, ignored),
    underlined: RangeSet.of(underlined, true),
    lines: markLines(doc, [
      ...Array.from(path, (line): [number, GutterMarker] => [line, ON_PATH]),
      ...errors.map(({ line }): [number, GutterMarker] => [line, IN_ERROR]),
    ]),
    switches: markLines(
      doc,
      switches.map((found) => [found.line, new SwitchMarker(found)]),
    ),
  };
}

/** Until the next analysis arrives, annotations move with the text that they are on. */
const placed = StateField.define<Placed>({
  create: () => ({
    dimmed: RangeSet.empty,
    underlined: RangeSet.empty,
    lines: RangeSet.empty,
    switches: RangeSet.empty,
  }),
  update(value, { effects, changes, newDoc }) {
    const effect = effects.find((candidate) => candidate.is(annotate));
    if (effect) return place(newDoc, effect.value, value);
    if (changes.empty) return value;
    return {
      dimmed: value.dimmed.map(changes),
      underlined: value.underlined.map(changes),
      lines: value.lines.map(changes),
      switches: value.switches.map(changes),
    };
  },
  provide: (field) => [
    EditorView.decorations.from(field, ({ dimmed }) => dimmed),
    EditorView.decorations.from(field, ({ underlined }) => underlined),
    gutterLineClass.from(field, ({ lines }) => lines),
  ],
});

/** Calls `flip` with the number of the line at `position`, if that line has a switch. */
export function flipAt(view: EditorView, position: number, flip: Direct, nth = 0): boolean {
  const { from, number } = view.state.doc.lineAt(position);
  const found = view.state.field(placed).switches.iter(from);
  if (found.value === null || found.from !== from) return false;
  flip(number, nth);
  return true;
}

/** Which of its line's instructions a part of the gutter stands for. */
const nthOf = (target: EventTarget | null) =>
  Number((target as Element).closest("[data-nth]")?.getAttribute("data-nth") ?? 0);

export function annotations(direct: Direct): Extension {
  return [
    placed,
    gutter({
      class: "cm-path",
      markers: (view) => view.state.field(placed).switches,
      domEventHandlers: {
        click: (view, { from }, { target }) =>
          !(target instanceof HTMLInputElement) && flipAt(view, from, direct, nthOf(target)),
        change: (view, { from }, { target }) => {
          if (target instanceof HTMLInputElement)
            direct(view.state.doc.lineAt(from).number, nthOf(target), target.value);
          return true;
        },
      },
    }),
  ];
}
