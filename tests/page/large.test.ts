// Inputs, results and jobs that would kill a tab.
import { afterAll, expect, onTestFinished, test } from "vitest";
import { newTab, siteUrl, withProfile } from "../support/chromium.js";
import { seededRandom } from "../support/files.js";
import {
  alert,
  button,
  cellsOfRow,
  checkEachLook,
  download,
  field,
  page,
  run,
  screenshot,
  table,
  text,
  visit,
} from "../support/page.js";
import { ISOLATION, SITE, serve } from "../support/server.js";

const HEADER = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
const LONG = { timeout: 170_000 };

const profile = await withProfile();
afterAll(() => profile.close());
const visitWithProfile = async () => visit(`${await siteUrl()}#ld`, await profile.newPage());

/** Gives the page a VCF whose records take turns at seven sets of calls. Its blobs share their bytes. */
function addRepetitiveVcf(samples: number, records: number) {
  const random = seededRandom(1);
  const calls = Array.from({ length: 7 }, () =>
    Array.from(
      { length: samples },
      () => `\t${Number(random() < 0.3)}|${Number(random() < 0.3)}`,
    ).join(""),
  );
  const header = `${HEADER}${Array.from({ length: samples }, (_, sample) => `\ts${sample}`).join("")}`;
  return page.evaluate(
    async ([header, calls, records]) => {
      const blobs = calls.map((text) => new Blob([text]));
      const lines = Array.from({ length: records }, (_, at) => [
        `\n1\t${10_000 * (at + 1)}\tv${at}\tA\tG\t.\t.\t.\tGT`,
        blobs[at % 7],
      ]);
      const file = new File([header, ...lines.flat(), "\n"], "large.vcf");
      const element = document.querySelector("seqlark-ld");
      element.addEventListener("seqlark-result", ({ detail }) => {
        globalThis.result = detail.result;
      });
      await element.add([file]);
      return file.size;
    },
    [header, calls, records],
  );
}

const shelves = () =>
  page.evaluate(async () => {
    const root = await (await navigator.storage.getDirectory()).getDirectoryHandle("seqlark", {
      create: true,
    });
    return (await Array.fromAsync(root.keys())).length;
  });

test("a VCF of over 4 GB runs in under 1 GB of wasm memory", async () => {
  await visitWithProfile();
  const records = 21_700;
  expect(await addRepetitiveVcf(50_000, records)).toBeGreaterThan(2 ** 32);
  await run();
  await page.getByRole("button", { name: "Download ld.tsv" }).waitFor(LONG);
  // Within the window of 100 records, each is a copy of every seventh, and independent of the others.
  const pairs = Array.from({ length: 14 }, (_, step) => records - 7 * (step + 1)).reduce(
    (sum, more) => sum + more,
  );
  const { report, memoryBytes } = await page.evaluate(() => ({ ...result }));
  console.log(
    `${report.seconds.toFixed(1)} s, in ${Math.round(memoryBytes / 1e6)} MB of wasm memory`,
  );
  expect([report.records.used, report.results.pairs]).toEqual([records, pairs]);
  expect(memoryBytes).toBeLessThan(1e9);
  expect(
    (await download("ld.tsv")).endsWith(
      `v${records - 8}\t1\t${10_000 * records}\tv${records - 1}\t1\n`,
    ),
  ).toBe(true);
});

test("ten million rows lie on disk, scroll to the last, sort and filter, and are cleared away", {
  timeout: 400_000,
}, async () => {
  await visitWithProfile();
  const records = 4500;
  await addRepetitiveVcf(30, records);
  await field("Lowest r²").fill("0");
  await field("Window").fill("all");
  await run();
  const all = (records * (records - 1)) / 2;
  await table("Pairs")
    .getByText(`Rows 1 to 12 of ${all.toLocaleString("en")}`)
    .waitFor(LONG);
  expect(await shelves()).toBe(1);

  const scroller = page.getByRole("group", { name: "Pairs", exact: true });
  await scroller.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  expect((await cellsOfRow("Pairs", all)).slice(2, 6)).toEqual(["v4498", "1", "45000000", "v4499"]);
  await expect
    .poll(() =>
      table("Pairs")
        .locator("tbody tr")
        .last()
        .evaluate(
          (row) =>
            row.getBoundingClientRect().bottom <=
            row.closest(".scroll").getBoundingClientRect().bottom,
        ),
    )
    .toBe(true);
  await scroller.hover();
  await page.mouse.wheel(0, -90);
  await table("Pairs")
    .getByText(`to ${(all - 3).toLocaleString("en")} of`)
    .waitFor();
  await screenshot("ten-million-rows");

  const timed = async (name: string, action: () => Promise<void>, rows: string) => {
    const start = performance.now();
    await action();
    await table("Pairs").getByText(rows).waitFor(LONG);
    console.log(`${name}: ${((performance.now() - start) / 1000).toFixed(1)} s`);
  };
  await timed("sorting numbers", () => button("POS_B").click(), "Rows 1 to 12 of");
  expect([(await cellsOfRow("Pairs", 3))[2], (await cellsOfRow("Pairs", 4))[5]]).toEqual([
    "v1",
    "v3",
  ]);
  await scroller.press("End");
  await cellsOfRow("Pairs", all);
  await timed("sorting text", () => button("ID_B").click(), "Rows 1 to 12 of");
  expect([(await cellsOfRow("Pairs", 2))[5], (await cellsOfRow("Pairs", 12))[5]]).toEqual([
    "v10",
    "v100",
  ]);
  await field("Column to filter").selectOption("in ID_A");
  await timed("filtering", () => field("Filter").fill("=v4000"), "of 499, filtered");

  await field("Region").fill("1:1-500000");
  await run();
  await table("Pairs").getByText("of 1,225").waitFor();
  await expect.poll(shelves).toBe(0);
});

