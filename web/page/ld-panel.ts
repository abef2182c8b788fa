// The page's LD analysis, which runs as soon as files are chosen.
import { html } from "lit";
import exampleUrl from "../../examples/chr20.vcf.gz?url";
import type { Commands, EstimatorChoice, Files } from "../src/index.js";
import { type Analysis, AnalysisPanel } from "./analysis-panel.js";
import { controls, panel } from "./styles.js";

const COMPANION = /\.(tbi|csi|bim|fam)$/i;

export class LdPanel extends AnalysisPanel<"ld pairs"> {
  static override styles = [controls, panel];

  #files: File[] = [];

  protected analysis(): Analysis<"ld pairs"> {
    return {
      command: "ld pairs",
      output: "ld.tsv",
      outputKind: "table",
      figure: { name: "ld.svg", kind: "heat map", text: "Heat map of r² between the variants" },
      renderOutput: ({ blob }) => html`<seqlark-table .table=${blob}></seqlark-table>`,
    };
  }

  protected choose(files: File[]): void {
    this.#files = files;
    this.start();
  }

  async #chooseExample(): Promise<void> {
    const files = await this.fetchExample({ "chr20.vcf.gz": exampleUrl });
    if (files.length > 0) this.choose(files);
  }

  protected options(): Commands["ld pairs"] & { files: Files } {
    const [input, ...others] = this.#files.filter((file) => !COMPANION.test(file.name));
    if (!input || others.length > 0) {
      throw new Error("Choose one genotype file, together with its index or its .bim and .fam.");
    }
    return {
      input,
      estimator: this.field("estimator") as EstimatorChoice,
      window: this.field("window"),
      minR2: Number.parseFloat(this.field("minR2")),
      region: this.field("region") || null,
      files: this.#files,
    };
  }

  protected renderInputs(): unknown {
    return html`
      <div id="genotypes" class="drop ${this.zoneUnderDrag ? "over" : ""}">
        <p><strong>${this.#files.map((file) => file.name).join(", ") || "Drop a VCF here"}</strong></p>
        <p class="muted">VCF or BCF, with its index if you have one; PLINK .bed, .bim and .fam; or an aligned FASTA</p>
        <div class="row">
          ${this.renderPicker("genotypes", "Choose files", { multiple: true, primary: true })}
          <button @click=${this.#chooseExample}>Try the example</button>
        </div>
      </div>
      <form class="row fields" @submit=${this.submit}>
        <label>Window <input name="window" value="1Mb" required title="1Mb, 500kb, 50variants or all" /></label>
        <label>Lowest r² <input name="minR2" type="number" value="0.2" min="0" max="1" step="any" required /></label>
        <label>Region <input name="region" placeholder="chrom:start-end" /></label>
        <label>Estimator
          <select name="estimator">
            <option value="auto">Choose for me</option>
            <option value="haplotype">Phased haplotypes</option>
            <option value="dosage">Allele dosage</option>
            <option value="ml">Maximum likelihood</option>
          </select>
        </label>
        <button ?disabled=${this.#files.length === 0}>Run again</button>
      </form>
    `;
  }
}
