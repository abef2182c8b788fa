/** A run as a line for a POSIX shell. Its files are positional, and its booleans are yes or no. */
export function commandLine(command: string, options: object): string {
  const words = Object.entries(options).flatMap(([name, value]: [string, unknown]) => {
    if (value === undefined || value === null) return [];
    // A name that starts with a hyphen would be taken for a flag.
    if (value instanceof File) return [value.name.replace(/^-/, "./-")];
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if (typeof value === "boolean") return [flag, value ? "yes" : "no"];
    return [flag, String(value)];
  });
  return ["seqlark", command, ...words.map(quoted)].join(" ");
}

function quoted(word: string): string {
  return /^[\w.,:/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
