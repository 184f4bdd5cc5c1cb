/* Follows one request through the xDS resources that Envoy gets. */
import { didYouMean } from "../../config/nearest.ts";
import { filters } from "../../envoy/filters/index.ts";
import {
  type ClientValidation,
  DEFAULT_FLEET,
  describeMatch,
  describeNode,
  describeProblem,
  gatewayOf,
  type Host,
  lineage,
  type TreeNode,
  type Verdict,
} from "../../model/index.ts";
import { UserError } from "../../telemetry/errors.ts";
import { describePolicies, type Link, linkTo } from "../describe.ts";
import { nameOf } from "../finding.ts";
import { originsOf, type PolicyOrigin } from "../policy-sources.ts";
import { hostsIn, type View } from "../view.ts";
import { amongClusters } from "./action.ts";
import { chainFor, listenerFor, type Routing, routingIn } from "./listener.ts";
import { specificity } from "./match.ts";
import { missedHosts, missedRoutes, type NearMiss } from "./near-misses.ts";
import { type HttpRequest, hostNameIn, schemeOf } from "./request.ts";
import { Resources, unpack } from "./resources.ts";
import { type Outcome, walkRoutes } from "./routes.ts";

export { type HttpRequest, readRequest } from "./request.ts";

/** `--output json` prints this as it is. */
export interface Explanation extends Outcome {
  /** Absent on the Envoys that HTTPProxies and Ingresses share. */
  readonly gateway?: string | undefined;
  /** Only if the cluster has several. */
  readonly installation?: string | undefined;
  readonly host?: string | undefined;
  readonly route?: Link & { readonly verdict: Verdict; readonly problems: readonly string[] };
  /** From the root to the route. */
  readonly chain: readonly Link[];
  /** The access controls. */
  readonly guards: readonly string[];
  /** The route's other policies. */
  readonly policies: readonly string[];
  /** The RoutePolicies at and above the route. Absent if there are none. */
  readonly routePolicies?: readonly PolicyOrigin[];
  readonly nearMisses: readonly NearMiss[];
  /** Other Gateways whose Envoys have a route for the request. */
  readonly alsoServedBy?: readonly string[];
}

const FILTER_ORDER = [...new Set(filters.flatMap(({ policy }) => policy ?? []))];

/** An explanation within one fleet. */
type Trace = Omit<Explanation, "host"> & { readonly host?: Host | undefined };

export function explain(request: HttpRequest, view: View): Explanation {
  const name = hostNameIn(request).replace(/\.$/, "");
  // No other host can affect the request, so no other is translated.
  const isNamed = (host: Host): boolean =>
    [name, hostNameIn(request), request.serverName].some((one) => specificity(host.name, one) >= 0);
  const hosts = [...hostsIn(view, isNamed)];
  const fit = ({ host }: Trace): number => (host?.members.length ? specificity(host.name, name) : -1);
  const [best, ...others] = fleetsFor(request, hosts, view)
    .map((fleet): Trace => ({ gateway: gatewayOf(fleet), ...traceFleet(request, fleet, hosts, view) }))
    .sort((a, b) => Number(Boolean(b.route)) - Number(Boolean(a.route)) || fit(b) - fit(a));
  if (!best) throw new Error("there is always a fleet");
  const alsoServedBy = others.flatMap(({ route, gateway }) =>
    route ? (gateway ?? "the default Envoys") : [],
  );
  return {
    ...best,
    reason: [best.reason, ...whyReserved(best)].join("; "),
    host: best.host?.name,
    nearMisses: [...best.nearMisses, ...(best.route ? [] : missedHosts(name, best.host, view))],
    ...(alsoServedBy.length > 0 && { alsoServedBy }),
  };
}

function whyReserved({ host, answers }: Trace): string[] {
  if (!host?.reservedFor || answers.some(({ backend }) => backend)) return [];
  return [`no other namespace's wildcard answers for ${host.name}, because of ${nameOf(host.reservedFor)}`];
}

