/**
 * Redraws a chart by changing the elements that are there. New ones would each be styled and laid out from nothing,
 * which takes longer than the analysis.
 */

const template = document.createElement("template");
const shown = new WeakMap<Node, string>();

/** Makes the content of `parent` equal to `markup`, which must be trusted. */
export function morph(parent: Node, markup: string): void {
  if (shown.get(parent) === markup) return;
  shown.set(parent, markup);
  template.innerHTML = markup;
  morphChildren(parent, template.content);
}

function morphChildren(parent: Node, wanted: Node): void {
  let old = parent.firstChild;
  for (let node = wanted.firstChild, next = node; node; node = next) {
    next = node.nextSibling;
    if (old?.nodeName !== node.nodeName) {
      parent.insertBefore(node, old);
      continue;
    }
    if (!old.isEqualNode(node)) morphNode(old, node);
    old = old.nextSibling;
  }
  while (old?.nextSibling) old.nextSibling.remove();
  old?.remove();
}

function morphNode(old: Node, wanted: Node): void {
  if (!(old instanceof Element && wanted instanceof Element)) {
    old.nodeValue = wanted.nodeValue;
    return;
  }
  const names = wanted.getAttributeNames();
  for (const name of names) {
    const value = wanted.getAttribute(name) ?? "";
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of old.getAttributeNames()) if (!names.includes(name)) old.removeAttribute(name);
  morphChildren(old, wanted);
}
