/* Whether a request falls in a match, as Envoy decides it. */
import { RE2JS } from "re2js";
import type { Settings } from "../../config/index.ts";
import {
  ANY_HOST,
  describeTest,
  type Host,
  isWildcard,
  type Match,
  type ValueMatch,
} from "../../model/index.ts";
import type { HttpRequest } from "./request.ts";

/** The request as routes see it. */
export function normalised(request: HttpRequest, { envoy }: Settings): HttpRequest {
  const { authority } = request;
  const path = request.path.replace(/%[\da-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return /[-.\w~]/.test(character) ? character : escaped;
  });
  return {
    ...request,
    path: envoy.mergeSlashes ? withSlashesMerged(path) : path,
    authority: envoy.stripTrailingHostDot ? authority.replace(/\.(?=(:\d+)?$)/, "") : authority,
  };
}

/** Envoy keeps a first and a last slash, even where they are all that there is. */
function withSlashesMerged(path: string): string {
  return /^\/{2,}$/.test(path) ? "//" : path.replace(/\/{2,}/g, "/");
}

export function hostNameIn({ authority }: HttpRequest): string {
  return authority.toLowerCase().replace(/:\d*$/, "");
}

/** How closely a host's name fits: more is closer, and below zero is not at all. A wildcard takes any number of labels here. */
export function closeness(pattern: string, name: string): number {
  if (pattern === name) return Number.MAX_SAFE_INTEGER;
  if (pattern === ANY_HOST) return 0;
  return isWildcard(pattern) && name.length >= pattern.length && name.endsWith(pattern.slice(1))
    ? pattern.length
    : -1;
}

/** An HTTPProxy's or an Ingress's wildcard stands for one label. */
export function hasOneLabelTooMany({ name, spansLabels }: Host, request: HttpRequest): boolean {
  if (spansLabels || !isWildcard(name)) return false;
  return !/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(hostNameIn(request).slice(0, 1 - name.length));
}

/** A regex that Envoy has refused may be none to us either. */
export function fitsRegex(pattern: string, text: string): boolean {
  try {
    return RE2JS.compile(pattern).matches(text);
  } catch {
    return false;
  }
}

export function pathHolds(
  { path: { kind, value }, requiredPrefix: fence = "", excludedPrefixes = [] }: Match,
  path: string,
): boolean {
  if (excludedPrefixes.some((hole) => path.startsWith(hole))) return false;
  if (kind === "regex") return path.startsWith(fence) && fitsRegex(value, path);
  if (kind === "segments") return path === value || path.startsWith(`${value}/`);
  return kind === "exact" ? path === value : path.startsWith(value);
}

/** The tests of headers and of the query that fail, in words. */
export function failedTests({ headers, query }: Match, request: HttpRequest): string[] {
  return [
    ...headers
      .filter((test) => !holds(test, headerOf(test.name, request)))
      .map((test) => describeTest("header", test)),
    ...query
      .filter((test) => !holds(test, parameterOf(test.name, request)))
      .map((test) => describeTest("query", test)),
  ];
}

function headerOf(
  written: string,
  { headers, method, authority, path, query, isTls }: HttpRequest,
): string | undefined {
  const name = written.toLowerCase();
  if (name === ":method") return method;
  if (name === ":authority" || name === "host") return authority;
  if (name === ":path") return path + query;
  if (name === ":scheme" || name === "x-forwarded-proto") return isTls ? "https" : "http";
  return headers.get(name);
}

/** The first of that name, and not decoded. */
export function parameterOf(name: string, { query }: HttpRequest): string | undefined {
  const pair = query
    .slice(1)
    .split("&")
    .find((one) => one === name || one.startsWith(`${name}=`));
  return pair?.slice(name.length + 1);
}

function holds(test: ValueMatch, given: string | undefined): boolean {
  const actual = given ?? (test.missingAsEmpty ? "" : undefined);
  // What is missing fails even an inverted test, unless that is for its presence.
  if (actual === undefined) return test.kind === "present" && test.invert;
  return valueHolds(test, actual) !== test.invert;
}

function valueHolds({ kind, value, ignoreCase }: ValueMatch, actual: string): boolean {
  if (kind === "present") return true;
  if (kind === "regex") return fitsRegex(value, actual);
  const [text, wanted] = ignoreCase ? [actual.toLowerCase(), value.toLowerCase()] : [actual, value];
  if (kind === "prefix") return text.startsWith(wanted);
  if (kind === "suffix") return text.endsWith(wanted);
  return kind === "contains" ? text.includes(wanted) : text === wanted;
}
