/**
 * Redraws a chart by changing the elements that are there. New ones would each be styled and laid out from nothing,
 * and even having the browser parse a chart takes longer than the analysis.
 *
 * It reads only what crates/render/src/svg.rs writes: `<`, `>` and `"` are escaped wherever they are not syntax, and an
 * element holds either text or other elements.
 */

const SVG = "http://www.w3.org/2000/svg";
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#10;": "\n" };

/** An element as it was last drawn. */
interface Drawn {
  element: Element;
  /** Its markup, from after its `<` up to the next. */
  markup: string;
  /** That, split at the quotes: `rect x=`, `1`, ` y=`, `2`, `/>`. */
  parts: string[];
  children: Drawn[];
}

const charts = new WeakMap<Element, Drawn[]>();

/** Makes `svg` the content of `parent`, which nothing else may fill. */
export function morph(parent: Element, svg: string): void {
  const drawn = charts.get(parent) ?? [];
  charts.set(parent, drawn);
  morphChildren(parent, drawn, svg.split("<").reverse().slice(0, -1));
}

/** Pops tags up to the one that closes `parent`. */
function morphChildren(parent: Element, children: Drawn[], tags: string[]): void {
  let count = 0;
  for (let markup = tags.pop(); markup && markup[0] !== "/"; markup = tags.pop()) {
    let child = children[count];
    if (child?.markup !== markup) {
      const parts = markup.split('"');
      if (!child || !isAlike(child.parts, parts)) {
        const element = document.createElementNS(SVG, markup.slice(0, markup.search(/[ />]/)));
        parent.insertBefore(element, child?.element ?? null);
        // An element of another kind may yet match a later tag.
        const replaces = child?.element.localName === element.localName;
        child = { element, markup, parts: [], children: [] };
        children.splice(count, Number(replaces), child)[0]?.element.remove();
      }
      rewrite(child.element, child.parts, parts);
      child.markup = markup;
      child.parts = parts;
    }
    if (!markup.endsWith("/>")) morphChildren(child.element, child.children, tags);
    count++;
  }
  while (children.length > count) children.pop()?.element.remove();
}

/** Whether two tags have the same name and name the same attributes. */
function isAlike(one: string[], other: string[]): boolean {
  if (one.length !== other.length) return false;
  const last = one.length - 1;
  for (let at = 0; at < last; at += 2) if (one[at] !== other[at]) return false;
  const ending = other[last] ?? "";
  return one[last]?.startsWith(ending.slice(0, ending.indexOf(">") + 1)) ?? false;
}

function rewrite(element: Element, old: string[], parts: string[]): void {
  const last = parts.length - 1;
  for (let at = 1; at < last; at += 2) {
    const before = parts[at - 1] ?? "";
    const value = parts[at] ?? "";
    if (value !== old[at]) element.setAttribute(before.slice(before.lastIndexOf(" ") + 1, -1), plain(value));
  }
  const ending = parts[last] ?? "";
  if (ending === old[last]) return;
  const text = plain(ending.slice(ending.indexOf(">") + 1));
  if (text && element.firstChild instanceof Text) element.firstChild.data = text;
  else element.textContent = text;
}

function plain(escaped: string): string {
  return escaped.includes("&") ? escaped.replace(/&.*?;/g, (entity) => ENTITIES[entity] ?? entity) : escaped;
}