function fleetsFor({ gateway }: HttpRequest, hosts: [string, Host][], { model, settings }: View): string[] {
  if (gateway === undefined) return [...new Set([DEFAULT_FLEET, ...hosts.map(([, { fleet }]) => fleet)])];
  if (gateway === "default" || gateway === settings.gateway.bound) return [DEFAULT_FLEET];
  const fleets = new Map(
    [...model.fleets.entries()].map(([fleet]) => [gatewayOf(fleet) ?? "default", fleet]),
  );
  const fleet = fleets.get(gateway);
  if (fleet) return [fleet];
  const suggestion = didYouMean(gateway, fleets.keys()) ?? "write namespace/name";
  throw new UserError(`Bulkhead serves no Gateway ${JSON.stringify(gateway)}; ${suggestion}`);
}

function closed(reason: string): Trace {
  return { answers: [{ share: 1 }], reason, chain: [], guards: [], policies: [], nearMisses: [] };
}

function traceFleet(request: HttpRequest, fleet: string, hosts: [string, Host][], view: View): Trace {
  const listener = listenerFor(request, fleet, view);
  if (!listener) return closed(`nothing listens on port ${request.port}`);
  const { name, protocol } = listener;
  if (protocol !== "tcp" && (protocol === "https") !== request.isTls)
    return closed(`port ${request.port} is for ${request.isTls ? "plain HTTP" : "TLS"}`);
  const resources = Resources.of(listener, new Map(hosts.filter(([, host]) => host.fleet === fleet)), view);
  const chain = chainFor(request, resources.get("listener", name));
  const host = resources.hostsIn({ type: "listener", name }).find((one) => one.name === chain?.name);
  const clients = host?.https?.termination?.clientValidation;
  const routing = chain && routingIn(chain, request, resources);
  if (routing) return traceRoutes(routing, clients);

  const proxy = unpack("envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy", chain?.filters);
  if (!proxy && chain?.filters) throw new Error(`explain does not understand the filter chain ${chain.name}`);
  const node = host?.https && !host.https.termination ? host.https : host?.l4;
  if (host?.reservedFor && !proxy) return { ...closed(`nothing serves TLS for ${request.serverName}`), host };
  if (!host || !node)
    return closed(`no filter chain matches ${request.serverName}, so the connection is closed`);
  return {
    ...closed(proxy ? "the connection is proxied unread" : `${describeNode(node)} does not work`),
    ...(proxy && {
      answers: amongClusters(proxy.weighted_clusters?.clusters ?? [{ name: proxy.cluster }], resources),
    }),
    ...describePolicies({ scheme: "https" }, clients),
    ...chainTo(node),
    host,
  };
}

function traceRoutes(routing: Routing, clients: ClientValidation | undefined): Trace {
  const { host, request } = routing;
  const { node, redirectsToHttps, ...outcome } = walkRoutes(routing);
  // The redirect to HTTPS has none of its route's policies.
  const route = redirectsToHttps ? undefined : node;
  return {
    host,
    ...outcome,
    ...(node ? chainTo(node, describeMatch(node.match)) : { chain: [] }),
    ...describePolicies({ route, host, scheme: schemeOf(request) }, clients, FILTER_ORDER),
    ...(route?.policySources?.length && { routePolicies: originsOf(route) }),
    nearMisses: host ? missedRoutes(host, node, request) : [],
  };
}

function chainTo(node: TreeNode, match?: string): Pick<Explanation, "route" | "chain"> {
  const above = [...lineage(node.member)].flatMap(({ parent, inherited }) =>
    parent ? linkTo(parent, describeMatch(inherited)) : [],
  );
  return {
    route: { ...linkTo(node, match), verdict: node.verdict, problems: node.problems.map(describeProblem) },
    chain: [...above.reverse(), linkTo(node, match)],
  };
}
