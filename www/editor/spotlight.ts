/**
 * Lights source lines in the editor and in every view: those under the pointer, else the one with the cursor.
 *
 * Views only mark their elements with `data-line`, or `data-lines` for several. Lighting sets `data-lit` on them, so a
 * hover renders nothing anew.
 */

import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const light = StateEffect.define<number[]>();
const LIT = Decoration.line({ attributes: { "data-lit": "" } });

export const spotlightInEditor: Extension = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(value, { effects, changes, newDoc }) {
    const lines = effects.find((effect) => effect.is(light))?.value.filter((line) => line <= newDoc.lines);
    if (!lines) return value.map(changes);
    return Decoration.set(
      lines.map((line) => LIT.range(newDoc.line(line).from)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** The source lines that an element of a view stands for. */
function linesOf(target: EventTarget | null): number[] {
  const marked = target instanceof Element ? target.closest<HTMLElement>("[data-line], [data-lines]") : null;
  return (marked?.dataset.line ?? marked?.dataset.lines ?? "").split(" ").map(Number).filter(Boolean);
}

export class Spotlight {
  readonly #view: EditorView;
  #hovered: number[] = [];
  #selected: number[] = [];

  /** Links `view` with the elements of the views. A click on one of those calls `choose` with its line. */
  constructor(view: EditorView, choose: (line: number) => void) {
    this.#view = view;
    const views = document.body;
    for (const type of ["pointerover", "focusin"]) {
      views.addEventListener(type, ({ target }) => this.#hover(linesOf(target)));
    }
    views.addEventListener("pointerleave", () => this.#hover([]));
    views.addEventListener("click", ({ target }) => linesOf(target).slice(0, 1).forEach(choose));
    view.scrollDOM.addEventListener("pointermove", ({ clientY, buttons }) => {
      const height = clientY - view.documentTop;
      const block = view.lineBlockAtHeight(height);
      this.#hover(buttons === 0 && height <= block.bottom ? [view.state.doc.lineAt(block.from).number] : []);
    });
    new MutationObserver(() => this.#lightViews()).observe(views, {
      subtree: true,
      childList: true,
      attributeFilter: ["data-line"],
    });
  }

  /** Chooses the lines that are lit while the pointer is on none. */
  select(lines: number[]): void {
    if (lines.join() === this.#selected.join()) return;
    this.#selected = lines;
    this.#show();
  }

  #hover(lines: number[]): void {
    if (lines.join() === this.#hovered.join()) return;
    this.#hovered = lines;
    this.#show();
  }

  get #lit(): number[] {
    return this.#hovered.length > 0 ? this.#hovered : this.#selected;
  }

  #show(): void {
    this.#view.dispatch({ effects: light.of(this.#lit) });
    this.#lightViews();
  }

  #lightViews(): void {
    const lit = new Set(this.#lit.map(String));
    for (const element of document.querySelectorAll<HTMLElement>(lit.size ? "[data-line]" : "[data-line][data-lit]")) {
      element.toggleAttribute("data-lit", lit.has(element.dataset.line ?? ""));
    }
  }
}
