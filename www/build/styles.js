/** Rewrites style sheets for the oldest browsers that the site supports, which lack nesting and `light-dark()`. */

import { transform } from "lightningcss";

/** As docs/hosting.md states them. Lightning CSS wants the major version in the third byte. */
const OLDEST = { chrome: 117 << 16, firefox: 121 << 16, safari: (16 << 16) | (4 << 8) };

/** @param {string} css */
export function styleSheet(css) {
  return String(transform({ filename: "styles.css", code: Buffer.from(css), targets: OLDEST, minify: true }).code);
}
