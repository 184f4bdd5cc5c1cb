/** The text of a YAML file, which may be UTF-16. Files that were joined with `cat` have a byte order mark each. */
export function fileText(bytes: Buffer): string {
  const order = byteOrderOf(bytes);
  if (order === "be") bytes.subarray(0, bytes.length & ~1).swap16();
  const text = bytes.toString(order ? "utf16le" : "utf8");
  return text.replace(/\r\n?/g, "\n").replace(/^\uFEFF+/gm, "");
}

/** The byte order of UTF-16, from its mark or from the zeros of a first letter in ASCII. */
function byteOrderOf([first, second]: Buffer): "le" | "be" | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? "be" : undefined;
}
