// A service with a preset database and a preset panel. docs/edge.md tells how to call it.

import panel from "chr20.vcf.gz";
import panelIndex from "chr20.vcf.gz.tbi";
import proteins from "proteins.fa.gz";
import { createHandler } from "seqlark/edge";
import wasm from "seqlark/edge.wasm";

export default {
  fetch: createHandler({ wasm, presets: { proteins, chr20: panel, "chr20.tbi": panelIndex } }),
};