test("the files of a tab that has gone are cleared, and those of a living one are not", async () => {
  await visitWithProfile();
  await addRepetitiveVcf(30, 1500);
  await field("Lowest r²").fill("0");
  await field("Window").fill("all");
  await run();
  await table("Pairs").getByText("of 1,124,250").waitFor(LONG);
  const first = page;
  await visitWithProfile();
  await page.evaluate(async () =>
    (
      await (await navigator.storage.getDirectory()).getDirectoryHandle("seqlark")
    ).getDirectoryHandle("crashed.0", { create: true }),
  );
  await button("Try the example").click();
  await table("Pairs").waitFor();
  expect(await shelves()).toBe(1);
  expect(await first.evaluate(() => result.blob.slice(-20).text())).toContain("v1499");
  await first.close();
});

test("a run that does not yield is cancelled all the same, and the next one works", async () => {
  // This worker never hears of the cancellation, as if one block took for ever.
  const deaf =
    'addEventListener("message", (event) => event.data.path?.[0] === "cancel" && event.stopImmediatePropagation());';
  await visitRewritten(deaf);
  await addRepetitiveVcf(50_000, 21_000);
  await run();
  await text(/\d+%/).waitFor();
  await button("Cancel").click({ force: true });
  await text("Cancelled.").waitFor();
  await expectNextRunToWork();
});

async function visitRewritten(prelude: string) {
  const rewrite = (path: string, content: Buffer) =>
    /assets\/worker/.test(path) ? `${prelude}\n${content}` : content;
  const host = await serve({ "/": SITE }, { headers: ISOLATION, rewrite });
  onTestFinished(host.close);
  const tab = await newTab();
  await tab.addInitScript(() =>
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 }),
  );
  await visit(`${host.origin}/#ld`, tab);
}

async function expectNextRunToWork() {
  await button("Try the example").click();
  await text(/ on 2 threads\./).waitFor();
  expect(await cellsOfRow("Pairs", 1)).toContain("rs376678365");
}

/** As a phone does. */
const SMALL_MEMORY = `WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct(Memory, [limits]) {
    if (limits.maximum > 4096) throw new RangeError("out of memory");
    return new Memory(limits);
  },
});`;

test("with only a small memory, a job that cannot fit is refused with its command, and others run", async () => {
  await visitRewritten(SMALL_MEMORY);
  await addRepetitiveVcf(50_000, 21_000);
  await field("Window").fill("all");
  await run();
  await page.getByRole("alert").waitFor(LONG);
  await alert("too large for a browser tab");
  await alert("memory budget of 192.0 MiB");
  await alert("seqlark ld pairs large.vcf --window all");
  await checkEachLook("too-large");
  await field("Window").fill("");
  await expectNextRunToWork();
});

test("a run that traps for want of memory is reported, and the next one works", async () => {
  await visitRewritten(SMALL_MEMORY);
  await page.evaluate(() =>
    document.querySelector("seqlark-ld").setAttribute("options", '{"maxMemory": "8G"}'),
  );
  await addRepetitiveVcf(50_000, 21_000);
  await field("Window").fill("all");
  await run();
  await page.getByRole("alert").waitFor(LONG);
  await alert("ran out of memory");
  await field("Window").fill("");
  await expectNextRunToWork();
});

test("a trap that is only a rejected promise ends the run too", async () => {
  await visitRewritten(`addEventListener("message", (event) => {
    if (event.data.path?.[0] !== "run" || !event.data.argumentList[0].value.options.window) return;
    event.stopImmediatePropagation();
    Promise.reject(new WebAssembly.RuntimeError("unreachable"));
  });`);
  await field("Window").fill("all");
  await button("Try the example").click();
  await alert("ran out of memory");
  await field("Window").fill("");
  await expectNextRunToWork();
});

test("a result that outgrows the browser's storage is refused with its command", async () => {
  await visitWithProfile();
  const session = await profile.newCDPSession(page);
  const origin = new URL(page.url()).origin;
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 30e6 });
  await addRepetitiveVcf(30, 3000);
  await field("Lowest r²").fill("0");
  await field("Window").fill("all");
  await run();
  await alert("too large for a browser tab");
  await expect.poll(shelves).toBe(0);
  await session.send("Storage.overrideQuotaForOrigin", { origin });
});
