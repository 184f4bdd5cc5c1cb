/*
 * Envoy tries a virtual host's routes one by one. A large host gets a matcher tree on `:path` instead, whose longest
 * matching key selects a short list. Envoy looks no further if that list has no match, so each list also has a copy of
 * the routes with shorter prefixes, and all keep their order.
 */
import { any, embedEach, fieldNumber, type Message, typeUrl } from "../../proto/index.ts";
import { ERROR_PAGES_FILTER } from "../filters/error-pages.ts";
import type { EnvoyRoute } from "../filters/filter.ts";
import { carriesFilters } from "../filters/route-filters.ts";

export const ROUTE_LIST = "envoy.config.route.v3.RouteList";
export const HEADER_INPUT = "envoy.type.matcher.v3.HttpRequestHeaderMatchInput";

type Matcher = Message<"xds.type.matcher.v3.Matcher">;

/** It stays the same object until its route changes. */
export interface EncodedRoute {
  /** An `envoy.config.route.v3.Route`. */
  readonly bytes: Buffer;
  /** Kept only on a wildcard host, for its stub. */
  readonly message?: EnvoyRoute | undefined;
  /** Every path that it matches starts with this. */
  readonly prefix: string;
  /** If false, it must be in one list only. */
  readonly mayBeCopied: boolean;
}

export interface ListSizes {
  /** More routes than this are split. */
  readonly longest: number;
  /** Fewer do not get a key. */
  readonly shortest: number;
}

/** A list costs Envoy as much to load as two routes, and a request passes 128 routes in a tenth of its time. */
const LIST_SIZES: ListSizes = { longest: 128, shortest: 16 };
const MAX_KEY_LENGTH = 256;

/** Returns undefined if one list serves as well. */
export function matcherTree(routes: readonly EncodedRoute[], sizes = LIST_SIZES): Matcher | undefined {
  if (routes.length <= sizes.longest) return undefined;
  const lists = new Map<string, readonly Ranked[]>();
  const ranked = routes.map((route, rank) => ({ route, rank }));
  const rest = split(ranked, [], lists, sizes);
  if (lists.size === 0) return undefined;
  return {
    matcher_tree: {
      input: { name: "path", typed_config: any(HEADER_INPUT, { header_name: ":path" }) },
      prefix_match_map: { map: Object.fromEntries([...lists].map(([key, list]) => [key, routeList(list)])) },
    },
    on_no_match: rest.length > 0 ? routeList(rest) : undefined,
  };
}

interface Ranked {
  readonly route: EncodedRoute;
  readonly rank: number;
}

/** Adds a list for each large enough branch of `group`, and returns the routes that are left. `broader` have shorter prefixes. */
function split(
  group: readonly Ranked[],
  broader: readonly Ranked[],
  lists: Map<string, readonly Ranked[]>,
  sizes: ListSizes,
): readonly Ranked[] {
  if (group.length <= sizes.longest) return group;
  const stem = commonPrefix(group);
  const branches = new Map<string, Ranked[]>();
  for (const one of group) {
    const letter = one.route.prefix.charAt(stem.length);
    const branch = branches.get(letter);
    if (branch) branch.push(one);
    else branches.set(letter, [one]);
  }
  const copied = [...broader, ...(branches.get("") ?? [])];
  if (!copied.every(({ route }) => route.mayBeCopied)) return group;
  const copiedBytes = bytesOf(copied);
  return [...branches].flatMap(([letter, branch]) => {
    const rest = letter ? split(branch, copied, lists, sizes) : branch;
    // So the copies add at most a half to the host.
    if (!letter || rest.length < sizes.shortest || bytesOf(rest) < 2 * copiedBytes) return rest;
    lists.set(stem + letter, [...copied, ...rest]);
    return [];
  });
}

function commonPrefix(group: readonly Ranked[]): string {
  let common = group[0]?.route.prefix ?? "";
  for (const { route } of group) while (!route.prefix.startsWith(common)) common = common.slice(0, -1);
  return common;
}

function bytesOf(list: readonly Ranked[]): number {
  return list.reduce((sum, { route }) => sum + route.bytes.length, 0);
}

function routeList(list: readonly Ranked[]): NonNullable<Matcher["on_no_match"]> {
  const routes = list.toSorted((a, b) => a.rank - b.rank).map(({ route }) => route.bytes);
  const value = embedEach(fieldNumber(ROUTE_LIST, "routes"), routes);
  return { action: { name: "routes", typed_config: { type_url: typeUrl(ROUTE_LIST), value } } };
}

/** What the tree must know of a route. */
export function placeInTree(route: EnvoyRoute): Pick<EncodedRoute, "prefix" | "mayBeCopied"> {
  // A key is cut between any two characters, which only ASCII allows.
  const prefix = /^[ -~]*/.exec(prefixOf(route.match ?? {}).slice(0, MAX_KEY_LENGTH))?.[0] ?? "";
  return {
    prefix,
    mayBeCopied: !hasState(route) && !carriesFilters(route) && !hasLargeRegex(route.match ?? {}),
  };
}

function prefixOf(match: NonNullable<EnvoyRoute["match"]>): string {
  const { prefix, path, path_separated_prefix, safe_regex, case_sensitive, headers = [] } = match;
  if (!safe_regex)
    return case_sensitive?.value === false ? "" : (prefix ?? path ?? path_separated_prefix ?? "");
  const required = headers.find(
    ({ name, invert_match, string_match }) => name === ":path" && !invert_match && !string_match?.ignore_case,
  )?.string_match?.prefix;
  const literal = literalStart(safe_regex.regex ?? "");
  return required && required.length > literal.length ? required : literal;
}

/** An alternative may start anywhere, and what follows the literal may make its last character optional. */
function literalStart(regex: string): string {
  return regex.includes("|") ? "" : (/^\^*([\w/-]*)/.exec(regex)?.[1]?.slice(0, -1) ?? "");
}

/** Each copy would have a token bucket or a Lua machine of its own. */
const CONFIGS_WITH_STATE = [
  typeUrl("envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit"),
  typeUrl("envoy.extensions.filters.http.lua.v3.LuaPerRoute"),
];

function hasState({ typed_per_filter_config: configs = {} }: EnvoyRoute): boolean {
  return (
    ERROR_PAGES_FILTER in configs ||
    Object.values(configs).some((config) => CONFIGS_WITH_STATE.includes(Reflect.get(config, "type_url")))
  );
}

/** With a count or a Unicode class, a regex's program can be far larger than its bytes. */
function hasLargeRegex({
  safe_regex,
  headers = [],
  query_parameters = [],
}: NonNullable<EnvoyRoute["match"]>): boolean {
  const ofValues = [...headers, ...query_parameters].map(({ string_match }) => string_match?.safe_regex);
  return [safe_regex, ...ofValues].some((one) => /\{\d{2}|,\d{2}|\\p|\}.*\{/i.test(one?.regex ?? ""));
}
