/*
 * Envoy picks one virtual host for a request and looks no further. So a host also gets a copy of the routes for its
 * listener's wildcards and of those with no hostname. They rank after all of its own.
 */
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import {
  broaderNames,
  covers,
  error,
  everyRequest,
  isWildcard,
  type Match,
  type Route,
  rankRoutes,
} from "../../model/index.ts";
import { literalPrefix } from "../hosts/paths.ts";
import { copiesOf, expandedSize, MAX_SIZE, TOO_LARGE } from "../hosts/size.ts";
import type { HostPolicy } from "../policy/merge.ts";
import type { ActiveListener } from "./active-listeners.ts";
import { type AttachedRoute, hostKey, memberOf } from "./attached-routes.ts";
import type { AttachedHostname } from "./attachment.ts";
import { routesOf } from "./http-host.ts";
import { heldRule } from "./rule.ts";
import { bytesOfPolicies } from "./size.ts";

export type HostOnListener = Pick<AttachedHostname, "listener" | "name">;

interface Sources {
  /** These two are by `hostKey`. */
  readonly hostnames: Table<HostOnListener>;
  readonly attachedRoutes: Source<readonly AttachedRoute[]>;
  readonly activeListeners: Source<ActiveListener>;
  policyOf(read: Reader, listener: ActiveListener): HostPolicy;
}

export interface Inheritance {
  /** The routes that ask for a host's name themselves, by `hostKey`. */
  ownRoutes(read: Reader, key: string): readonly AttachedRoute[];
  /** Those of the broader names that can get a request after `own`, ranked. All hosts share these objects. */
  inheritedRoutes(
    read: Reader,
    listener: ActiveListener,
    name: string,
    own: readonly AttachedRoute[],
  ): Route[];
}

export function defineInheritance(graph: Graph, sources: Sources): Inheritance {
  const { hostnames, attachedRoutes, activeListeners, policyOf } = sources;
  const wildcards = graph.distinct(hostnames, (one) => (isWildcard(one.name) ? [[hostKey(one), one]] : []));
  const tooLarge = defineTooLarge(graph, wildcards, sources);
  const copies = graph.map(wildcards, (read, wildcard, key) => {
    const listener = read(activeListeners, wildcard.listener);
    if (!listener || !isHttp(listener)) return undefined;
    const [held, policy] = [read(tooLarge, key), policyOf(read, listener)];
    const routes = (read(attachedRoutes, key) ?? [])
      .map((route) => (held?.includes(route.id) ? asOneHeldRule(route) : route))
      .flatMap((route) => routesOf(route, memberOf(route), listener, policy));
    return rankRoutes(routes).map((route) => ({ ...route, isAlias: true }));
  });
  return {
    ownRoutes(read, key) {
      const held = read(tooLarge, key);
      const own = read(attachedRoutes, key) ?? [];
      return held ? own.map((route) => (held.includes(route.id) ? withSizeError(route) : route)) : own;
    },
    inheritedRoutes(read, listener, name, own) {
      // Such a host reads none of them, so their edits do not rebuild it.
      if (takesEveryRequest(own)) return [];
      const routes = broaderKeys(listener, name).flatMap((key) => read(copies, key) ?? []);
      const taken = new Set(routes.length > 0 ? wholePrefixesOf(own) : []);
      return routes.filter(({ match }) => !isUnder(taken, match));
    },
  };
}

/** For each wildcard, the ids of the routes that are over the size limit with their copies. */
function defineTooLarge(
  graph: Graph,
  wildcards: Table<HostOnListener>,
  { hostnames, attachedRoutes, activeListeners, policyOf }: Sources,
): Table<readonly string[]> {
  const heirs = graph.map(hostnames, (read, { listener: listenerKey, name }, key) => {
    const listener = read(activeListeners, listenerKey);
    if (!listener || !isHttp(listener) || takesEveryRequest(read(attachedRoutes, key) ?? []))
      return undefined;
    return broaderKeys(listener, name).map((broader) => [broader, isWildcard(name)] as const);
  });
  const countOf = (areWildcards: boolean): Table<number> =>
    graph.count(heirs, (keys) => keys.flatMap(([key, isOne]) => (isOne === areWildcards ? key : [])));
  const [namedHeirs, wildcardHeirs] = [countOf(false), countOf(true)];
  return graph.map(wildcards, (read, { name, listener: listenerKey }, key) => {
    const listener = read(activeListeners, listenerKey);
    const policy = listener ? policyOf(read, listener) : { layers: [] };
    const count = (read(namedHeirs, key) ?? 0) + (1 + (read(wildcardHeirs, key) ?? 0)) * copiesOf(name);
    const ids = (read(attachedRoutes, key) ?? []).flatMap(({ id, size, rules }) =>
      expandedSize(size, count) + count * bytesOfPolicies(rules, policy) > MAX_SIZE ? id : [],
    );
    return ids.length > 0 ? ids : undefined;
  });
}

function isHttp({ protocol }: ActiveListener): boolean {
  return protocol === "HTTP" || protocol === "HTTPS";
}

function broaderKeys({ key, hostname }: ActiveListener, name: string): string[] {
  return broaderNames(name)
    .filter((broader) => covers(hostname, broader))
    .map((broader) => hostKey({ listener: key, name: broader }));
}

const NOT_COPIED = `copied to each narrower hostname of its listener, the route ${TOO_LARGE}, so it answers 5xx on those; list its spec.hostnames, or split it`;

function asOneHeldRule(route: AttachedRoute): AttachedRoute {
  return { ...route, rules: [heldRule(["spec", "rules", 0], "SpecError/TooLarge", NOT_COPIED)] };
}

/** Others' new hostnames can put a route over the limit, so it keeps serving the names that have no host. */
function withSizeError(route: AttachedRoute): AttachedRoute {
  const problem = error("SpecError/TooLarge", ["spec", "hostnames"], NOT_COPIED);
  const rules = route.rules.map((rule) => ({
    ...rule,
    verdict: rule.verdict === "serving" ? ("degraded" as const) : rule.verdict,
    problems: [...rule.problems, problem],
  }));
  return { ...route, rules };
}

function takesEveryRequest(routes: readonly AttachedRoute[]): boolean {
  return routes.some(({ rules }) =>
    rules.some(({ matches }) =>
      matches.some(({ match }) => isWhole(match) && match.path.value === everyRequest.path.value),
    ),
  );
}

/** Whether it takes every request under its path. */
function isWhole({ path, headers, query }: Match): boolean {
  return (path.kind === "segments" || path.kind === "prefix") && headers.length + query.length === 0;
}

function wholePrefixesOf(routes: readonly AttachedRoute[]): string[] {
  return routes
    .flatMap(({ rules }) => rules.flatMap(({ matches }) => matches))
    .flatMap(({ match }) => (isWhole(match) ? match.path.value : []));
}

function isUnder(prefixes: ReadonlySet<string>, match: Match): boolean {
  // A regex or a plain prefix may go on within its last segment.
  const isCut = match.path.kind === "regex" || match.path.kind === "prefix";
  const path = isCut ? literalPrefix(match) : `${match.path.value}/`;
  for (let end = path.indexOf("/", 1); end > 0; end = path.indexOf("/", end + 1))
    if (prefixes.has(path.slice(0, end))) return true;
  return false;
}
