// Trunk's last step: everything in the site that is not Rust. Whatever the page loads gets its
// content's hash in its name, so a cache can never pair it with a worker from another build.

import { createHash } from "node:crypto";
import { copyFile, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { env } from "node:process";
import { fileURLToPath } from "node:url";

import { build, transform } from "esbuild";
import { parse } from "smol-toml";

import { splitEngine } from "./split.mjs";

const web = dirname(fileURLToPath(import.meta.url));
const site = env.TRUNK_STAGING_DIR;
// The npm package takes the worker's wasm and its glue from here.
const engineFolder = join(web, "../target/engine");

async function bundle(entry, options = {}) {
  const settings = { bundle: true, minify: true, write: false, target: "es2022", ...options };
  const { outputFiles } = await build({ entryPoints: [join(web, entry)], ...settings });
  return outputFiles[0].text;
}

const hash = (content) => createHash("sha256").update(content).digest("hex").slice(0, 16);

async function publish(name, content) {
  const hashed = name.replace(".", `-${hash(content)}.`);
  await writeFile(join(site, hashed), content);
  return `./${hashed}`;
}

async function takeEngine() {
  await mkdir(engineFolder, { recursive: true });
  for (const ending of [".js", "_bg.wasm"]) {
    const built = join(site, `warplens-engine${ending}`);
    await copyFile(built, join(engineFolder, `engine${ending}`));
    await rm(built);
  }
  const { core, rest } = await splitEngine(engineFolder);
  return { core: await publish("engine-core.wasm", core), rest: await publish("engine-rest.wasm", rest) };
}

async function publishLessons() {
  const lessons = [];
  for (const file of await readdir(join(web, "lessons"))) {
    if (!file.endsWith(".toml")) continue;
    const lesson = parse(await readFile(join(web, "lessons", file), "utf8"));
    lessons.push({ ...lesson, name: basename(file, ".toml") });
  }
  const json = JSON.stringify(lessons.sort((first, second) => first.order - second.order));
  await writeFile(join(site, "lessons.json"), json);
  return `./lessons.json?${hash(json)}`;
}

async function publishLitmusCounts() {
  const lines = (await readFile(join(web, "../tests/hardware/h100/litmus.jsonl"), "utf8")).split("\n");
  const rows = lines.filter(Boolean).map((line) => JSON.parse(line));
  const byTest = rows.map(({ test, card, counts }) => [test, { card, counts }]);
  return publish("litmus.json", JSON.stringify(Object.fromEntries(byTest)));
}

async function minifyPageGlue() {
  const glue = (await readdir(site)).find((file) => /^warplens-web.*\.js$/.test(file));
  const { code } = await transform(await readFile(join(site, glue)), { minify: true });
  await writeFile(join(site, glue), code);
}

const engine = await takeEngine();
const assets = {
  engine,
  editor: await publish("editor.js", await bundle("ts/editor.ts", { format: "esm" })),
  lessons: await publishLessons(),
  litmus: await publishLitmusCounts(),
  worker: await bundle("ts/worker.ts", {
    alias: { "warplens-engine": join(engineFolder, "engine.js") },
    // The glue would look for its wasm beside itself, but it is handed the bytes.
    define: { "import.meta.url": "undefined" },
  }),
};
const define = { ASSETS: JSON.stringify(assets) };
const bridge = await publish("bridge.js", await bundle("ts/bridge.ts", { define }));
const css = { target: "esnext", loader: { ".svg": "dataurl" } };
const styles = await publish("styles.css", await bundle("styles/main.css", css));
const element = await bundle("embed/warp-lens.ts", { format: "esm" });
await writeFile(join(site, "warplens-embed.js"), element);
await writeFile(join(site, "warplens-notebook.js"), await bundle("embed/notebook.ts", { format: "esm" }));
await minifyPageGlue();

// As a file it would be fetched again at each change of address.
const icon = await readFile(join(web, "icon.svg"), "base64");
const tags = `<link rel="icon" href="data:image/svg+xml;base64,${icon}">
    <link rel="preload" as="fetch" crossorigin href="${engine.core}">
    <link rel="stylesheet" href="${styles}">
    <script defer src="${bridge}"></script>`;
const page = await readFile(join(site, "index.html"), "utf8");
await writeFile(join(site, "index.html"), page.replace(/<!--.*-->\s*<meta name="bundle".*?>/, tags));
