/* A host's Envoy routes as bytes. A route that is the same object in an equal context is encoded once. */
import { dequal } from "dequal";
import { emittedRoutes, isWildcard, type Route, redirectsToHttps } from "../../model/index.ts";
import { encode } from "../../proto/index.ts";
import type { EnvoyRoute, RouteContext, VirtualHostContext } from "../filters/filter.ts";
import { type Marker, markersNeeded, requireMarkers, routesAfterMarked } from "../listeners/markers.ts";
import { type EncodedRoute, placeInTree } from "./matcher-tree.ts";
import {
  catchingAbnormalPaths,
  catchingChangedHeaders,
  hasAmbiguousRedirects,
  nameAsTarget,
} from "./redirect-targets.ts";
import { envoyRoutes, redirectToHttps } from "./route.ts";

/** What decides the bytes of all routes of one virtual host, besides each route itself. */
interface Shared {
  readonly context: RouteContext;
  readonly markers: readonly Marker[];
  readonly catchesRedirects: boolean;
}

/** What the rest of the host decides about one route. */
interface Use {
  readonly route: Route;
  readonly isRedirected: boolean;
  readonly name: string | undefined;
}

interface Encoding extends Use {
  shared: Shared;
  readonly encoded: readonly EncodedRoute[];
}

/** On a smaller host, keeping the bytes twice costs more than encoding them again. */
const MIN_ROUTES_TO_KEEP = 8;

/** A route is in up to three virtual hosts. */
const kept = {
  http: new WeakMap<Route, Encoding>(),
  sharedHttps: new WeakMap<Route, Encoding>(),
  ownHttps: new WeakMap<Route, Encoding>(),
};

/** In the order that Envoy must try them. `redirecting` are the namespaces whose routes an internal redirect may reach. */
export function encodedRoutes(context: VirtualHostContext, redirecting: ReadonlySet<string>): EncodedRoute[] {
  const { host, scheme } = context;
  const uses = emittedRoutes(host.routes)
    .filter((route) => (route.scheme ?? scheme) === scheme)
    .map((route): Use => {
      const isRedirected = scheme === "http" && redirectsToHttps(route, host);
      return {
        route,
        isRedirected,
        name: isRedirected ? undefined : nameAsTarget(route, redirecting, context),
      };
    });
  const { fleet, name, spansLabels, policy, http } = host;
  const shared: Shared = {
    context: { ...context, host: { fleet, name, spansLabels, policy, http } },
    markers: markersNeeded(context),
    catchesRedirects: hasAmbiguousRedirects(uses.map((use) => use.name)),
  };
  const encodeUse =
    uses.length < MIN_ROUTES_TO_KEEP ? (use: Use) => encodeRoute(use, shared) : reusing(shared);
  const routes = shared.catchesRedirects ? [encodeMessage(catchingAbnormalPaths(), shared)] : [];
  for (const use of uses) routes.push(...encodeUse(use));
  for (const last of routesAfterMarked(shared.markers)) routes.push(encodeMessage(last, shared));
  return routes;
}

function reusing(shared: Shared): (use: Use) => readonly EncodedRoute[] {
  const { scheme, tables } = shared.context;
  const encodings = scheme === "http" ? kept.http : tables ? kept.sharedHttps : kept.ownHttps;
  const compared = new Map<Shared, boolean>();
  const isCurrent = (earlier: Shared): boolean => {
    const isEqual = compared.get(earlier) ?? dequal(earlier, shared);
    compared.set(earlier, isEqual);
    return isEqual;
  };
  return (use) => {
    const { route, isRedirected, name } = use;
    const known = encodings.get(route);
    if (known && known.isRedirected === isRedirected && known.name === name && isCurrent(known.shared)) {
      known.shared = shared;
      return known.encoded;
    }
    const encoded = encodeRoute(use, shared);
    encodings.set(route, { route, isRedirected, name, shared, encoded });
    return encoded;
  };
}

function encodeRoute({ route, isRedirected, name }: Use, shared: Shared): EncodedRoute[] {
  const { context, markers, catchesRedirects } = shared;
  const messages = isRedirected ? [redirectToHttps(route, context)] : envoyRoutes(route, name, context);
  return messages
    .map((message) => requireMarkers(message, markers))
    .flatMap((message) => (catchesRedirects ? catchingChangedHeaders(message) : [message]))
    .map((message) => encodeMessage(message, shared));
}

function encodeMessage(message: EnvoyRoute, { context }: Shared): EncodedRoute {
  const bytes = encode("envoy.config.route.v3.Route", message);
  return { bytes, message: isWildcard(context.host.name) ? message : undefined, ...placeInTree(message) };
}
