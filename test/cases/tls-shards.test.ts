/* What a TLS host costs, with and without `listener.tls-shards`. */
import { describe, expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { HOSTS_FOR_TLS_SHARDS, hintAtTlsShards } from "../../src/controller/tls-shards-hint.ts";
import { shardFor } from "../../src/envoy/listeners/tls-shard-names.ts";
import { createCa } from "../../src/pki/issue.ts";
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";
import {
  gateway,
  gatewayClass,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const keyPair = await createCa("any");
const times = (count: number, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
const withShards = (tlsShards: number, bound?: string) => ({
  ...defaultSettings,
  envoy: { ...defaultSettings.envoy, tlsShards },
  gateway: { ...defaultSettings.gateway, bound },
});
const edge = (...listeners) => [
  gatewayClass("bulkhead"),
  gateway("web/edge", { listeners, allowedListeners: { namespaces: { from: "All" } } }),
  service("web/a"),
  tlsSecret("web/tls", keyPair),
];

function listenerSet(n: number, hostname: string, secret = "tls") {
  const parentRefs = [parent(`web/app-${n}`, { kind: "ListenerSet" })];
  return [
    gatewayObject("ListenerSet", `web/app-${n}`, {
      parentRef: parent("web/edge"),
      listeners: [httpsListener(hostname, secret)],
    }),
    gatewayRoute("HTTPRoute", `web/app-${n}`, "web/edge", { parentRefs, rules: [rule("/", "a")] }),
  ];
}

/** The derivations that adding the objects runs, and the resources that it changes. */
function costOf(controller: Offline, objects) {
  const before = controller.pipeline.graph.runs;
  const changed = controller.apply(...objects);
  return { runs: controller.pipeline.graph.runs - before, changed };
}

function listenersOf(controller: Offline) {
  return controller.pipeline.translation.resources
    .flatMap((table) => [...table.entries()])
    .flatMap(([, { type, body }]) => (type === "listener" ? decode(resourceMessages.listener, body) : []));
}

const backendRefs = [{ name: "a", port: 80 }];
const tlsHosts = {
  "an HTTPProxy": (n, name) =>
    root(`web/app-${n}`, name, { tls: { secretName: "tls" }, routes: [route("/", "a")] }),
  "an HTTPProxy with passthrough": (n, name) =>
    root(`web/app-${n}`, name, { tls: { passthrough: true }, tcpproxy: { services: backendRefs } }),
  "an Ingress": (n, name) =>
    ingress(`web/app-${n}`, name, [ingressPath("/", "a")], { tls: [{ hosts: [name], secretName: "tls" }] }),
  "a ListenerSet": listenerSet,
  "a TLSRoute": (n, name) =>
    gatewayRoute("TLSRoute", `web/app-${n}`, "web/edge", { hostnames: [name], rules: [{ backendRefs }] }),
};

test.for(Object.keys(tlsHosts))(
  "a new TLS host by %s changes one shard, is Ready only with it, and costs the same among 400 as among 70",
  (kind) => {
    const host = (n: number) => [tlsHosts[kind](n, `app-${n}.test`)].flat();
    const [small, large] = [70, 400].map((size) => {
      const passthrough = listener("TLS", 443, { hostname: "*.test", tls: { mode: "Passthrough" } });
      const controller = new Offline([...edge(passthrough), ...times(size, host)], withShards(64));
      const { runs, changed } = costOf(controller, host(9999));
      const [shard, ...others] = changed.filter((key) => key.startsWith("listener:"));
      expect([shard, others]).toEqual([
        expect.stringMatching(`^listener:tls_shards/.*/64/${shardFor("app-9999.test", 64)}$`),
        [],
      ]);
      const desired = [...controller.pipeline.desiredConfigs.entries()].filter(([key]) =>
        key.endsWith("/app-9999"),
      );
      expect(desired).not.toEqual([]);
      for (const [, { needs }] of desired)
        expect(needs.map(({ type, name }) => `${type}:${name}`)).toContain(shard);
      return { runs, changed };
    });
    expect(large).toEqual(small);
  },
);

test("a route under a wildcard listener is Ready only with the wildcards' listener", () => {
  const app = httpRoute("web/app", "web/edge", "app.test", [rule("/", "a")]);
  const controller = new Offline([...edge(httpsListener("*.test", "tls")), app], withShards(4, "web/edge"));
  expect(controller.pipeline.desiredConfigs.get("default HTTPRoute/web/app").needs).toContainEqual({
    type: "listener",
    name: "tls_shards/ingress_https/4/wildcards",
  });
});

test("a port other than 443 has at most 16 shards", () => {
  const ports = [443, 444].map((port) => httpsListener("app.test", "tls", { name: `p${port}`, port }));
  const internal = listenersOf(new Offline(edge(...ports), withShards(64))).filter(
    (one) => one.internal_listener,
  );
  const countOf = (prefix: string) => internal.filter(({ stat_prefix }) => stat_prefix === prefix).length;
  expect([countOf("https-443_shards"), countOf("https-444_shards")]).toEqual([64, 16]);
});

test.for([
  { shards: 0, hints: [{ fleet: "default", listener: "ingress_https", hosts: HOSTS_FOR_TLS_SHARDS }] },
  { shards: 1, hints: [] },
])("with $shards shards, the TLS host from which they pay gets $hints.length hints", ({ shards, hints }) => {
  const host = (n: number) => tlsHosts["an HTTPProxy"](n, `app-${n}.test`);
  const controller = new Offline([...edge(), ...times(HOSTS_FOR_TLS_SHARDS - 1, host)], withShards(shards));
  const logged = [];
  hintAtTlsShards(controller.pipeline.translation, withShards(shards), {
    info: (fields) => logged.push(fields),
  });
  expect(logged).toEqual([]);
  for (const n of [9998, 9999]) controller.apply(host(n));
  expect(logged).toEqual(hints);
});

describe.for([0, 16])("with %i shards, a ListenerSet with a wildcard name and a certificate", (shards) => {
  const team = (n: number) => [
    tlsSecret(`web/tls-${n}`, keyPair),
    ...listenerSet(n, `*.app-${n}.test`, `tls-${n}`),
  ];
  const among = (size: number, bound?: string) =>
    new Offline([...edge(listener("HTTP", 80)), ...times(size, team)], withShards(shards, bound));
  const typesIn = ({ changed }) => changed.map((key) => key.split(":")[0]);

  test.for([undefined, "web/edge"])("changes three resources as the 51st (bound Gateway: %s)", (bound) => {
    expect(typesIn(costOf(among(50, bound), team(9999)))).toEqual(["listener", "routes", "secret"]);
  });

  test("costs the same among 2,500 as among 100", () => {
    const large = among(2500);
    const names = listenersOf(large).flatMap(({ filter_chains }) =>
      filter_chains.flatMap((chain) => chain.filter_chain_match?.server_names ?? []),
    );
    expect(new Set(names).size).toBe(2500);
    expect(costOf(large, team(9999))).toEqual(costOf(among(100), team(9999)));
  });
});
