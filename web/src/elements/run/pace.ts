// A run's stage in plain words, and how long that will still take.
import type { Progress } from "../../generated.js";
import { counted, sentence } from "../words.js";

const STAGES: Record<string, string> = {
  pairs: "Finding pairs",
  "reading samples": "Reading the samples",
  merging: "Merging the samples",
  testing: "Testing sites",
  correlating: "Correlating neighbours",
  combining: "Combining p-values",
  ranking: "Ranking p-values",
  packing: "Packing the letters",
  sorting: "Sorting the rotations",
  joining: "Joining neighbours",
};

/** Before this, a stage's rate says little. */
const SETTLED_MS = 1000;

export class Pace {
  stage = "Loading seqlark";
  fraction: number | null = null;
  outlook = "";
  #start = { time: 0, fraction: 0 };

  add({ stage: name, fraction }: Progress, time = performance.now()): void {
    const stage = STAGES[name] ?? sentence(name);
    if (stage !== this.stage || (fraction ?? 0) < (this.fraction ?? 0)) {
      this.#start = { time, fraction: fraction ?? 0 };
    }
    [this.stage, this.fraction] = [stage, fraction];
    const [taken, gained] = [time - this.#start.time, (fraction ?? 0) - this.#start.fraction];
    const parts = fraction === null ? [] : [`${Math.floor(100 * fraction)}%`];
    if (taken >= SETTLED_MS) {
      const isKnown = fraction !== null && gained > 0;
      parts.push(
        isKnown
          ? `about ${duration((taken * (1 - fraction)) / gained)} left in this step`
          : `${duration(taken)} so far`,
      );
    }
    this.outlook = parts.join(", ");
  }
}

function duration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  return seconds < 100 ? counted(seconds, "second") : counted(Math.round(seconds / 60), "minute");
}
