// Finds regions through the npm package, on one thread: node dmr.mjs FOLDER OUTPUT
import { openAsBlob } from "node:fs";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { open } from "seqlark";

const [folder, outputPath] = process.argv.slice(2);
const named = async (name) => [name, await openAsBlob(join(folder, name))];
const files = Object.fromEntries(await Promise.all((await readdir(folder)).map(named)));
const lark = await open({ threads: 1 });
const result = await lark.run("methyl dmr", { input: "sheet.csv", files });
await writeFile(outputPath, await result.text());
await lark.close();
