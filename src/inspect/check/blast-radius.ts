/* What would start, stop or change between two states of the tree. */
import { dequal } from "dequal";
import {
  compareText,
  describeMatch,
  emittedRoutes,
  type Host,
  isWorking,
  type Route,
  redirectsToHttps,
  splitObjectId,
  type TreeNode,
  upstreamsOf,
} from "../../model/index.ts";
import { describeAction, describeStream, guardsOn } from "../describe.ts";
import { pathHolds } from "../explain/matching.ts";
import { nameOf } from "../finding.ts";
import { describeHost, hostsIn, takesTraffic, type View } from "../view.ts";

export interface Change {
  readonly change: "start" | "stop" | "change";
  readonly host: string;
  /** A route's match, `HTTPS` or `connections`. */
  readonly route: string;
  /** Those of the objects that had these requests, and that would have them. */
  readonly namespaces: readonly string[];
  readonly before: string;
  readonly after: string;
}

/** What some traffic of a host gets. */
interface Service {
  readonly isWorking: boolean;
  readonly text: string;
  readonly namespaces: readonly string[];
  /** All that decides it. */
  readonly content: unknown;
  readonly route?: Route;
}

interface HostState {
  readonly name: string;
  readonly services: ReadonlyMap<string, Service>;
}

/** By the host's key. */
export type TreeState = ReadonlyMap<string, HostState>;

export function stateOf(view: View): TreeState {
  return new Map(
    [...hostsIn(view, takesTraffic)].map(([key, host]) => [
      key,
      { name: describeHost(host, view), services: servicesOf(host, view) },
    ]),
  );
}

function servicesOf(host: Host, view: View): Map<string, Service> {
  const { https, l4 } = host;
  const everyone = [...new Set(host.members.map(({ object }) => splitObjectId(object).namespace))];
  const services = new Map<string, Service>();
  if (https && https.verdict !== "dropped") {
    const { keyPairs = [], clientValidation } = https.termination ?? {};
    const material = [
      keyPairs.map((key) => view.model.keyPairs.peek(key)?.chain),
      clientValidation?.ca && view.model.caBundles.peek(clientValidation.ca),
    ];
    const text = isWorking(https) ? `served with Secret ${keyPairs.join(", ")}` : "refused";
    services.set("HTTPS", {
      isWorking: isWorking(https),
      text,
      namespaces: everyone,
      content: [https.termination, material],
    });
  }
  if (l4) services.set("connections", { ...ownedBy(l4, describeStream(l4)), content: l4.backends });
  for (const route of emittedRoutes(host.routes)) {
    const key = `${describeMatch(route.match)}${route.only ? ` (${route.only} only)` : ""}`;
    if (!services.has(key)) services.set(key, routeService(route, host, view));
  }
  return services;
}

function ownedBy(node: TreeNode, text: string): Omit<Service, "content"> {
  const { object } = node.member;
  return {
    isWorking: isWorking(node),
    text: `${text}, by ${nameOf(object)}`,
    namespaces: [splitObjectId(object).namespace],
  };
}

function routeService(route: Route, host: Host, view: View): Service {
  const { action, checks, match } = route;
  const isStarved = upstreamsOf(action).some((upstream) => view.hasEndpoints(upstream) === false);
  const guards = guardsOn(route, host, true).length;
  const notes = [
    isStarved && "no ready endpoint",
    guards > 0 && `${guards} ${guards === 1 ? "guard" : "guards"}`,
    redirectsToHttps(route, host) && "HTTPS only",
  ].filter(Boolean);
  const owned = ownedBy(route, [describeAction(action), ...notes].join(", "));
  return {
    ...owned,
    route,
    isWorking: owned.isWorking && !isStarved,
    content: [action, checks, match, host.checks, host.cors],
  };
}

export function changesBetween(before: TreeState, after: TreeState): Change[] {
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
    const [old, next] = [before.get(key), after.get(key)];
    const routes = new Set([...(old?.services.keys() ?? []), ...(next?.services.keys() ?? [])]);
    return [...routes].flatMap((route) => changeOf(route, old, next) ?? []);
  });
  return changes.sort((a, b) => compareText(a.host, b.host) || compareText(a.route, b.route));
}

function changeOf(
  route: string,
  oldHost: HostState | undefined,
  nextHost: HostState | undefined,
): Change | undefined {
  const [old, next] = [oldHost?.services.get(route), nextHost?.services.get(route)];
  if (old?.text === next?.text && dequal(old?.content, next?.content)) return undefined;
  const [had, gets] = [old ?? heirOf(next, oldHost), next ?? heirOf(old, nextHost)];
  const starts = next?.isWorking && !old?.isWorking;
  // A held route that is new stops whatever had its ground.
  const stops = !next?.isWorking && (old ?? had)?.isWorking;
  const nobody = (old ?? next)?.route ? "status 404" : "refused";
  return {
    change: starts ? "start" : stops ? "stop" : "change",
    host: (nextHost ?? oldHost)?.name ?? "",
    route,
    namespaces: [...new Set([...(had?.namespaces ?? []), ...(gets?.namespaces ?? [])])].sort(),
    before: had?.text ?? nobody,
    after:
      had && had.text === gets?.text && old && next
        ? "the same, with other settings or another certificate"
        : (gets?.text ?? nobody),
  };
}

/** The route that has another's path while that is not there. */
function heirOf(absent: Service | undefined, host: HostState | undefined): Service | undefined {
  const path = absent?.route?.match.path.value;
  if (path === undefined || !host) return undefined;
  for (const service of host.services.values()) {
    const match = service.route?.match;
    if (match && match.headers.length + match.query.length === 0 && pathHolds(match, path)) return service;
  }
  return undefined;
}
