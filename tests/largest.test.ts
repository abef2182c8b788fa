// The page's largest inputs and results, which need the optimised module.
import { expect, test } from "vitest";
import { addRepetitiveVcf, countStorageFolders, LONG, visitWithProfile } from "./support/large.js";
import {
  button,
  cellsOfRow,
  download,
  field,
  page,
  run,
  screenshot,
  table,
} from "./support/page.js";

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
  expect(await countStorageFolders()).toBe(1);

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
  await button("Discard run 1").click();
  await button("Discard run 1 for good?").click();
  await expect.poll(countStorageFolders, LONG).toBe(0);
});
