/*
 * Which routes an internal redirect may reach. The new request keeps the header edits of the route that it came from,
 * so only routes of the same namespace may get it. Envoy decides by the target's name, and a route that is named
 * after its object is never a target: the client then gets the redirect.
 */
import {
  backendsOf,
  type Host,
  type InternalRedirect,
  namespaceOfId,
  type Policy,
  policyOn,
  type Route,
  type Scheme,
} from "../../model/index.ts";
import type { EnvoyRoute, VirtualHostContext } from "../filters/filter.ts";

export function namespaceOfRoute({ member }: Pick<Route, "member">): string {
  return namespaceOfId(member.object);
}

export function followsRedirects({ policy }: Route): boolean {
  return policy.internalRedirect !== undefined;
}

/** The namespaces that have a route on this host that follows redirects. */
export function redirectingNamespaces({ routes }: Host): Set<string> {
  return new Set(routes.filter(followsRedirects).map(namespaceOfRoute));
}

function targetName(namespace: string, isHttpOnly: boolean): string {
  return isHttpOnly ? `redirect/${namespace}/http` : `redirect/${namespace}`;
}

/** A redirect to `https://` stays in the tables of plain HTTP, so it must not reach a route that HTTPS protects more. */
export function allowedTargets(
  source: Pick<Route, "member">,
  { crossScheme }: InternalRedirect,
  scheme: Scheme,
): string[] {
  const namespace = namespaceOfRoute(source);
  const staysOnHttp = scheme === "http" && crossScheme !== "Always";
  return [targetName(namespace, false), ...(staysOnHttp ? [targetName(namespace, true)] : [])];
}

/** Returns undefined if no redirect may reach the route. `redirecting` are the namespaces that follow any in its tables. */
export function nameAsTarget(
  route: Route,
  redirecting: ReadonlySet<string>,
  { host, scheme, settings }: VirtualHostContext,
): string | undefined {
  if (redirecting.size === 0) return undefined;
  const namespace = namespaceOfRoute(route);
  if (!redirecting.has(namespace) || leavesNamespace(route, namespace)) return undefined;
  // Envoy does not read X-Forwarded-For again for the new request, and would take the proxy for the client.
  if (settings.trustedHops > 0 && usesClientAddress({ ...host.policy, ...route.policy })) return undefined;
  return targetName(namespace, scheme === "http" && isStricterOnHttps(route, host));
}

/** By a ReferenceGrant. The source's header edits would then reach another team's Service. */
function leavesNamespace({ action, policy }: Route, namespace: string): boolean {
  const parts = action.kind === "weighted" ? action.actions : [];
  const mirrors = [{ policy }, ...parts].flatMap((part) => part.policy.mirrors ?? []);
  return [...backendsOf(action), ...mirrors].some(({ upstream }) => upstream.namespace !== namespace);
}

function usesClientAddress({ ipFilter, globalRateLimit }: Policy): boolean {
  return Boolean(
    [ipFilter, ...(ipFilter?.and ?? [])].some((list) => list?.ranges.some(({ isRemote }) => isRemote)) ||
      globalRateLimit?.descriptors.flat().some(({ kind }) => kind === "address"),
  );
}

function isStricterOnHttps({ policy }: Route, { https }: Host): boolean {
  return Boolean(https?.termination?.clientValidation) || policyOn("http", policy) !== policy;
}

/** Envoy counts a request's redirects in this filter state, from before it first looks the target up. */
const REDIRECTED = { key: "num_internal_redirects", string_match: { safe_regex: { regex: ".+" } } };

/** A character that Envoy's normalisation leaves as it is, other than a dot. */
const STABLE = `(?:[-\\w~!$&'()*+,;=:@]|%(?:[0189A-F][0-9A-F]|2[0-9A-CF]|3[A-F]|[46]0|5[B-E]|7[B-DF]))`;
const NORMAL_PATH = `(?:/(?:\\.{0,2}${STABLE}|\\.{3})(?:${STABLE}|\\.)*)*/?(?:\\?.*)?`;

/** Envoy changes these after it has accepted the target: the first two for a 303. */
const CHANGING_HEADERS = [":method", "content-length", "x-envoy-original-url"];

/**
 * Envoy accepts a target by the Location as written, and then routes the new request afresh, with its path normalised.
 * So `/mine/../yours` would pass as `/mine/`. Where a host's routes are not all alike as targets, it needs routes
 * without a name, which catch the redirects whose two lookups could differ. `names` are those of the host's routes.
 */
export function hasAmbiguousRedirects(names: readonly (string | undefined)[]): boolean {
  return names.some((name) => name !== names[0]);
}

/** The first route of a host with ambiguous redirects. */
export function catchingAbnormalPaths(): EnvoyRoute {
  const notNormal = {
    name: ":path",
    string_match: { safe_regex: { regex: NORMAL_PATH } },
    invert_match: true,
  };
  return catching({ prefix: "", headers: [notNormal] });
}

/** A route of a host with ambiguous redirects, after one that catches them if it tests a header that changes. */
export function catchingChangedHeaders(route: EnvoyRoute): EnvoyRoute[] {
  const { headers = [], runtime_fraction: _, ...match } = route.match ?? {};
  const stable = headers.filter(({ name = "" }) => !CHANGING_HEADERS.includes(name.toLowerCase()));
  return stable.length < headers.length ? [catching({ ...match, headers: stable }), route] : [route];
}

/** A request gets its answer only if the table changes between the two lookups. */
function catching(match: NonNullable<EnvoyRoute["match"]>): EnvoyRoute {
  return { match: { ...match, filter_state: [REDIRECTED] }, direct_response: { status: 503 } };
}
