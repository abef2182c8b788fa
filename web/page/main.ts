import { AlignPanel } from "./align-panel.js";
import { HitTable } from "./hit-table.js";
import { LdPanel } from "./ld-panel.js";
import { MethylPanel } from "./methyl-panel.js";
import { RegionTable } from "./region-table.js";
import { ResultTable } from "./result-table.js";
import { SearchPanel } from "./search-panel.js";
import { TreePanel } from "./tree-panel.js";

customElements.define("seqlark-table", ResultTable);
customElements.define("seqlark-hits", HitTable);
customElements.define("seqlark-regions", RegionTable);
customElements.define("seqlark-search", SearchPanel);
customElements.define("seqlark-align", AlignPanel);
customElements.define("seqlark-ld", LdPanel);
customElements.define("seqlark-methyl", MethylPanel);
customElements.define("seqlark-tree", TreePanel);

/** Shows the analysis that the address names, or the first. The others keep their results. */
function showAnalysis(): void {
  const links = [...document.querySelectorAll<HTMLAnchorElement>("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  for (const section of document.querySelectorAll<HTMLElement>("[data-analysis]")) {
    section.hidden = `#${section.dataset.analysis}` !== current?.hash;
  }
}

window.addEventListener("hashchange", showAnalysis);
showAnalysis();
