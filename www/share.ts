/** What the Share dialog (crates/web/src/share) needs from the browser. */

import type { State } from "#built/report.js";
import type { Engine } from "#engine/engine-worker.ts";
import { messageOf } from "#engine/protocol.ts";
import { siteUrl } from "#engine/spawn.ts";
import { type Display, elementMarkup } from "./embed/markup.ts";
import { engine } from "./workers.ts";

export { frameAddress, frameMarkup } from "./embed/markup.ts";

type FileType = keyof typeof MEDIA_TYPES;

const MEDIA_TYPES = { txt: "text/plain", json: "application/json", svg: "image/svg+xml", png: "image/png" };
/** Browsers refuse a canvas that is much larger. */
const MOST_PIXELS_A_SIDE = 16_000;

/** The playground's address. */
export function siteAddress(): string {
  return siteUrl("./").href;
}

/** The ZIP file of what the element loads. */
export function folderAddress(): string {
  return siteUrl(FILES.folder).href;
}

function isOnThisComputer(): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
}

/** The element's markup. The folder has no playground, so its link leads here if readers can follow. */
export function elementFor(state: State, display: Display, fromFolder: boolean): string {
  if (!fromFolder) return elementMarkup(siteAddress(), state, display);
  return elementMarkup("./cyclescope/", state, { ...display, playground: isOnThisComputer() ? null : siteAddress() });
}

/** Why readers may not get the element from this site. The preview cannot show that, since it has the site's origin. */
export async function hostingFault(): Promise<string | undefined> {
  const remedy = "To publish, take the script from a folder beside the post.";
  const signal = AbortSignal.timeout(1000);
  const response = await fetch(siteUrl("embed.js"), { method: "HEAD", signal }).catch(() => undefined);
  if (response?.ok && !response.headers.has("Access-Control-Allow-Origin")) {
    return `This site sent no Access-Control-Allow-Origin header, without which other sites show only the code. ${remedy}`;
  }
  return isOnThisComputer() ? `The script's address works only on this computer. ${remedy}` : undefined;
}

/** Calls a function of the JavaScript API. What is not text already comes back as JSON, which names the `variant`. */
export async function exportText<M extends keyof Engine>(
  method: M,
  args: Parameters<Engine[M]>,
  variant: string,
): Promise<string> {
  const result = await engine.call("share", method, ...args);
  return typeof result === "string" ? result : JSON.stringify({ variant: variant || undefined, ...result }, null, 2);
}

/** The height in a message from the preview, if it is one. */
export function reportedHeight({ origin, data }: MessageEvent): number | undefined {
  return origin === self.origin && data?.type === "cyclescope:height" ? data.height : undefined;
}

export function imageAddress(svg: string): string {
  return `data:${MEDIA_TYPES.svg},${encodeURIComponent(svg)}`;
}

/** Copies or saves `text`, which for a PNG is the SVG to draw. Resolves to what to tell the user. */
export async function deliver(action: "copy" | "save", name: string, type: FileType, text: string): Promise<string> {
  try {
    if (action === "save")
      save(type === "png" ? await toPng(text) : new Blob([text], { type: MEDIA_TYPES[type] }), name, type);
    else if (type === "png") await navigator.clipboard.write([new ClipboardItem({ [MEDIA_TYPES.png]: toPng(text) })]);
    else await navigator.clipboard.writeText(text);
    return action === "save" ? "Saved" : "Copied";
  } catch (error) {
    const lacksClipboard = action === "copy" && !navigator.clipboard;
    return lacksClipboard ? "Browsers allow this only over HTTPS: select the text and copy it" : messageOf(error);
  }
}

function save(file: Blob, name: string, type: FileType): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), {
    href,
    download: `${name.match(/[\p{L}\p{N}_]+/gu)?.join("-")}.${type}`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** At twice the size, to stay sharp on dense screens. */
async function toPng(svg: string): Promise<Blob> {
  const image = Object.assign(new Image(), { src: imageAddress(svg) });
  await image.decode();
  const scale = Math.min(2, MOST_PIXELS_A_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: MEDIA_TYPES.png });
}
