/* The objects of a workload. It is made of apps, numbered from 0, over 50 namespaces. */
import type { KubeObject } from "../cluster/api.ts";
import { Backend } from "../cluster/backend.ts";
import type { Cluster } from "../cluster/cluster.ts";
import {
  gateway,
  gatewayClass,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  httpsListener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  endpointSlice,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { hasTls, type Workload } from "./workloads.ts";

export const pods = [await new Backend("old").start(), await new Backend("new").start()];

export const EDGE = "default/edge";

export const times = <Item>(count: number, make: (n: number) => Item): Item[] =>
  Array.from({ length: count }, (_, n) => make(n));

export function keyOf(n: number): string {
  return `team-${n % 50}/app-${n}`;
}

function hostnameOf({ shape }: Workload, n: number): string {
  if (shape === "shared" || shape === "wide") return `${shape}.test`;
  return shape === "listenersets" ? `*.app-${n}.test` : `app-${n}.test`;
}

/** Beside a hostless route the named hosts have no `/`, so that it can match on each of them. */
function prefixOf({ shape }: Workload, n: number): string {
  return shape === "shared" || shape === "wide" || shape === "hostless" ? `/${n}/` : "/";
}

export function urlOf(workload: Workload, n: number): string {
  const scheme = hasTls(workload) ? "https" : "http";
  return `${scheme}://${hostnameOf(workload, n).replace("*", "www")}${prefixOf(workload, n)}`;
}

export function sliceOf(n: number, pod = pods[0]): KubeObject {
  return endpointSlice(keyOf(n), [pod.address], pod.port);
}

export async function secretOf(cluster: Cluster, workload: Workload, n: number, commonName = `app-${n}`) {
  return tlsSecret(keyOf(n), await cluster.certificate(hostnameOf(workload, n), { commonName }));
}

/** The object that has the app's route. With `below`, the route matches only that path under its prefix. */
export function routeOf(workload: Workload, n: number, below = ""): KubeObject {
  const [key, name, hostname] = [keyOf(n), `app-${n}`, hostnameOf(workload, n)];
  const prefix = prefixOf(workload, n) + below;
  const tls = hasTls(workload) ? { secretName: name } : undefined;
  if (workload.api === "ingress")
    return ingress(key, hostname, [ingressPath(prefix, name)], {
      tls: tls && [{ hosts: [hostname], ...tls }],
    });
  if (workload.api === "httproute") {
    const parentRefs = [tls ? parent(key, { kind: "ListenerSet" }) : parent(EDGE)];
    return gatewayRoute("HTTPRoute", key, EDGE, {
      parentRefs,
      hostnames: [hostname],
      rules: [rule(prefix, name)],
    });
  }
  if (workload.shape === "shared") return httpProxy(key, { routes: [route(`/${below}`, name)] });
  return root(key, hostname, { tls, routes: [route(prefix, name)] });
}

/** The one HTTPProxy that lists every app, in the shapes that have such. */
function rootOf(workload: Workload, count: number): KubeObject | undefined {
  if (workload.shape === "wide")
    return root("team-0/wide", "wide.test", { routes: times(count, (n) => route(`/${n}/`, "app-0")) });
  if (workload.shape !== "shared" || workload.api !== "httpproxy") return undefined;
  return root("default/shared", "shared.test", {
    includes: times(count, (n) => include(`/${n}/`, keyOf(n))),
  });
}

function ownObjectsOf(workload: Workload, n: number): KubeObject[] {
  if (workload.shape === "wide") return [];
  if (workload.api !== "httproute" || !hasTls(workload)) return [routeOf(workload, n)];
  const listeners = [httpsListener(hostnameOf(workload, n), `app-${n}`, { name: "https" })];
  return [
    gatewayObject("ListenerSet", keyOf(n), { parentRef: parent(EDGE), listeners }),
    routeOf(workload, n),
  ];
}

/** A new app in two steps: what serves nothing yet, and then what makes it serve. The last has its Ready. */
export async function arrivalOf(cluster: Cluster, workload: Workload, n: number): Promise<KubeObject[][]> {
  const backend = workload.shape === "wide" ? [] : [service(keyOf(n)), sliceOf(n)];
  const support = [...backend, ...(hasTls(workload) ? [await secretOf(cluster, workload, n)] : [])];
  const [own, listing] = [ownObjectsOf(workload, n), rootOf(workload, n + 1)];
  return listing ? [[...support, ...own], [listing]] : [support, own];
}

export function backendsOf(size: number): KubeObject[] {
  return times(size, (n) => [service(keyOf(n)), sliceOf(n)]).flat();
}

/** All that a workload has besides its Services and their EndpointSlices. */
export async function routingOf(cluster: Cluster, workload: Workload): Promise<KubeObject[]> {
  const { size, api } = workload;
  const secrets = await Promise.all(
    times(hasTls(workload) ? size : 0, (n) => secretOf(cluster, workload, n)),
  );
  const edge = [
    gatewayClass("any", undefined, "example.com/any"),
    gateway(EDGE, { gatewayClassName: "any", allowedListeners: { namespaces: { from: "All" } } }),
  ];
  return [
    ...secrets,
    ...(api === "httproute" ? edge : []),
    ...times(size, (n) => ownObjectsOf(workload, n)).flat(),
    ...[rootOf(workload, size) ?? []].flat(),
  ];
}

/** As many matches as an HTTPRoute may have. The last is `/many/127`. */
export function routeWithManyMatches({ api }: Workload, hostname: string | undefined): KubeObject {
  if (api === "ingress")
    return ingress(
      "team-0/many",
      hostname,
      times(128, (n) => ingressPath(`/many/${n}`, "app-0")),
    );
  const matchesOf = (index: number) =>
    times(8, (n) => ({ path: { type: "PathPrefix", value: `/many/${index * 8 + n}` } }));
  const rules = times(16, (index) => rule("/", "app-0", { matches: matchesOf(index) }));
  return httpRoute("team-0/many", EDGE, hostname, rules);
}
