/* What would start, stop or change between two states of the tree. */
import { dequal } from "dequal";
import {
  backendsOf,
  compareText,
  describeMatch,
  emittedRoutes,
  type Host,
  isWorking,
  type Route,
  redirectsToHttps,
  splitObjectId,
  type TreeNode,
} from "../../model/index.ts";
import { accessControlsOf, describeAction, describeL4Proxy } from "../describe.ts";
import { pathMeets } from "../explain/match.ts";
import { nameOf } from "../finding.ts";
import { namesOfSources } from "../policy-sources.ts";
import { counted } from "../terminal.ts";
import { describeHost, hostsIn, takesTraffic, type View } from "../view.ts";

export interface Change {
  readonly change: "start" | "stop" | "change";
  readonly host: string;
  /** A route's match, `HTTPS` or `connections`. */
  readonly route: string;
  /** The namespaces whose objects get these requests now, and would get them afterwards. */
  readonly namespaces: readonly string[];
  readonly before: string;
  readonly after: string;
}

/** What happens to one part of a host's traffic: a route, HTTPS or an L4 proxy. */
interface Traffic {
  readonly isWorking: boolean;
  readonly text: string;
  readonly namespaces: readonly string[];
  /** The configuration behind `text`, compared to find changes that the text does not show. */
  readonly content: unknown;
  readonly route?: Route;
}

interface HostState {
  readonly name: string;
  readonly traffic: ReadonlyMap<string, Traffic>;
}

/** By the host's key. */
export type TreeState = ReadonlyMap<string, HostState>;

export function stateOf(view: View): TreeState {
  return new Map(
    [...hostsIn(view, takesTraffic)].map(([key, host]) => [
      key,
      { name: describeHost(host, view), traffic: trafficOf(host, view) },
    ]),
  );
}

function trafficOf(host: Host, view: View): Map<string, Traffic> {
  const { https, l4 } = host;
  const allNamespaces = [...new Set(host.members.map(({ object }) => splitObjectId(object).namespace))];
  const traffic = new Map<string, Traffic>();
  if (https && https.verdict !== "dropped") {
    const { keyPairs = [], clientValidation } = https.termination ?? {};
    const material = [
      keyPairs.map((key) => view.model.keyPairs.peek(key)?.chain),
      clientValidation?.ca && view.model.caBundles.peek(clientValidation.ca),
    ];
    const text = isWorking(https) ? `served with Secret ${keyPairs.join(", ")}` : "refused";
    traffic.set("HTTPS", {
      isWorking: isWorking(https),
      text,
      namespaces: allNamespaces,
      content: [https.termination, https.chainPolicy, material],
    });
  }
  if (l4) traffic.set("connections", { ...ownedBy(l4, describeL4Proxy(l4)), content: l4.backends });
  for (const route of emittedRoutes(host.routes)) {
    const key = `${describeMatch(route.match)}${route.scheme ? ` (${route.scheme.toUpperCase()} only)` : ""}`;
    if (!traffic.has(key)) traffic.set(key, routeTraffic(route, host, view));
  }
  return traffic;
}

function ownedBy(node: TreeNode, text: string): Omit<Traffic, "content"> {
  const { object } = node.member;
  return {
    isWorking: isWorking(node),
    text: `${text}, by ${nameOf(object)}`,
    namespaces: [splitObjectId(object).namespace],
  };
}

function routeTraffic(route: Route, host: Host, view: View): Traffic {
  const { action, policy, match } = route;
  const lacksEndpoints = backendsOf(action).some(({ upstream }) => view.hasEndpoints(upstream) === false);
  const controls = accessControlsOf(route, host).length;
  const sources = namesOfSources(route.policySources);
  const notes = [
    lacksEndpoints && "no ready endpoint",
    controls > 0 && counted(controls, "access control"),
    sources && `under ${sources}`,
    redirectsToHttps(route, host) && "HTTPS only",
  ].filter(Boolean);
  const owned = ownedBy(route, [describeAction(action), ...notes].join(", "));
  return {
    ...owned,
    route,
    isWorking: owned.isWorking && !lacksEndpoints,
    content: [action, policy, match, host.policy],
  };
}

export function changesBetween(before: TreeState, after: TreeState): Change[] {
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
    const [old, next] = [before.get(key), after.get(key)];
    const routes = new Set([...(old?.traffic.keys() ?? []), ...(next?.traffic.keys() ?? [])]);
    return [...routes].flatMap((route) => changeOf(route, old, next) ?? []);
  });
  return changes.sort((a, b) => compareText(a.host, b.host) || compareText(a.route, b.route));
}

function changeOf(
  route: string,
  oldHost: HostState | undefined,
  nextHost: HostState | undefined,
): Change | undefined {
  const [old, next] = [oldHost?.traffic.get(route), nextHost?.traffic.get(route)];
  if (old?.text === next?.text && dequal(old?.content, next?.content)) return undefined;
  const [had, gets] = [old ?? fallThroughOf(next, oldHost), next ?? fallThroughOf(old, nextHost)];
  const starts = next?.isWorking && !old?.isWorking;
  // A new route that is held stops the route that had its requests.
  const stops = !next?.isWorking && (old ?? had)?.isWorking;
  const unmatched = (old ?? next)?.route ? "status 404" : "refused";
  return {
    change: starts ? "start" : stops ? "stop" : "change",
    host: (nextHost ?? oldHost)?.name ?? "",
    route,
    namespaces: [...new Set([...(had?.namespaces ?? []), ...(gets?.namespaces ?? [])])].sort(),
    before: had?.text ?? unmatched,
    after:
      had && had.text === gets?.text && old && next
        ? "the same, with other settings or another certificate"
        : (gets?.text ?? unmatched),
  };
}

/** The route that gets an absent route's path. */
function fallThroughOf(absent: Traffic | undefined, host: HostState | undefined): Traffic | undefined {
  const path = absent?.route?.match.path.value;
  if (path === undefined || !host) return undefined;
  for (const candidate of host.traffic.values()) {
    const match = candidate.route?.match;
    if (match && match.headers.length + match.query.length === 0 && pathMeets(match, path)) return candidate;
  }
  return undefined;
}
