/** The CodeMirror editor, in the shape that crates/web/src/editor/ imports. */

import { history, isolateHistory } from "@codemirror/commands";
import { Annotation, type ChangeSet, EditorState, type Extension, type Line, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import { type Annotations, annotate, annotations, type Direct, flipAt } from "./annotations.ts";
import { folding } from "./fold.ts";
import { highlighting } from "./highlight.ts";
import { indenting } from "./indent.ts";
import { editingKeys } from "./keys.ts";
import { Spotlight, spotlightInEditor } from "./spotlight.ts";
import { adoptStyles } from "./styles.ts";

/** A text longer than this is reported when typing pauses, because copying it at every key would be felt. */
const LONG_TEXT = 200_000;
const PAUSE_MS = 250;

/** The pixels of context around a line that is scrolled into sight. */
const MARGIN = 66;

/** Marks a change that the page made, and so knows about. */
const fromPage = Annotation.define<true>();

/** The new text, and where in it the new part starts and ends. */
type Edited = (text: string, from: number, to: number) => void;

/** The first and last line of the selection; equal if there is none. */
type Selected = (first: number, last: number) => void;

export class Editor {
  readonly #view: EditorView;
  readonly #spotlight: Spotlight;
  readonly #extensions: Extension;
  readonly #edited: Edited;
  readonly #selected: Selected;
  /** The variants that are not showing, each with its own undo history. */
  readonly #shelved = new Map<number, EditorState>();
  #variant: number;
  /** The spans to dim. They depend on the text alone, so they outlast reports that leave them out. */
  #ignored: Uint32Array = new Uint32Array();
  /** The edits that have not been reported yet. */
  #unreported: ChangeSet | undefined;
  #pause: ReturnType<typeof setTimeout> | undefined;

  constructor(parent: Element, variant: number, text: string, edited: Edited, selected: Selected, direct: Direct) {
    adoptStyles();
    this.#variant = variant;
    this.#edited = edited;
    this.#selected = selected;
    this.#extensions = [
      annotations(direct),
      lineNumbers(),
      history(),
      highlighting,
      folding,
      indenting(),
      spotlightInEditor,
      placeholder("Paste x86-64 code, a JIT log or a profile, or drop a binary"),
      keymap.of([
        { key: "Alt-Enter", run: (view) => flipAt(view, view.state.selection.main.head, direct) },
        ...editingKeys,
      ]),
      EditorState.tabSize.of(8),
      EditorView.contentAttributes.of({ "aria-label": "Assembly", tabindex: "0" }),
      // The page opens dropped files, which may be binaries.
      EditorView.domEventHandlers({
        drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length),
        blur: () => this.#report(),
      }),
      EditorView.updateListener.of((update) => this.#update(update)),
    ];
    this.#view = new EditorView({ parent, state: this.#fresh(text) });
    this.#spotlight = new Spotlight(this.#view, (line) => this.#choose(line));
    for (const type of ["beforeunload", "popstate"]) addEventListener(type, () => this.#report());
  }

  /** Starts on another document, so that no undo can bring text from the last one. */
  open(variant: number, text: string): void {
    this.#unreported = undefined;
    this.#shelved.clear();
    this.#variant = variant;
    this.#view.setState(this.#fresh(text));
    this.#view.scrollDOM.scrollTo(0, 0);
    this.#selected(0, 0);
  }

  /** Shows `text` as the variant with this identity. Replacing a variant's text can be undone. */
  show(variant: number, text: string): void {
    this.#unreported = undefined;
    if (variant !== this.#variant) {
      this.#shelved.set(this.#variant, this.#view.state);
      this.#view.setState(this.#shelved.get(variant) ?? this.#fresh(text));
      this.#variant = variant;
      this.#selected(0, 0);
    }
    const { state } = this.#view;
    const insert = state.toText(text);
    if (insert.eq(state.doc)) return;
    this.#view.dispatch({
      changes: { from: 0, to: state.doc.length, insert },
      selection: { anchor: 0 },
      annotations: [fromPage.of(true), isolateHistory.of("full"), Transaction.addToHistory.of(state.doc.length > 0)],
      scrollIntoView: true,
    });
  }

  /** Marks up the text, and brings the path into sight if `revealPath`. */
  annotate(found: Annotations, ignored: Uint32Array | undefined, revealPath: boolean): void {
    this.#ignored = ignored ?? this.#ignored;
    if (this.#unreported) return;
    this.#view.dispatch({ effects: annotate.of({ ...found, ignored: this.#ignored }) });
    const [first, last] = [found.path[0], found.path.at(-1)];
    if (revealPath && first && last) this.#reveal(Math.min(first, last), Math.max(first, last));
  }

  /** Brings some lines to the middle of the editor, or their start to its top, unless they are well in sight. */
  #reveal(first: number, last: number): void {
    const scroller = this.#view.scrollDOM;
    const scroll = () => {
      const top = this.#view.lineBlockAt(this.#line(first).from).top;
      const bottom = this.#view.lineBlockAt(this.#line(last).from).bottom;
      const [above, room] = [scroller.scrollTop, scroller.clientHeight];
      const isInSight = top >= above && top <= above + room / 2 && bottom <= above + room;
      scroller.scrollTo(0, isInSight ? above : top - Math.max(MARGIN / 2, (room - (bottom - top)) / 2));
    };
    // After CodeMirror has measured the new text, and has scrolled to the end of a paste.
    this.#view.requestMeasure({ read: () => queueMicrotask(scroll) });
  }

  /** Puts the cursor, and the focus, at a place in the text. */
  goTo(line: number, column: number): void {
    const { from, to } = this.#line(line);
    this.#view.dispatch({ selection: { anchor: Math.min(from + Math.max(0, column - 1), to) }, scrollIntoView: true });
    this.#view.focus();
  }

  /** Puts the cursor on a line. Only the editor scrolls: on a phone, the view that was tapped must stay in sight. */
  #choose(line: number): void {
    const { from } = this.#line(line);
    this.#view.dispatch({ selection: { anchor: from } });
    const [{ top }, scroller] = [this.#view.lineBlockAt(from), this.#view.scrollDOM];
    scroller.scrollTop = Math.max(top + MARGIN - scroller.clientHeight, Math.min(scroller.scrollTop, top - MARGIN));
  }

  #line(number: number): Line {
    const { doc } = this.#view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  #fresh(doc: string): EditorState {
    return EditorState.create({ doc, extensions: this.#extensions });
  }

  #update({ docChanged, selectionSet, changes, state, transactions }: ViewUpdate): void {
    const byPage = transactions.some((transaction) => transaction.annotation(fromPage));
    if (docChanged && !byPage) {
      this.#unreported = this.#unreported?.compose(changes) ?? changes;
      const typed = transactions.some((step) => step.isUserEvent("input.type") || step.isUserEvent("delete"));
      clearTimeout(this.#pause);
      if (typed && state.doc.length > LONG_TEXT) this.#pause = setTimeout(() => this.#report(), PAUSE_MS);
      else this.#report();
    }
    if (docChanged || selectionSet) {
      const { from, to, head } = state.selection.main;
      const lineAt = (position: number) => state.doc.lineAt(position).number;
      this.#spotlight.select(byPage || docChanged || from < to ? [] : [lineAt(head)]);
      if (from === to) this.#selected(0, 0);
      else this.#selected(lineAt(from), lineAt(to - 1));
    }
  }

  #report(): void {
    if (!this.#unreported) return;
    let [start, end] = [this.#unreported.newLength, 0];
    this.#unreported.iterChangedRanges((_from, _to, from, to) => {
      [start, end] = [Math.min(start, from), Math.max(end, to)];
    });
    this.#unreported = undefined;
    this.#edited(this.#view.state.doc.toString(), start, end);
  }
}
