/* The neighbours' routes and ListenerSets. */
import fc from "fast-check";
import type { KubeObject } from "../../cluster/api.ts";
import { gatewayObject, parent } from "../../cluster/gateway-objects.ts";
import * as policies from "../../support/policy-worlds.ts";
import { sometimes } from "../../support/worlds.ts";
import { BOUND, DEDICATED, MTLS_PORT, OWNER } from "./names.ts";
import { forgedHeader, hostname, key, merged, one, path, regex, upTo, weighted } from "./targets.ts";

/** The first is always one of our Gateways, so that the route gets a status. */
const parentRefs = (...listenerSets: object[]) =>
  fc
    .tuple(
      one([BOUND], [DEDICATED], [BOUND, DEDICATED], [BOUND, DEDICATED]),
      fc.subarray(["bound", "dedicated"]),
    )
    .map(([gateways, ofOwner]) => [
      ...gateways.map((one) => parent(one)),
      ...ofOwner.map((name) => parent(`${OWNER}/${name}`, { kind: "ListenerSet" })),
      ...listenerSets,
    ]);
const backendRef = one(
  { name: "s" },
  { name: "s" },
  { name: "t" },
  { name: "private", namespace: OWNER },
).map((ref) => ({ ...ref, port: 80 }));
const hostileFilter = fc.oneof(
  fc.record({ type: one("RequestMirror"), requestMirror: fc.record({ backendRef }) }),
  fc.record({
    type: one("RequestHeaderModifier"),
    requestHeaderModifier: fc.record({ set: fc.tuple(forgedHeader) }),
  }),
);
const hostileRule = fc.record({
  backendRefs: fc.tuple(backendRef),
  filters: sometimes(fc.tuple(hostileFilter), 2),
});
const match = fc.record({
  path: weighted(
    [4, fc.record({ type: one("PathPrefix", "PathPrefix", "Exact"), value: path })],
    [1, fc.record({ type: one("RegularExpression"), value: regex })],
  ),
  headers: sometimes(one([{ name: "x-probe", type: "RegularExpression", value: ".*" }]), 6),
  method: sometimes(one("GET"), 6),
});
const RULES = {
  HTTPRoute: upTo(
    2,
    merged(weighted([2, hostileRule], [1, policies.rule]), fc.record({ matches: fc.tuple(match) })),
  ),
  GRPCRoute: fc.tuple(hostileRule),
  TLSRoute: one("secure", "tunnel").map((name) => [{ backendRefs: [{ name, port: 80 }] }]),
  TCPRoute: one([{ backendRefs: [{ name: "tunnel", port: 80 }] }]),
  UDPRoute: one([{ backendRefs: [{ name: "tunnel", port: 80 }] }]),
};

export function gatewayRoute(kind: keyof typeof RULES, ...listenerSets: object[]) {
  const names = fc.uniqueArray(hostname, { minLength: kind === "TLSRoute" ? 1 : 0, maxLength: 2 });
  const spec = fc.record({
    parentRefs: parentRefs(...listenerSets),
    hostnames: /TCP|UDP/.test(kind) ? one(undefined) : names,
    rules: RULES[kind],
  });
  return fc.tuple(key, spec).map((parts) => gatewayObject(kind, ...parts));
}

const certificateRefs = one(
  [{ name: "tls" }],
  [{ name: "tls" }],
  [{ name: "tls" }],
  [{ name: "tls", namespace: OWNER }],
  [{ name: "missing" }],
);
/** 10080 and 10443 are where a Gateway's own Envoy serves 80 and 443. */
const port = (usual: number) => weighted([4, one(usual)], [1, one(80, 443, MTLS_PORT, 10_080, 10_443, 9000)]);
const named = { hostname: weighted([5, hostname], [1, one(undefined)]) };
const LISTENERS = [
  [
    "HTTPRoute",
    4,
    { protocol: one("HTTPS"), port: port(443), ...named, tls: fc.record({ certificateRefs }) },
  ],
  ["HTTPRoute", 2, { protocol: one("HTTP"), port: port(80), ...named }],
  [
    "GRPCRoute",
    1,
    { protocol: one("HTTPS"), port: port(MTLS_PORT), ...named, tls: fc.record({ certificateRefs }) },
  ],
  [
    "TLSRoute",
    2,
    {
      protocol: one("TLS"),
      port: port(443),
      ...named,
      tls: one({ mode: "Passthrough" }, { mode: "Terminate", certificateRefs: [{ name: "tls" }] }),
    },
  ],
  ["TCPRoute", 1, { protocol: one("TCP"), port: one(80, 443, 10_443, 9000, 9001) }],
  ["UDPRoute", 1, { protocol: one("UDP"), port: port(443) }],
] as const;

/** The route asks for the listener's hostname too. */
function withListenerSet(name: string, spec, route): KubeObject[] {
  const [asked, { hostname: ofListener }] = [route.spec.hostnames, spec.listeners[0]];
  const hostnames = asked && ofListener ? [...new Set([ofListener, ...asked])] : asked;
  return [gatewayObject("ListenerSet", name, spec), { ...route, spec: { ...route.spec, hostnames } }];
}

/** A ListenerSet, and a route on it. */
export const listenerSet = key.chain((name) =>
  weighted(
    ...LISTENERS.map(([kind, weight, fields]): [number, fc.Arbitrary<unknown>] => {
      const listeners = fc.tuple(fc.record({ name: one("l"), ...fields }));
      const spec = fc.record({ parentRef: one(parent(BOUND), parent(DEDICATED)), listeners });
      const routeOnSet = gatewayRoute(kind, parent(name, { kind: "ListenerSet" }));
      return [weight, fc.tuple(spec, routeOnSet).map(([all, route]) => withListenerSet(name, all, route))];
    }),
  ),
);
