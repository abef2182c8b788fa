// Searches through the npm package, on one thread: node search.mjs QUERY DATABASE OUTPUT
import { openAsBlob } from "node:fs";
import { writeFile } from "node:fs/promises";
import { open } from "seqlark";

const [queryPath, databasePath, outputPath] = process.argv.slice(2);
const [query, database] = await Promise.all([openAsBlob(queryPath), openAsBlob(databasePath)]);
const lark = await open({ threads: 1 });
const result = await lark.run("search", { query, database, maxTargetSeqs: 0 });
await writeFile(outputPath, await result.text());
await lark.close();
