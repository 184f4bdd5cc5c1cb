import { httpsNeeds, l4Needs, routeNeeds } from "../../envoy/index.ts";
import { Memo } from "../../incremental/index.ts";
import {
  generationOf,
  type Hold,
  type Host,
  HTTP_NODE,
  HTTPS_NODE,
  L4_NODE,
  type Route,
  routeId,
} from "../../model/index.ts";
import { digest, type ResourceName } from "../../proto/resource.ts";

/** Envoy rejected one node of one host. It applies for as long as the node has this fingerprint. */
export interface Rejection {
  /** The host's key in the model. */
  readonly host: string;
  readonly fingerprint: string;
  readonly widening: number;
  /** Envoy's NACK message. */
  readonly message: string;
}

/** A part of a host that can be held on its own. */
export interface Suspect {
  readonly node: string;
  /** The same on every replica, and new with every edit of the object. */
  readonly fingerprint: string;
  /** The clusters, endpoints and secrets that it cannot work without. */
  readonly uses: readonly ResourceName[];
}

export function routeSuspect(route: Route, host: Host): Suspect {
  const content = [generationOf(route.member, host), route.action, route.policy];
  return suspect(routeId(route), content, routeNeeds(route));
}

export function httpsSuspect(host: Host): Suspect {
  const secrets = httpsNeeds(host).filter(({ type }) => type === "secret");
  return suspect(
    HTTPS_NODE,
    [host.https && generationOf(host.https.member, host), host.https?.termination, host.https?.chainPolicy],
    secrets,
  );
}

export function streamSuspect(host: Host): Suspect {
  const targets = l4Needs(host).filter(({ type }) => type !== "listener");
  return suspect(L4_NODE, [host.l4 && generationOf(host.l4.member, host), host.l4?.backends], targets);
}

export function httpSuspect(host: Host): Suspect {
  return suspect(HTTP_NODE, host.members[0] && generationOf(host.members[0], host), []);
}

const routeSuspects = new Memo<Route, Suspect>();

export function suspectsOf(host: Host): Suspect[] {
  const routes = host.routes.filter((route) => route.verdict !== "dropped");
  const ofRoutes = routeSuspects.map(routes, host.rootGeneration, (route) => routeSuspect(route, host));
  return [httpSuspect(host), httpsSuspect(host), streamSuspect(host), ...ofRoutes];
}

function suspect(node: string, content: unknown, uses: readonly ResourceName[]): Suspect {
  return { node, fingerprint: digest(JSON.stringify([node, content])), uses };
}

/** The holds that these rejections put on the host. A rejection of an earlier version of a node is ignored. */
export function holdsOn(host: Host, rejections: readonly Rejection[]): Hold[] {
  if (rejections.length === 0) return [];
  const nodes = new Map(suspectsOf(host).map(({ fingerprint, node }) => [fingerprint, node]));
  return rejections.flatMap(({ fingerprint, widening, message }): Hold[] => {
    const node = nodes.get(fingerprint);
    return node === undefined ? [] : [{ node, widening, code: "EnvoyError/RefusedByEnvoy", message }];
  });
}
