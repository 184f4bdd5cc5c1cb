/*
 * Regexes for the other spellings of a path. They are matched against the path as Envoy has normalised it: escaped
 * letters, digits and dots are decoded, a backslash is a slash, and plain dot segments are resolved.
 */
import { RE2JS } from "re2js";
import type { PathMatch } from "../../../model/index.ts";
import { regexFault } from "../../text.ts";
import { decodePath, stemOf } from "../paths.ts";

/** Python and Go decode an escaped slash before they split a path. Windows reads a backslash as a slash. */
const SLASH = "(?:/|%2f|%5c)";
/** Servlet containers drop a segment's parameters. */
const PARAMETERS = "(?:(?:;|%3b)[^/]*)?";
/** Windows drops the dots and spaces at the end of a segment. This also covers the segment `.`. */
const SEGMENT_END = `(?:\\.|%20)*${PARAMETERS}`;
const SEPARATOR = `(?:${SEGMENT_END}${SLASH})+`;
/** Node's `new URL("//x/admin", base)` takes `x` for a host name. */
const HOST_NAME = "(?:/+[^/]*)?";

const DOT_SEGMENT_END = `(?:%20)*${PARAMETERS}(?:${SLASH}.*)?`;

/** A `..` that Envoy does not resolve and a backend may, such as `..%2F` or `..;/`. */
export const HIDDEN_DOT_SEGMENT = `(?i).*${SLASH}\\.\\.${DOT_SEGMENT_END}`;
/** A path with no escape, parameter, empty segment or segment that ends in a dot. */
export const PLAIN_PATH = "(?:/[^/%;]*[^/%;.])*/?";
export const ESCAPED_SLASH = "(?i).*%(?:2f|5c).*";
export const ANY_PARAMETER = "(?i).*(?:;|%3b).*";
export const PARAMETER_BEFORE_THE_END = "(?i).*(?:;|%3b).*(?:[/;]|%3b).*";

/** For a text that is copied to just after a slash. */
export const DOT_SEGMENT_AT_THE_START = `\\.\\.?${DOT_SEGMENT_END}`;
/** For a text that is copied to just before a slash or the path's end, and for one that other text follows. */
export const UNFINISHED_END = {
  beforeSlash: `.*${SLASH}\\.\\.(?:%20)*${PARAMETERS}`,
  beforeText: ".*(?:%.?|\\.|%20|(?:;|%3b)[^/]*)",
} as const;

/** The paths that become a dot segment if `prefix` is replaced by text that ends in a slash. */
export function dotSegmentAfter(prefix: string): string {
  return `(?i)${RE2JS.quote(prefix)}\\.\\.?${DOT_SEGMENT_END}`;
}

/** The paths that match `regex` and then have one parameter, such as `;jsessionid=1`. */
export function withLastParameter(regex: string): string {
  return `(?:${regex});[^;/]*`;
}

/** One spelling for all that a backend may read alike: decoded, in lower case, with single slashes. */
export function canonicalPath(path: string): string {
  return decodePath(path)
    .replace(/[A-Z]+/g, (letters) => letters.toLowerCase())
    .replace(/\/+/g, "/");
}

/** Turns a regex that is only text, or text and `.*`, into an exact path or a prefix. */
export function simplified(path: PathMatch): PathMatch {
  const [, text, rest] =
    (path.kind === "regex" && /^\^?((?:[\w/-]|\\[-./])+)(\.\*|\(\.\*\))?\$?$/.exec(path.value)) || [];
  return text ? { kind: rest ? "prefix" : "exact", value: text.replaceAll("\\", "") } : path;
}

/** Where in a request's path the spelling of a protected path begins. */
export interface Start {
  /** The text that comes before it. */
  readonly prefix: string;
  /** How many characters of the protected path that text stands for. */
  readonly skipped: number;
  /** The backend gets a slash just before it. */
  readonly isAfterSlash: boolean;
  /** That slash begins the backend's path, and a second one may follow it. */
  readonly mayBeHostName: boolean;
}

/** Longer paths are compared by their beginning, which bounds the regex. */
export const MAX_SPELLED_LENGTH = 256;

