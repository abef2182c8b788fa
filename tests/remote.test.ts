// Inputs by URL, from a server that has ranges.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { afterAll, beforeEach, expect, test } from "vitest";
import { runCli } from "./support/cli.js";
import { rewrittenExample, scratch, unphasedWithMissing } from "./support/files.js";
import { loadPackage } from "./support/wasm.js";

const { open } = await loadPackage();
const lark = await open();
const vcf = Buffer.from(rewrittenExample(4000, unphasedWithMissing));
const pack = await (await lark.run("ld pack", { input: vcf })).blob.arrayBuffer();
const files = {
  "/panel.vcf": vcf,
  "/panel.pack": Buffer.from(pack),
  "/empty.vcf": Buffer.alloc(0),
  "/panel.vcf.gz": gzipSync(vcf),
  // Like a browser after BGZF's first block, Node unpacks nothing after these zeros.
  "/stopped.vcf.gz": Buffer.concat([gzipSync(vcf.subarray(0, 9000)), Buffer.alloc(20_000)]),
};

let sent: number[];
/** What the server does from its third request on. */
let later: "serve" | "change" | "fail" | "hang";

/** How often `/redirect` has been asked. Each target that it gave serves three requests. */
let redirects: number;

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  if (pathname === "/redirect") {
    redirects++;
    return response.writeHead(302, { location: `/panel.vcf?until=${sent.length + 3}` }).end();
  }
  if (sent.length >= Number(searchParams.get("until") ?? Number.POSITIVE_INFINITY))
    return response.writeHead(403).end();
  if (searchParams.has("encoded")) response.setHeader("content-encoding", "gzip");
  const file = files[pathname];
  const [first, last] = request.headers.range?.match(/\d+/g).map(Number) ?? [];
  const fault = sent.length >= 2 ? later : "serve";
  if (fault === "hang") return;
  if (fault === "fail") return response.writeHead(503).end();
  if (first === undefined) return response.end(file);
  if (first >= file.length) return response.writeHead(416).end();
  sent.push(last + 1 - first);
  const headers = { "content-range": `bytes ${first}-${last}/${file.length}`, etag: `"${fault}"` };
  response.writeHead(206, headers).end(file.subarray(first, last + 1));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const at = (path: string) => ({
  url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
});
const scan = { input: at("/panel.vcf"), window: "2kb" };

beforeEach(() => {
  [sent, later, redirects] = [[], "serve", 0];
});

afterAll(async () => {
  server.closeAllConnections();
  server.close();
  await lark.close();
});

test("a scan gives the file's bytes, in few requests", async () => {
  const expected = runCli("ld pairs", { ...scan, input: { path: scratch("panel.vcf", vcf) } });
  expect(await (await lark.run("ld pairs", scan)).text()).toBe(expected.text);
  expect(sent.length).toBeLessThan(20);
});

test("a region of a pack fetches only a part of it", async () => {
  const options = { region: "20:1300000-1302000", estimator: "dosage" } as const;
  const result = await lark.run("ld pairs", { input: at("/panel.pack"), ...options });
  expect(await result.text()).toBe(
    await (await lark.run("ld pairs", { input: vcf, ...options })).text(),
  );
  expect(sent.reduce((sum, bytes) => sum + bytes)).toBeLessThan(pack.byteLength / 2);
});

test.each([
  ["change", "it changed on its server"],
  ["fail", "the server answered 503"],
] as const)("a server that comes to %s fails the run", async (fault, message) => {
  later = fault;
  await expect(lark.run("ld pairs", scan)).rejects.toMatchObject({
    code: "read",
    message: expect.stringContaining(message),
  });
});

test("a file that is sent with a Content-Encoding is read whole", async () => {
  const whole = await lark.run("ld pairs", { ...scan, input: vcf });
  const encoded = await lark.run("ld pairs", { ...scan, input: at("/panel.vcf.gz?encoded") });
  expect(await encoded.text()).toBe(await whole.text());
});

test("an encoded file of which only the start is unpacked is refused", async () => {
  await expect(lark.run("ld pairs", { input: at("/stopped.vcf.gz?encoded") })).rejects.toThrow(
    "only its start may have been unpacked",
  );
});

test("a redirect is followed again when its target has expired, and only then", async () => {
  const whole = await lark.run("ld pairs", { ...scan, input: vcf });
  const redirected = await lark.run("ld pairs", { ...scan, input: at("/redirect") });
  expect(await redirected.text()).toBe(await whole.text());
  expect([redirects > 1, redirects]).toEqual([true, Math.ceil(sent.length / 3)]);
});

test("a run that waits for the server can be cancelled", async () => {
  later = "hang";
  await expect(
    lark.run("ld pairs", scan, { signal: AbortSignal.timeout(300) }),
  ).rejects.toMatchObject({ code: "cancelled" });
});

test("an empty file is empty, though it has no range", async () => {
  await expect(lark.run("ld pairs", { input: at("/empty.vcf") })).rejects.toThrow(
    "the file is empty",
  );
});

test("`memory` is the budget of a run that names none", async () => {
  const small = await open({ memory: 1e6 });
  await expect(small.run("ld pairs", { input: vcf })).rejects.toMatchObject({ code: "memory" });
  await small.close();
});
