// From the dialog to a published post: through site generators, and from each place that can serve the element.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { unzipSync } from "fflate";
import { embedThroughput, ROOT, readText, serve, until, useFolder } from "./harness/index.js";
import { element, library } from "./harness/samples.js";
import { freePort } from "./harness/server.js";
import { open, publish, share, site } from "./sharing.js";

const { folder: scratch, write, run } = useFolder();

const withScript = (script, attributes = "") =>
  `<script type="module" src="${script}"></script>${element(attributes, "imul rax, rax")}`;

/** Each turns a post into HTML. */
const GENERATORS = {
  "Python-Markdown": (post) => run("markdown_py", ["-x", "extra", "-x", "smarty"], post),
  Pandoc: (post) => run("pandoc", ["--from", "markdown"], post),
  Hugo(post) {
    write("hugo/config.toml", "[markup.goldmark.renderer]\nunsafe = true\n");
    write("hugo/layouts/index.html", "{{ .Content }}");
    write("hugo/content/_index.md", `---\ntitle: Post\n---\n${post}`);
    run("hugo", ["--quiet", "--minify", "--source", "hugo"]);
    return readFileSync(join(scratch, "hugo/public/index.html"), "utf8");
  },
};

/** Holds whatever Markdown or a template would take for its own. */
const AWKWARD = `\`\`\`asm
# f::{{closure}} {{< x >}} {% y %} "a" -- b... $c$ \\d @e

\timul\trax, [rdi+rcx*8]   ; *one* _two_ <three> &amp;
\t
    add rax, [rsi+rcx*8]
\`\`\``;

test("the dialog's markup comes whole through each site generator", async (t) => {
  const variants = [
    { source: AWKWARD, name: "*a* {{b}}", what_if: { loads: [{ line: 4, level: "l2" }] } },
    { source: "imul rax, rax" },
  ];
  const { copy, dialog } = await share(t, { variants, cpu: "rkl" }, "Element");
  const markup = await copy();
  await dialog.getByRole("tab", { name: "Iframe" }).click();
  const frame = await copy();
  const expected = await library.openLink(await library.link({ variants, cpu: "rkl" }));
  assert.ok(expected.figures);
  assert.doesNotMatch(markup, /\{[{%#]/, "Jekyll's and MkDocs' templates would act on these");

  for (const [name, generate] of Object.entries(GENERATORS)) {
    await t.test(name, async (t) => {
      const post = await publish(t, generate(`Before *this*.\n\n${markup}\n\nAfter *that*.\n\n${frame}\n`));
      for (const embed of [post, post.frameLocator("iframe")]) {
        await post.locator(embed === post ? "cycle-scope" : "iframe").scrollIntoViewIfNeeded();
        const link = await embed.getByRole("link", { name: "Open in Cyclescope" }).getAttribute("href");
        assert.deepEqual(await library.openLink(link), expected);
      }
      assert.deepEqual(await post.locator("em").allTextContents(), ["this", "that"]);
    });
  }
});

/** The policy in docs/embedding.md, for a script from `origin`. */
function documentedPolicy(origin) {
  const [policy] = readText("docs/embedding.md").match(/^script-src .*/m);
  return { "Content-Security-Policy": `default-src 'none'; ${policy.replaceAll("https://example.org", origin)}` };
}

test("the dialog's folder works beside a post, under the documented policy, with no other host", async (t) => {
  const { page, dialog, copy } = await share(t, "imul rax, rax", "Element");
  await dialog.getByLabel("Script").selectOption("folder");
  const link = dialog.getByRole("link", { name: "Download the folder" });
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  const files = { ...unzipSync(readFileSync(await download.path())), "index.html": await copy() };
  await page.close();

  const host = await serve({ directory: scratch, files, headers: documentedPolicy("'self'") });
  t.after(host.close);
  site.requests.length = 0;
  const post = await open(t, host.url);
  assert.equal(await embedThroughput(post), "3.00");
  assert.deepEqual(site.requests, []);
  assert.equal(await post.getByRole("link").count(), 0, "there is no playground to open");
});

test("a CDN serves the element from the npm package, under the documented policy", async (t) => {
  const headers = { "Access-Control-Allow-Origin": "*" };
  const cdn = await serve({ directory: join(ROOT, "target/npm/package"), base: "/npm/cyclescope@0.1.0/", headers });
  const markup = [site.url, "javascript:alert(1)//"].map((it) =>
    withScript(`${cdn.url}embed/embed.js`, `playground="${it}"`),
  );
  const host = await serve({
    files: { "index.html": markup.join("") },
    headers: documentedPolicy(new URL(cdn.url).origin),
  });
  t.after(() => [cdn, host].map((server) => server.close()));
  const post = await open(t, host.url);
  for (const embed of await post.locator("cycle-scope").all()) assert.equal(await embedThroughput(embed), "3.00");
  assert.ok((await post.getByRole("link").getAttribute("href")).startsWith(`${site.url}#v1.`));
});

test("the server of `cargo xtask serve` lets a post on another origin load a script", async (t) => {
  // The project's own settings for serving, around a site that takes no time to build.
  const [settings] = readText("Trunk.toml").match(/^\[serve\]\n(.+\n)+/m);
  write("trunk/Trunk.toml", settings);
  write("trunk/index.html", '<html><head><link data-trunk rel="copy-file" href="embed.js"></head><body></body></html>');
  write("trunk/embed.js", "export const loaded = true;");
  const PATH = [join(ROOT, "target/tools/bin"), join(ROOT, "target/tools/trunk/bin"), process.env.PATH].join(delimiter);
  const port = await freePort();
  const options = { cwd: join(scratch, "trunk"), env: { ...process.env, PATH }, stdio: "ignore" };
  const trunk = spawn("trunk", ["serve", "--offline", "--skip-version-check", `--port=${port}`], options);
  t.after(() => trunk.kill());
  const script = `http://127.0.0.1:${port}/embed.js`;
  await until(
    () =>
      fetch(script).then(
        ({ ok }) => ok,
        () => false,
      ),
    "Trunk",
  );
  const post = await publish(t, "");
  assert.ok(await post.evaluate(async (script) => (await import(script)).loaded, script));
});

test("an embed whose analyser does not arrive keeps its code, and names the cause", async (t) => {
  const post = await publish(t, "");
  await post.route("**/embed-*.wasm", (route) => route.abort());
  await post.setContent(withScript(`${site.url}embed.js`));
  assert.match(await post.getByRole("alert").textContent(), /^The analyser could not be downloaded/);
  assert.equal(await post.getByLabel("Assembly").textContent(), "imul rax, rax\n");
});
