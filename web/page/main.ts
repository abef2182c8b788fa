import { LdPanel } from "./ld-panel.js";
import { ResultTable } from "./result-table.js";

customElements.define("seqlark-table", ResultTable);
customElements.define("seqlark-ld", LdPanel);
