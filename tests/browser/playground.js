// Drives the playground as a user does: by accessible names, the keyboard and the clipboard.

import { until, useSite } from "./harness/index.js";

/** The options that open a page as on a phone. */
export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

/** Whether all of an element is on the screen, with no box clipping it. */
export function isInSight(locator) {
  const look = (element) =>
    new Promise((resolve) => {
      new IntersectionObserver(([{ intersectionRatio }]) => resolve(intersectionRatio > 0.98)).observe(element);
    });
  return locator.evaluate(look);
}

export class Playground {
  constructor(page) {
    this.page = page;
    this.editor = page.getByLabel("Assembly");
    this.core = page.getByLabel("Core", { exact: true });
    this.view = page.locator("#view");
    this.viewTabs = page.getByRole("tablist", { name: "Views" }).getByRole("tab");
  }

  /** Waits until everything that the page has asked for is showing. */
  async settle() {
    await this.page.locator('.results[aria-busy="false"]').waitFor();
    await this.page.locator('#view [aria-busy="true"]').first().waitFor({ state: "detached" });
    await this.core.locator("option").first().waitFor({ state: "attached" });
    return this;
  }

  /** Waits for the page to take up another state, as it does after `action`. */
  async arrive(action, text) {
    await action;
    await this.editor.getByText(text).first().waitFor();
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** Resolves to the page's worker, which starts at the first sign of a user, once it has answered. */
  async worker() {
    await until(async () => {
      await this.page.keyboard.press("Shift");
      return this.page.workers().length > 0;
    }, "a worker");
    await this.tab("Regions");
    await this.tab("Ports");
    return this.page.workers()[0];
  }

  /** Replaces the editor's text. */
  async paste(text) {
    await this.editor.press("ControlOrMeta+a");
    await this.insert(text);
  }

  /** Pastes at the cursor. */
  async insert(text) {
    await this.editor.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
    await this.settle();
  }

  /** Presses keys in the editor. */
  async keys(...keys) {
    for (const key of keys) await this.editor.press(key);
    await this.settle();
  }

  async goToEndOf(line) {
    await this.editor
      .locator(".cm-line")
      .nth(line - 1)
      .click();
    await this.keys("End");
  }

  async drop(name, bytes) {
    await this.editor.evaluate(
      (editor, [name, base64]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
        editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      [name, Buffer.from(bytes).toString("base64")],
    );
  }

  /** Types `text` in place of what a field holds, and presses Enter. */
  async enter(field, text) {
    await field.fill(text);
    await field.press("Enter");
    await this.settle();
  }

  async chooseCore(id) {
    await this.core.selectOption(id);
    await this.settle();
  }

  async tab(name) {
    const tab = this.page.getByRole("tab", { name, exact: true });
    // A narrow pane shows the tabs of one question at a time.
    const question = await tab.evaluate(({ parentElement: group }) =>
      group.clientWidth > 1 ? -1 : [...group.parentElement.children].indexOf(group),
    );
    if (question >= 0) await this.page.locator(".tab-bar > button").nth(question).click();
    await tab.click();
    await this.settle();
  }

  async press(name, scope = this.page) {
    await scope.getByRole("button", { name }).first().click();
    await this.settle();
  }

  async example(title) {
    await this.press("Examples");
    await this.press(title, this.page.getByRole("dialog"));
  }

  /** The editor's text, as far as it is in sight. */
  async text() {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  /** A figure of the headline. One that is not showing is NaN. */
  async figure(name) {
    return Number(await this.page.getByRole("status", { name }).textContent());
  }

  async figures() {
    return { throughput: await this.figure("Throughput"), latency: await this.figure("Latency") };
  }

  /** The settings that are at work, and what was removed. */
  chips() {
    return this.page.locator(".overrides button").allTextContents();
  }

  verdict() {
    return this.page.locator(".verdict").textContent();
  }

  /** The text of each cell in the body of a table. */
  rows(name) {
    return this.page
      .getByRole("table", { name, exact: true })
      .locator("tbody tr:has(td)")
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
  }

  /** The lines that the editor's margin marks as the path. */
  async path() {
    return (await this.page.locator(".cm-lineNumbers .on-path").allTextContents()).map(Number);
  }
}

/** Like `useSite`, but resolves to a function that opens a settled `Playground`. */
export async function usePlayground() {
  const { open } = await useSite();
  // Offline use has its own tests, and filling the cache would double the time that each page takes to open.
  const defaults = { serviceWorkers: "block" };
  return async (t, address, options) => new Playground(await open(t, address, { ...defaults, ...options })).settle();
}
