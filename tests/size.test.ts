// Edge platforms limit the size of a function's code.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ROOT } from "./support/files.js";

const compressed = (name: string) => gzipSync(readFileSync(join(ROOT, "web/dist", name))).length;

/** How much larger the module is under the test profile, as last measured. */
const TEST_PROFILE_RATIO = 1.26;

test("the edge module is under 3 MB compressed", () => {
  const isOptimised = existsSync(join(ROOT, "web/generated/wasm/cpu/wasm.stamp"));
  const module = compressed("wasm/cpu/seqlark_bg.wasm") / (isOptimised ? 1 : TEST_PROFILE_RATIO);
  expect(module + compressed("edge.js")).toBeLessThan(3e6);
});
