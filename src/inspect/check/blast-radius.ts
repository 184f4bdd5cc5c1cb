/* What would start, stop or change between two states of the tree. */
import { dequal } from "dequal";
import { endsStep, finish, type Steps } from "../../incremental/index.ts";
import {
  backendsOf,
  compareText,
  describeMatch,
  emittedRoutes,
  type Host,
  isWorking,
  type Model,
  namespaceOfId,
  type Route,
  redirectsToHttps,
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
export interface Traffic {
  readonly isWorking: boolean;
  /** The namespace that wrote this part. */
  readonly owner: string;
  /** What it does, with nothing that another object contributes. */
  readonly action: string;
  readonly text: string;
  readonly namespaces: readonly string[];
  /** The configuration behind `text`, compared to find changes that the text does not show. */
  readonly content: unknown;
  readonly route?: Route;
}

export interface HostState {
  readonly name: string;
  readonly traffic: ReadonlyMap<string, Traffic>;
  /** The route that gets a request for this path. */
  fallThrough(path: string): Traffic | undefined;
}

/** One part of a host that differs between two states. */
export interface TrafficChange extends Pick<Change, "change" | "host" | "route"> {
  /** The part itself, before and after. */
  readonly old: Traffic | undefined;
  readonly next: Traffic | undefined;
  /** What has its requests, before and after: the part itself, or where that is absent a broader route. */
  readonly had: Traffic | undefined;
  readonly gets: Traffic | undefined;
  /** What a request gets if nothing has it. */
  readonly unmatched: string;
}

/** The part of a view that describes traffic. */
export interface TrafficView extends Pick<View, "hasEndpoints"> {
  readonly model: { readonly [Name in "listeners" | "keyPairs" | "caBundles"]: Pick<Model[Name], "peek"> };
}

/** By the host's key. */
export type TreeState = ReadonlyMap<string, HostState>;

export function stateOf(view: View): TreeState {
  return new Map(
    [...hostsIn(view, takesTraffic)].map(([key, host]) => [key, finish(stateOfHost(host, view))]),
  );
}

/** `isCompared` may leave out the routes that are known to be the same in the other state. */
export function* stateOfHost(
  host: Host,
  view: TrafficView,
  isCompared: (route: Route) => boolean = () => true,
): Steps<HostState> {
  const { https, l4 } = host;
  const traffic = new Map<string, Traffic>();
  if (https && https.verdict !== "dropped") traffic.set("HTTPS", httpsTraffic(https, host, view));
  if (l4) traffic.set("connections", { ...ownedBy(l4, describeL4Proxy(l4)), content: l4.backends });
  const routes = emittedRoutes(host.routes);
  for (const [index, route] of routes.filter(isCompared).entries()) {
    const key = keyOf(route);
    if (!traffic.has(key)) traffic.set(key, routeTraffic(route, host, view));
    if (endsStep(index)) yield;
  }
  const fallThrough = (path: string): Traffic | undefined => {
    const route = routes.find(
      ({ match }) => match.headers.length + match.query.length === 0 && pathMeets(match, path),
    );
    return route && (traffic.get(keyOf(route)) ?? routeTraffic(route, host, view));
  };
  return { name: describeHost(host, view), traffic, fallThrough };
}

function keyOf({ match, scheme }: Route): string {
  return `${describeMatch(match)}${scheme ? ` (${scheme.toUpperCase()} only)` : ""}`;
}

function httpsTraffic(https: NonNullable<Host["https"]>, host: Host, { model }: TrafficView): Traffic {
  const { keyPairs = [], clientValidation } = https.termination ?? {};
  const material = [
    keyPairs.map((key) => model.keyPairs.peek(key)?.chain),
    clientValidation?.ca && model.caBundles.peek(clientValidation.ca),
  ];
  return {
    ...ownedBy(https, isWorking(https) ? "served" : "refused"),
    text: isWorking(https) ? `served with Secret ${keyPairs.join(", ")}` : "refused",
    namespaces: [...new Set(host.members.map(({ object }) => namespaceOfId(object)))],
    content: [https.termination, https.chainPolicy, material],
  };
}

function ownedBy(node: TreeNode, action: string, notes: readonly unknown[] = []): Omit<Traffic, "content"> {
  const { object } = node.member;
  return {
    isWorking: isWorking(node),
    owner: namespaceOfId(object),
    action,
    text: [action, ...notes, `by ${nameOf(object)}`].join(", "),
    namespaces: [namespaceOfId(object)],
  };
}

function routeTraffic(route: Route, host: Host, view: TrafficView): Traffic {
  const { action, policy, match } = route;
  const lacksEndpoints = backendsOf(action).some(({ upstream }) => view.hasEndpoints(upstream) === false);
  const controls = accessControlsOf(route, host).length;
  const sources = namesOfSources(route.policySources);
  const notes = [
    controls > 0 && counted(controls, "access control"),
    sources && `under ${sources}`,
    redirectsToHttps(route, host) && "HTTPS only",
  ].filter(Boolean);
  const owned = ownedBy(
    route,
    `${describeAction(action)}${lacksEndpoints ? ", no ready endpoint" : ""}`,
    notes,
  );
  return {
    ...owned,
    route,
    isWorking: owned.isWorking && !lacksEndpoints,
    content: [action, policy, match, host.policy],
  };
}

export function changesBetween(before: TreeState, after: TreeState): Change[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .flatMap((key) => finish(changesOnHost(before.get(key), after.get(key))))
    .map(describeChange)
    .sort((a, b) => compareText(a.host, b.host) || compareText(a.route, b.route));
}

export function* changesOnHost(
  old: HostState | undefined,
  next: HostState | undefined,
): Steps<TrafficChange[]> {
  const changes: TrafficChange[] = [];
  for (const route of new Set([...(old?.traffic.keys() ?? []), ...(next?.traffic.keys() ?? [])])) {
    const change = changeOf(route, old, next);
    if (change) changes.push(change);
    // Each may search all the host's routes.
    yield;
  }
  return changes;
}

function changeOf(
  route: string,
  oldHost: HostState | undefined,
  nextHost: HostState | undefined,
): TrafficChange | undefined {
  const [old, next] = [oldHost?.traffic.get(route), nextHost?.traffic.get(route)];
  if (old?.text === next?.text && dequal(old?.content, next?.content)) return undefined;
  const path = (old ?? next)?.route?.match.path.value;
  const fallThrough = (host: HostState | undefined): Traffic | undefined =>
    path === undefined ? undefined : host?.fallThrough(path);
  const [had, gets] = [old ?? fallThrough(oldHost), next ?? fallThrough(nextHost)];
  const starts = next?.isWorking && !old?.isWorking;
  // A new route that is held stops the route that had its requests.
  const stops = !next?.isWorking && had?.isWorking;
  const change = starts ? "start" : stops ? "stop" : "change";
  const unmatched = path === undefined ? "refused" : "status 404";
  return { change, host: (nextHost ?? oldHost)?.name ?? "", route, old, next, had, gets, unmatched };
}

function describeChange({ change, host, route, old, next, had, gets, unmatched }: TrafficChange): Change {
  return {
    change,
    host,
    route,
    namespaces: [...new Set([...(had?.namespaces ?? []), ...(gets?.namespaces ?? [])])].sort(),
    before: had?.text ?? unmatched,
    after:
      old && old.text === next?.text
        ? "the same, with other settings or another certificate"
        : (gets?.text ?? unmatched),
  };
}
