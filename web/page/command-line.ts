/** The options whose files follow a flag. Other files are positional. */
const FLAGGED_FILES = ["design", "genome"];
/** The booleans that are flags alone. Others take yes or no. */
const SWITCHES = ["poolStrands", "raw", "invert"];

/** A run as a line for a POSIX shell. */
export function commandLine(command: string, options: object): string {
  const words = Object.entries(options).flatMap(([name, value]: [string, unknown]) => {
    if (value === undefined || value === null) return [];
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const items = [value].flat();
    if (items.every((item) => item instanceof File)) {
      // A name that starts with a hyphen would be taken for a flag.
      const names = items.map((file) => file.name.replace(/^-/, "./-"));
      return FLAGGED_FILES.includes(name) ? [flag, ...names] : names;
    }
    if (SWITCHES.includes(name)) return value ? [flag] : [];
    if (typeof value === "boolean") return [flag, value ? "yes" : "no"];
    // So would text, such as the level -dox.
    if (typeof value !== "number" && String(value).startsWith("-")) return [`${flag}=${value}`];
    return [flag, String(value)];
  });
  return ["seqlark", command, ...words.map(quoted)].join(" ");
}

function quoted(word: string): string {
  return /^[\w.,:/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
