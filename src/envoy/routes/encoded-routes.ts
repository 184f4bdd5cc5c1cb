/* A host's Envoy routes as bytes. A route that is the same object in an equal context is encoded once. */
import { Memo, mapInSteps, memoize, type Steps } from "../../incremental/index.ts";
import {
  emittedRoutes,
  type Host,
  hasTls,
  isWildcard,
  type Route,
  redirectsToHttps,
} from "../../model/index.ts";
import { encode } from "../../proto/index.ts";
import type { EnvoyRoute, RouteContext, VirtualHostContext } from "../filters/filter.ts";
import { type Marker, markersNeeded, requireMarkers, routesAfterMarked } from "../listeners/markers.ts";
import { redirectToHttps } from "./https-redirect.ts";
import { type EncodedRoute, placeInTree } from "./matcher-tree.ts";
import {
  catchingAbnormalPaths,
  catchingChangedHeaders,
  hasAmbiguousRedirects,
  nameAsTarget,
} from "./redirect-targets.ts";
import { envoyRoutes } from "./route.ts";

/** What decides the bytes of all routes of one virtual host, besides each route itself. */
interface Shared {
  readonly context: RouteContext;
  readonly markers: readonly Marker[];
  readonly catchesRedirects: boolean;
  /** It decides which routes redirect to HTTPS. */
  readonly hasTls: boolean;
}

/** What the rest of the host decides about one route. */
interface Use {
  readonly route: Route;
  readonly isRedirected: boolean;
  readonly name: string | undefined;
}

/** A route is in up to three virtual hosts. */
const kept = {
  http: new Memo<Route, readonly EncodedRoute[]>(),
  sharedHttps: new Memo<Route, readonly EncodedRoute[]>(),
  ownHttps: new Memo<Route, readonly EncodedRoute[]>(),
};

/** In the order that Envoy must try them. `redirecting` are the namespaces whose routes an internal redirect may reach. */
export function* encodedRoutes(
  context: VirtualHostContext,
  redirecting: ReadonlySet<string>,
): Steps<EncodedRoute[]> {
  const { host, scheme, tables } = context;
  const emitted = emittedRoutes(host.routes).filter((route) => (route.scheme ?? scheme) === scheme);
  const useOf = (route: Route): Use => {
    const isRedirected = scheme === "http" && redirectsToHttps(route, host);
    return {
      route,
      isRedirected,
      name: isRedirected ? undefined : nameAsTarget(route, redirecting, context),
    };
  };
  const named = redirecting.size > 0 ? emitted.map(useOf) : undefined;
  const { fleet, name, spansLabels, policy, http } = host;
  const shared: Shared = {
    context: { ...context, host: { fleet, name, spansLabels, policy, http } },
    markers: markersNeeded(context),
    catchesRedirects: hasAmbiguousRedirects(named?.map((use) => use.name) ?? []),
    hasTls: hasTls(host),
  };
  const memo = scheme === "http" ? kept.http : tables ? kept.sharedHttps : kept.ownHttps;
  const common = hasInheritedRoutes(host) ? forAnyName(shared) : shared;
  const recall = memo.over(emitted.length, common);
  const recalled = named
    ? yield* mapInSteps(named, (use) => recall(use.route, [use.name], () => encodeRoute(use, common)))
    : yield* memo.mapInSteps(emitted, common, (route) => encodeRoute(useOf(route), common));
  const byRoute =
    common === shared
      ? recalled
      : yield* mapInSteps(emitted, (route, index) => {
          const encoded = recalled[index];
          return encoded && !needsHostName(encoded) ? encoded : encodeRoute(useOf(route), shared);
        });

  const routes = shared.catchesRedirects ? [encodeMessage(catchingAbnormalPaths(), shared)] : [];
  for (const ofRoute of byRoute) for (const one of ofRoute) routes.push(one);
  for (const last of routesAfterMarked(shared.markers)) routes.push(encodeMessage(last, shared));
  return routes;
}

function hasInheritedRoutes({ name, parentListener, routes }: Host): boolean {
  return parentListener !== undefined && !isWildcard(name) && routes.at(-1)?.isAlias === true;
}

/** A Gateway's hosts share the routes that they inherit. Encoded under this name, those share their bytes too. */
const ANY_NAME = "any_name.invalid";

function forAnyName({ context, ...others }: Shared): Shared {
  return { context: { ...context, host: { ...context.host, name: ANY_NAME } }, ...others };
}

/** As a redirect does, which names the host in Location. */
const needsHostName = memoize((encoded: readonly EncodedRoute[]) =>
  encoded.some(({ bytes }) => bytes.includes(ANY_NAME)),
);

function encodeRoute({ route, isRedirected, name }: Use, shared: Shared): EncodedRoute[] {
  const { context, markers, catchesRedirects } = shared;
  const messages = isRedirected ? redirectToHttps(route, context) : envoyRoutes(route, name, context);
  return messages
    .map((message) => requireMarkers(message, markers))
    .flatMap((message) => (catchesRedirects ? catchingChangedHeaders(message) : [message]))
    .map((message) => encodeMessage(message, shared));
}

function encodeMessage(message: EnvoyRoute, { context }: Shared): EncodedRoute {
  const bytes = encode("envoy.config.route.v3.Route", message);
  return { bytes, message: isWildcard(context.host.name) ? message : undefined, ...placeInTree(message) };
}
