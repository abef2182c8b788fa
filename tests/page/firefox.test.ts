// A smoke test in Firefox, which is driven by a script that the test's host adds to the page.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import type { Report } from "../../web/src/generated.js";
import { EXAMPLE_RESULTS } from "../support/examples.js";
import { scratch } from "../support/files.js";
import { ISOLATION, SITE, serve } from "../support/server.js";

/** Runs in the page: each example, until its figure is drawn and, if it has a table, that has rows. */
async function drive(views: string[]) {
  const deep = (root, selector) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].flatMap(({ shadowRoot }) =>
      shadowRoot ? deep(shadowRoot, selector) : [],
    ),
  ];
  const found = [];
  for (const view of views) {
    const section = document.querySelector(`[data-view=${view}]`);
    let result: { blob: Blob; report: Report } | undefined;
    section.addEventListener("seqlark-result", ({ detail }) => {
      result = detail.result;
    });
    document.querySelector(`[data-example=${view}]`).click();
    const isShown = () =>
      result &&
      deep(section, "svg").length > 0 &&
      deep(section, view === "align" ? "pre" : "td").length > 0;
    while (!isShown() && deep(section, "[role=alert]").length === 0)
      await new Promise((resume) => setTimeout(resume, 100));
    const digest =
      result && (await crypto.subtle.digest("SHA-256", await result.blob.arrayBuffer()));
    const hex =
      digest &&
      [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    found.push([
      hex ?? deep(section, "[role=alert]")[0].textContent,
      result?.report.work.threads.length === navigator.hardwareConcurrency,
    ]);
  }
  await fetch(`found/${btoa(JSON.stringify(found))}`);
}

test("each example gives the command line's bytes, on all threads", async () => {
  const script = `(${drive})(${JSON.stringify(EXAMPLE_RESULTS.map(([view]) => view))})`;
  let report: (found: unknown) => void;
  const reported = new Promise((resolve) => {
    report = resolve;
  });
  const rewrite = (path: string, content: Buffer) => {
    if (path.startsWith("/found/")) report(JSON.parse(atob(path.slice("/found/".length))));
    if (path === "/index.html") return `${content}<script type="module" src="drive.js"></script>`;
    return path === "/drive.js" ? script : content;
  };
  const host = await serve({ "/": SITE }, { headers: ISOLATION, rewrite });
  // Whatever Firefox would ask of its makers ends here.
  const sink = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(sink, "listening");
  const preferences = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": sink.address().port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": sink.address().port,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.disabled": true,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
  };
  mkdirSync(scratch("firefox"));
  scratch(
    "firefox/user.js",
    Object.entries(preferences)
      .map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`)
      .join(""),
  );
  const words = ["--headless", "--no-remote", "--profile", scratch("firefox"), `${host.origin}/`];
  const firefox = spawn(process.env.FIREFOX ?? "firefox-esr", words, {
    stdio: "ignore",
    env: { ...process.env, HOME: scratch("firefox") },
  });
  const exited = once(firefox, "exit");
  onTestFinished(async () => {
    firefox.kill();
    await exited;
    host.close();
    sink.close();
  });
  const digests = EXAMPLE_RESULTS.map(([, , expected]) =>
    createHash("sha256").update(expected()).digest("hex"),
  );
  expect(await Promise.race([reported, exited])).toEqual(digests.map((digest) => [digest, true]));
});
