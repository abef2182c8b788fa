/** Has the browser download a blob. */
export function save(blob: Blob, name: string): void {
  // With a type, a browser may add an ending to the name.
  const href = URL.createObjectURL(blob.slice(0, blob.size, "application/octet-stream"));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
