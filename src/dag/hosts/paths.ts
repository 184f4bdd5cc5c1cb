/* Paths as text. */
import { type Match, type PathMatch, quote } from "../../model/index.ts";
import { hasControlCharacter } from "../text.ts";

/** A prefix without trailing slashes: a rewrite treats `/app` and `/app/` as the same prefix. */
export function stemOf(prefix: string): string {
  let end = prefix.length;
  while (prefix[end - 1] === "/") end--;
  return prefix.slice(0, end);
}

/** A dot does not count, since as a regex it still matches itself. */
export function hasRegexSyntax(prefix: string): boolean {
  return /[\\^$*+?()[\]{}|]/.test(prefix);
}

/** Each escaped byte becomes one character, and a backslash becomes a slash. */
export function decodePath(path: string): string {
  return Buffer.from(path)
    .toString("latin1")
    .replace(/%([\da-f]{2})/gi, (_escape, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replaceAll("\\", "/");
}

/** Why a rewrite or a redirect cannot put this text in place of a path or a prefix, if it cannot. */
export function replacementFault(replacement: string, isWholePath = false): string | undefined {
  if (hasControlCharacter(replacement)) return "contains a control character";
  const [path = ""] = replacement.split("?");
  if (/(?:^|\/)\.\.?(?:[/;]|$)/.test(decodePath(path)))
    return `${quote(replacement)} has the segment . or ..; write the path that it leads to`;
  // After a prefix, the rest of the request's path could complete the escape, to a dot or a slash.
  const isIncomplete = !isWholePath && /%[\da-f]?$/i.test(path);
  return isIncomplete ? `${quote(replacement)} ends in an incomplete escape` : undefined;
}

/** The text that every path in the match starts with. */
export function literalPrefix({ path, requiredPrefix = "/" }: Match): string {
  if (path.kind !== "regex") return path.value;
  // An alternative may start anywhere.
  const ofRegex = path.value.includes("|") ? "" : leadingText(path.value);
  const literal = path.written ? literalStart(path.written) : ofRegex;
  return literal.length > requiredPrefix.length ? literal : requiredPrefix;
}

/** Whether a slash or the path's end follows its literal prefix, as in ingress-nginx's usual `/app(/|$)(.*)`. */
export function takesWholeSegments({ kind, written }: PathMatch): boolean {
  return written
    ? /^\(\/\|\$\)(?![*?{])/.test(written.slice(literalStart(written).length))
    : kind === "segments";
}

/** The character before a quantifier may be absent. */
function leadingText(regex: string): string {
  return /^\^?((?:[\w/-](?![*?{]))*)/.exec(regex)?.[1] ?? "";
}

/** The text, in lower case, that every match of a regex begins with. Alternatives inside a group do not matter. */
export function literalStart(regex: string): string {
  let depth = 0;
  for (const [token] of regex.matchAll(/\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[()|]/gs)) {
    // Quoted text and named classes could hide a bracket from this count.
    if ((token === "|" && depth <= 0) || token === "\\Q" || token.includes("[:")) return "";
    depth += Number(token === "(") - Number(token === ")");
  }
  return leadingText(regex).toLowerCase();
}

/** `sorted` is in the order of `compareText`. */
export function keysStartingWith(prefix: string, sorted: readonly string[]): string[] {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? "") < prefix) low = middle + 1;
    else high = middle;
  }
  while (sorted[high]?.startsWith(prefix)) high++;
  return sorted.slice(low, high);
}
