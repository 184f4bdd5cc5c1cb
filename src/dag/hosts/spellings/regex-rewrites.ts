/* A regex rewrite copies parts of a request's path to other places. These find the requests whose result is not allowed. */
import { RE2JS } from "re2js";
import type { PathMatch, RegexRewrite } from "../../../model/index.ts";
import { stemOf } from "../paths.ts";
import { whereGroupMatches } from "./groups.ts";
import {
  canonicalPath,
  DOT_SEGMENT_AT_THE_START,
  MAX_SPELLED_LENGTH,
  type Start,
  spellingsOf,
  spellingsOfPart,
  UNFINISHED_END,
} from "./regexes.ts";

/** A set of requests: those whose path matches all of these regexes. */
export type Regexes = readonly string[];

/** The text that every rewritten path starts with. */
export function leadingText({ replacement: [first] }: RegexRewrite): string {
  return typeof first === "string" ? first : "";
}

export function copiesGroups({ replacement }: RegexRewrite): boolean {
  return replacement.some((part) => typeof part === "number");
}

/** What the rewrite makes of one path. Undefined if the pattern does not match it. */
export function rewrittenPath({ pattern, replacement }: RegexRewrite, path: string): string | undefined {
  const matcher = RE2JS.compile(pattern).matcher(path);
  if (!matcher.matches()) return undefined;
  return replacement.map((part) => (typeof part === "string" ? part : (matcher.group(part) ?? ""))).join("");
}

/** The requests in which a group, with the text beside it, would make a dot segment, an escape, or no path at all. */
export function malformedResults({ pattern, replacement }: RegexRewrite): Regexes[] {
  return replacement.flatMap((part, index) => {
    if (typeof part === "string") return [];
    const [before, after] = [replacement[index - 1], replacement[index + 1]];
    const continuesName = typeof before === "string" && /[\w-]$/.test(canonicalPath(before));
    const bodies = [
      ...(before === undefined ? [after === undefined ? "[^/].*" : "|[^/].*"] : []),
      ...(continuesName ? [] : [DOT_SEGMENT_AT_THE_START]),
      endsSegment(after) ? UNFINISHED_END.beforeSlash : UNFINISHED_END.beforeText,
    ];
    return [[pattern, whereGroupMatches(pattern, part, `(?i)${bodies.join("|")}`)]];
  });
}

function endsSegment(next: string | number | undefined): boolean {
  return next === undefined || (typeof next === "string" && next.startsWith("/"));
}

/** How much of a protected path the parts of the replacement so far have spelled. */
interface Progress {
  readonly part: number;
  readonly spelled: number;
  readonly regexes: Regexes;
}

/**
 * The requests whose rewritten path a backend may read as one in `target`, which starts with the canonical `key`. Each
 * part of the replacement may spell any piece of the key, so there is one result for each way to divide it.
 */
export function* requestsReaching(rewrite: RegexRewrite, target: PathMatch, key: string): Generator<Regexes> {
  const { pattern, replacement } = rewrite;
  const text = stemOf(key);
  const asPrefix: PathMatch = { kind: "prefix", value: key };
  const pending: Progress[] = [{ part: 0, spelled: 0, regexes: [pattern] }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { part, spelled, regexes } = next;
    const [current, following] = [replacement[part], replacement[part + 1]];
    if (current === undefined) {
      if (spelled >= text.length) yield regexes;
    } else if (typeof current === "string") {
      const after = afterText(canonicalPath(current), key, spelled);
      if (after === key.length && part > 0) yield regexes;
      else if (after !== undefined) pending.push({ part: part + 1, spelled: after, regexes });
    } else {
      const capturing = (body: string, mayBeEmpty: boolean): Regexes => [
        ...regexes,
        whereGroupMatches(pattern, current, body, mayBeEmpty),
      ];
      const start = startAt(key, spelled);
      const isWhole = following === undefined || target.kind !== "regex";
      const rest = (isWhole && spellingsOf(target, start)) || (spellingsOf(asPrefix, start) ?? ".*");
      yield capturing(rest, spelled >= text.length);
      if (following === undefined) continue;
      for (let end = spelled; end < Math.min(text.length, spelled + MAX_SPELLED_LENGTH + 1); end++) {
        if (endsSegment(following) && end > spelled && text[end] !== "/") continue;
        const body = spellingsOfPart(text.slice(spelled, end), start);
        pending.push({ part: part + 1, spelled: end, regexes: capturing(body, end === spelled) });
      }
    }
  }
}

function startAt(key: string, spelled: number): Start {
  return {
    prefix: "",
    skipped: spelled,
    isAfterSlash: key[spelled - 1] === "/",
    mayBeHostName: spelled === 1,
  };
}

/** How much of the key is spelled after this text. Undefined if the text leads to another path. */
function afterText(text: string, key: string, spelled: number): number | undefined {
  let at = spelled;
  for (const character of text) {
    if (at === key.length) break;
    const isBesideSlash = key[at - 1] === "/" || (character === "." && key[at] === "/");
    if (character === key[at]) at++;
    // Backends merge slashes, and some drop the dots at a segment's end.
    else if (!isBesideSlash || !"/.".includes(character)) return undefined;
  }
  return at;
}
