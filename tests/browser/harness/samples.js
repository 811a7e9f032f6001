// Inputs that several tests share.

/** Markup in a comment and in a label. If any of it runs, `window.broken` is set. */
export const MARKUP = "</pre></textarea></text><img src=x onerror=window.broken=1><script>window.broken=1</script>";
export const HOSTILE = `"<b id=label>&amp;": # ${MARKUP}\n\n  imul rax, rax # [link](javascript:1) ]]>\n  dec rcx\n  jnz "<b id=label>&amp;"`;

export const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** The markup of an embed with a variant for each source. */
export const element = (attributes, ...sources) =>
  `<cycle-scope ${attributes}>${sources.map((source) => `<pre>${escapeHtml(source)}</pre>`).join("")}</cycle-scope>`;

/** The npm package, as `cargo xtask npm` lays it out. */
export const library = await import("../../../target/npm/package/node.js");