/** A regex for every spelling of the paths in `path`. Undefined if a regex cannot be adapted, or grows too large. */
export function spellingsOf({ kind, value }: PathMatch, start: Start): string | undefined {
  if (kind === "regex") return spellingsOfRegex(value.replace(/^\^/, ""), start);
  const text = canonicalPath(value);
  const rest = remainderOf(stemOf(text), start);
  const isOpenEnded = rest.length > MAX_SPELLED_LENGTH || (kind !== "exact" && !rest && start.isAfterSlash);
  const end = isOpenEnded ? ".*" : endOf(kind, text);
  return beginningOf(start) + spellText(rest.slice(0, MAX_SPELLED_LENGTH)) + end;
}

/** A regex for every spelling of a piece of a protected path. */
export function spellingsOfPart(text: string, start: Start): string {
  return `${beginningOf(start)}${spellText(text)}(?:${SEPARATOR})?${SEGMENT_END}`;
}

function spellingsOfRegex(source: string, start: Start): string | undefined {
  const isCut = canCut(source, start.skipped);
  if (!isCut && start.prefix !== "/") return undefined;
  const regex = isCut
    ? beginningOf(start) + spellRegex(remainderOf(source, start))
    : `(?i)${spellRegex(source)}`;
  return regexFault(regex) ? undefined : regex;
}

/** Whether every match of the regex begins with its first `length` characters. */
function canCut(source: string, length: number): boolean {
  let depth = 0;
  for (const token of source.match(REGEX_TOKEN) ?? []) {
    if (token === "|" && depth === 0) return false;
    depth += Number(token.startsWith("(")) - Number(token === ")" || /^\(\?.*\)$/.test(token));
  }
  return /^\/[\w/-]*$/.test(source.slice(0, length)) && !/^\/?[*+?{]/.test(source.slice(length));
}

function beginningOf({ prefix, isAfterSlash, mayBeHostName }: Start): string {
  const separator = `(?:${mayBeHostName ? HOST_NAME : ""}${SEPARATOR})?`;
  return `(?i)${RE2JS.quote(prefix)}${isAfterSlash ? separator : ""}`;
}

function remainderOf(text: string, { skipped, isAfterSlash }: Start): string {
  return isAfterSlash ? text.slice(skipped).replace(/^\//, "") : text.slice(skipped);
}

const END_OF_PATH = `(?:${SEPARATOR})?${SEGMENT_END}`;
const END_OF_SEGMENT = `${SEGMENT_END}(?:${SLASH}.*)?`;

function endOf(kind: PathMatch["kind"], text: string): string {
  if (kind === "exact") return END_OF_PATH;
  return kind === "segments" || text.endsWith("/") ? END_OF_SEGMENT : ".*";
}

function spellText(text: string): string {
  return [...text].map(spellCharacter).join("");
}

function spellCharacter(character: string): string {
  if (character === "/") return `(?:${SEPARATOR})`;
  if (/[-.\w~]/.test(character)) return RE2JS.quote(character);
  const hex = character.charCodeAt(0).toString(16).padStart(2, "0");
  return /[!-~]/.test(character) ? `(?:\\x${hex}|%${hex})` : `%${hex}`;
}

/** Quoted text, an escape, a character class, the opening of a group, a counted repetition, or one character. */
export const REGEX_TOKEN =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\(\?[^:)>]*[:)>]|\{[\d,]*\}|./gs;

/** Spells the literal slashes and punctuation of a regex. Its character classes stay as they are. */
function spellRegex(source: string): string {
  const written = source.match(REGEX_TOKEN) ?? [];
  const tokens = written.at(-1) === "$" ? written.slice(0, -1) : written;
  const hasAnyRest = tokens.slice(-3).join(" ") === "/ . *";
  const kept = tokens.slice(0, hasAnyRest ? -3 : tokens.at(-1) === "/" ? -1 : undefined);
  // After an alternative, the `.*` that was cut off belongs to the last branch alone.
  return `(?:${kept.map(spellToken).join("")}${hasAnyRest ? END_OF_SEGMENT : ""})${END_OF_PATH}`;
}

function spellToken(token: string): string {
  // Parameters or a slash may still follow.
  if (token === "$" || token === "\\z") return "(?:)";
  if (token.startsWith("\\Q")) return spellText(canonicalPath(token.slice(2).replace(/\\E$/, "")));
  return /^(?:[/!&',:;=@]|\\[!-/:-@])$/.test(token) ? spellCharacter(token.slice(-1)) : token;
}
