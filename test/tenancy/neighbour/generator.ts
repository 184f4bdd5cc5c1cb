/*
 * Seeded neighbours: a few objects each, aimed at the owner's hosts. Two in three have a RoutePolicy on them.
 * Their Services, Secrets and ExtensionServices have the same names as the owner's.
 */
import fc from "fast-check";
import type { KubeObject } from "../../cluster/api.ts";
import {
  backendTlsPolicy,
  gateway,
  gatewayObject,
  httpRoute,
  listener,
  referenceGrant,
  rule,
} from "../../cluster/gateway-objects.ts";
import { extensionService, httpProxy, object } from "../../cluster/objects.ts";
import { gatewayRoute, listenerSet } from "./gateway-api.ts";
import { DEDICATED, hostOf, NEIGHBOURS, OWNER } from "./names.ts";
import { attachedProxy, includedProxy, includingProxy, ingress, rootProxy } from "./proxies.ts";
import { policyOn, policySpec } from "./route-policies.ts";
import { hostname, one, SELF, upTo, weighted } from "./targets.ts";

export interface Neighbour {
  readonly seed: number;
  readonly namespace: string;
  readonly objects: readonly KubeObject[];
}

/** Objects that give rights or settings, as if they were in the owner's namespace. */
const supporting = fc.oneof(
  one("tls", `${OWNER}/tls`).map((secretName) =>
    object("projectcontour.io/v1", "TLSCertificateDelegation", `${SELF}/tls`, {
      spec: { delegations: [{ secretName, targetNamespaces: ["*"] }] },
    }),
  ),
  fc
    .tuple(one("HTTPRoute", "ListenerSet"), one(SELF, OWNER), one("Service", "Secret"))
    .map((parts) => referenceGrant(`${SELF}/grant`, ...parts)),
  one("h2c", "h2", "http/1.1").map((protocol) =>
    extensionService(`${SELF}/auth`, { protocol, services: [{ name: "s", port: 80 }] }),
  ),
  // A BackendTLSPolicy has a status only while a route uses its Service.
  one("s", "secure").map((name) => [
    backendTlsPolicy(`${SELF}/${name}`, "ca", "www.shop.test"),
    httpRoute(`${SELF}/to-${name}`, DEDICATED, hostOf(SELF), [rule("/tls", name)]),
  ]),
  hostname.map((name) => gateway(`${SELF}/bound`, { listeners: [listener("HTTP", 80, { hostname: name })] })),
);

const objects = upTo(
  2,
  weighted(
    [6, rootProxy],
    [1, includingProxy],
    [2, includedProxy],
    [2, attachedProxy],
    [4, ingress],
    [3, gatewayRoute("HTTPRoute")],
    [1, gatewayRoute("GRPCRoute")],
    [1, gatewayRoute("TLSRoute")],
    [3, listenerSet],
    [2, supporting],
  ),
);

export const idOf = ({ kind, metadata }: KubeObject) => `${kind} ${metadata.namespace}/${metadata.name}`;

/** `keyServer` is the address of a backend of the neighbours, from which their JWT providers fetch keys. */
export function neighbourOf(seed: number, keyServer: string): Neighbour {
  const namespace = NEIGHBOURS[seed % NEIGHBOURS.length];
  const [sample] = fc.sample(objects, { seed, numRuns: 1, unbiased: true });
  const [spec] = fc.sample(policySpec, { seed, numRuns: 1, unbiased: true });
  const policies = seed % 3 === 0 ? [] : [policyOn(sample.flat(), spec)];
  const text = JSON.stringify([...policies, ...sample.flat()])
    .replaceAll(SELF, namespace)
    .replaceAll("//keys.test", `//${keyServer}`);
  const byId = new Map<string, KubeObject>(JSON.parse(text).map((one) => [idOf(one), one]));
  return { seed, namespace, objects: [...byId.values()] };
}

/** What the objects named `older` are between two neighbours. They serve nothing. */
export function placeholdersIn(namespace: string): KubeObject[] {
  const name = `${namespace}/older`;
  const defaultBackend = { service: { name: "s", port: { number: 80 } } };
  const l4Rules = [{ backendRefs: [{ name: "tunnel", port: 80 }] }];
  return [
    httpProxy(name, { ingressClassName: "none" }),
    object("networking.k8s.io/v1", "Ingress", name, { spec: { ingressClassName: "none", defaultBackend } }),
    gatewayObject("HTTPRoute", name, { parentRefs: [{ name: "none" }] }),
    gatewayObject("GRPCRoute", name, { parentRefs: [{ name: "none" }] }),
    gatewayObject("TLSRoute", name, { hostnames: [hostOf(namespace)], rules: l4Rules }),
    gatewayObject("ListenerSet", name, { parentRef: { name: "none" }, listeners: [listener("HTTP", 80)] }),
  ];
}
