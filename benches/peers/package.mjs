// Runs one command through the npm package, and prints the seconds of each run.
// node package.mjs SETTING OUTPUT COMMAND OPTIONS. Both are JSON, and a file in the options is {"path": …}.
import { once } from "node:events";
import { createReadStream, openAsBlob } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename } from "node:path";

const [setting, output, command, json] = process.argv.slice(2);
const DIST = new URL("../../web/dist/", import.meta.url);
const paths = [];
JSON.parse(json, (key, value) => key === "path" && paths.push(value));

/** It is also sent to the browser as text, so it may use only globals. */
async function timeRuns({ url, threads, again_s, command, json, paths }, files) {
  const options = JSON.parse(json, (_, value) => files[paths.indexOf(value?.path)] ?? value);
  const { open } = await import(url);
  const lark = await open({ threads });
  if (lark.threads !== threads) throw new Error("not all of the threads started");
  const seconds = [];
  let result;
  do {
    const started = performance.now();
    result = await lark.run(command, { ...options, backend: "cpu" });
    seconds.push((performance.now() - started) / 1000);
  } while (seconds.slice(1).reduce((sum, more) => sum + more, 0) < again_s);
  await lark.close();
  return { seconds, text: await result.text() };
}

async function inNode(job) {
  const open = async (path) => new File([await openAsBlob(path)], basename(path));
  return timeRuns({ ...job, url: `${DIST}index.js` }, await Promise.all(paths.map(open)));
}

async function inChromium(job) {
  const server = createServer(({ url }, response) => {
    const type = { js: "text/javascript", wasm: "application/wasm" }[url.split(".").pop()];
    response.writeHead(200, {
      "content-type": type ?? "text/html",
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
    });
    if (type) createReadStream(new URL(`.${url}`, DIST)).pipe(response);
    else response.end('<input type="file" multiple>');
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { chromium } = await import("playwright-core");
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  // Without a profile, large outputs would go through another process.
  const browser = await chromium.launchPersistentContext("", {
    executablePath,
    args: ["--disable-gpu"],
  });
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await page.setInputFiles("input", paths);
    const given = JSON.stringify({ ...job, url: "/index.js" });
    return await page.evaluate(`(${timeRuns})(${given}, document.querySelector("input").files)`);
  } finally {
    await browser.close();
    server.close();
  }
}

const job = { ...JSON.parse(setting), command, json, paths };
const { seconds, text } = await { node: inNode, chromium: inChromium }[job.place](job);
await writeFile(output, text);
console.log(seconds.join(" "));
