/* Envoy's matchers, evaluated for one request. */
import { RE2JS } from "re2js";
import { TRUST_KEY } from "../../envoy/listeners/markers.ts";
import { routeMatch } from "../../envoy/routes/match.ts";
import { ANY_HOST, everyRequest, isWildcard, type Match } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { type HttpRequest, headerOf, parameterOf, readRequest } from "./request.ts";

type RouteMatch = Message<"envoy.config.route.v3.RouteMatch">;
type HeaderMatcher = Message<"envoy.config.route.v3.HeaderMatcher">;
type StringMatcher = Message<"envoy.type.matcher.v3.StringMatcher">;

/** Takes the fields that were left after destructuring a message. Skipping one would give a wrong answer. */
export function assertNoOthers(others: object): void {
  for (const [field, value] of Object.entries(others))
    if (value !== undefined) throw new Error(`explain does not understand Envoy's field ${field}`);
}

/** The fraction is left to the caller, since it decides how many of the matching requests the route gets. */
export function matchesRoute(
  {
    headers = [],
    query_parameters = [],
    filter_state = [],
    tls_context,
    runtime_fraction: _,
    ...path
  }: RouteMatch,
  request: HttpRequest,
): boolean {
  // Every matcher is evaluated, so that an unknown one throws whatever the request is.
  return [
    matchesPath(path, request.path),
    // The client is taken to have a valid certificate, wherever its filter chain asks for one.
    !tls_context || request.filterState?.has(TRUST_KEY),
    ...headers.map(({ name = "", ...matcher }) => matchesValue(matcher, headerOf(name, request))),
    ...query_parameters.map(({ name = "", ...matcher }) => matchesValue(matcher, parameterOf(name, request))),
    ...filter_state.map(({ key = "", ...matcher }) => matchesValue(matcher, request.filterState?.get(key))),
  ].every(Boolean);
}

export function matchesPermission(
  permission: Message<"envoy.config.rbac.v3.Permission">,
  request: HttpRequest,
): boolean {
  const { and_rules, not_rule, url_path, header, ...others } = permission;
  assertNoOthers(others);
  if (and_rules) return (and_rules.rules ?? []).every((rule) => matchesPermission(rule, request));
  if (not_rule) return !matchesPermission(not_rule, request);
  return header
    ? matchesRoute({ headers: [header] }, request)
    : matchesString(url_path?.path ?? {}, request.path);
}

function matchesPath(match: RouteMatch, path: string): boolean {
  const { path: exact, path_separated_prefix: stem, ...matcher } = match;
  if (stem === undefined) return matchesString({ exact, ...matcher }, path);
  assertNoOthers(matcher);
  return `${path}/`.startsWith(`${stem}/`);
}

function matchesValue(matcher: HeaderMatcher, sent: string | undefined): boolean {
  const { present_match, string_match, invert_match, treat_missing_header_as_empty, ...others } = matcher;
  assertNoOthers(others);
  const value = sent ?? (treat_missing_header_as_empty ? "" : undefined);
  if (!string_match) return ((value !== undefined) === (present_match ?? true)) !== Boolean(invert_match);
  // A missing header fails even an inverted string match.
  return matchesString(string_match, value ?? "") !== Boolean(invert_match) && value !== undefined;
}

export function matchesString(matcher: StringMatcher, value: string): boolean {
  const { exact, prefix, suffix, contains, safe_regex, ignore_case, ...others } = matcher;
  assertNoOthers(others);
  if (safe_regex) return matchesRegex(safe_regex.regex ?? "", value);
  const fold = (text = ""): string => (ignore_case ? text.toLowerCase() : text);
  if (exact !== undefined) return fold(value) === fold(exact);
  const text = fold(value);
  return text.startsWith(fold(prefix)) && text.endsWith(fold(suffix)) && text.includes(fold(contains));
}

/** The regex of a dropped route may not compile. */
function matchesRegex(regex: string, value: string): boolean {
  try {
    return RE2JS.compile(regex).matches(value);
  } catch {
    return false;
  }
}

/** Whether a request meets some of the model's conditions, as they would be translated for Envoy. */
export function meets(conditions: Partial<Match>, request: HttpRequest, host = { name: "" }): boolean {
  return matchesRoute(routeMatch({ ...everyRequest, ...conditions }, host), request);
}

const ANY_REQUEST = readRequest({ url: "localhost" });

export function pathMeets(match: Match, path: string): boolean {
  // The webhook asks this of every route of a host, and most begin differently.
  if (match.path.kind !== "regex" && !path.startsWith(match.path.value)) return false;
  return meets({ ...match, headers: [], query: [] }, { ...ANY_REQUEST, path });
}

/** How well a domain or server name matches: higher is more specific, and -1 is no match. A wildcard spans labels. */
export function specificity(pattern: string, name: string): number {
  if (pattern.lastIndexOf("*") > 0) throw new Error(`explain does not understand the domain ${pattern}`);
  if (pattern === name) return Number.MAX_SAFE_INTEGER;
  if (pattern === ANY_HOST) return 0;
  const isUnder = isWildcard(pattern) && name.length >= pattern.length && name.endsWith(pattern.slice(1));
  return isUnder ? pattern.length : -1;
}

/** The items with the highest score. A negative score excludes an item. */
export function bestOf<Item>(items: readonly Item[], scoreOf: (item: Item) => number): Item[] {
  const best = Math.max(0, ...items.map(scoreOf));
  return items.filter((item) => scoreOf(item) === best);
}
