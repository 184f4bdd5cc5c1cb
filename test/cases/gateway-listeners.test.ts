/* What Gateway API's specification asks of Gateways, ListenerSets and their listeners. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { manifestsOf } from "../../src/fleet/manifests.ts";
import { createCa } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayClass,
  gatewayObject,
  httpRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import { service, tlsSecret } from "../cluster/objects.ts";
import { GatewayStatuses, messageIn, verdictsIn } from "../support/gateway-status.ts";

const keyPair = await createCa("any");
const secret = (namespace: string) => tlsSecret(`${namespace}/tls`, keyPair);

const sharedGateway = (...listeners) =>
  gateway("web/edge", { listeners, allowedListeners: { namespaces: { from: "All" } } });
const listenerSet = (key: string, ...listeners) =>
  gatewayObject("ListenerSet", key, { parentRef: parent("web/edge"), listeners });

test("a listener serves while one of its certificates can be used", () => {
  const withCertificates = (...certificateRefs) =>
    gateway("web/edge", { listeners: [httpsListener(undefined, "", { tls: { certificateRefs } })] });
  const edge = withCertificates({ name: "gone" }, { name: "tls" }, { name: "tls", namespace: "other" });
  const route = httpRoute("web/app", "web/edge", "app.test", [rule("/", "a")]);
  const statuses = new GatewayStatuses([secret("web"), service("web/a"), edge, route]);
  expect(statuses.listenersOf(edge).https).toMatchObject({
    Programmed: "True/Programmed",
    ResolvedRefs: "False/InvalidCertificateRef",
  });
  expect(verdictsIn(statuses.of(route).parents[0]).Ready).toBe("True/Ready");

  statuses.apply(withCertificates({ name: "gone" }));
  expect(statuses.listenersOf(edge).https.Programmed).toBe("False/Invalid");
  expect(verdictsIn(statuses.of(route).parents[0]).Ready).toBe("False/Blocked");
});

test("TLS listeners of one port whose hostnames overlap say so, across ListenerSets too", () => {
  const passthrough = { hostname: "db.h.test", tls: { mode: "Passthrough" } };
  const apart = [httpsListener("h.test", "tls"), httpsListener("far.h.test", "tls", { port: 8443 })];
  const plain = ["*.h.test", "shop.h.test"].map((hostname, n) =>
    listener("HTTP", 80, { name: `p${n}`, hostname }),
  );
  const edge = sharedGateway(
    httpsListener("*.h.test", "tls"),
    listener("TLS", 443, passthrough),
    ...apart,
    ...plain,
  );
  const set = listenerSet("web/set", httpsListener("a.shop.h.test", "tls"));
  const statuses = new GatewayStatuses([secret("web"), edge, set]);
  const overlapping = () =>
    Object.entries({ ...statuses.listenersOf(edge), ...statuses.listenersOf(set) }).flatMap(
      ([name, { OverlappingTLSConfig: verdict }]) => (verdict ? `${name} ${verdict}` : []),
    );
  const marked = (...names) => names.map((name) => `${name} True/OverlappingHostnames`);
  expect(overlapping()).toEqual(marked("any.h.test", "tls-443", "a.shop.h.test"));

  statuses.apply(sharedGateway(...apart));
  expect(overlapping()).toEqual([]);
  statuses.apply(sharedGateway(...apart, httpsListener(undefined, "tls")));
  expect(overlapping()).toEqual(marked("h.test", "https", "a.shop.h.test"));
});

const accepted = (statuses: GatewayStatuses, ...objects) =>
  objects.map((object) =>
    Object.values(statuses.listenersOf(object))
      .map(({ Accepted }) => Accepted)
      .join(),
  );
const OK = "True/Accepted";

test.for([
  ["TCP where the Gateway has HTTP", [listener("HTTP", 80)], listener("TCP", 80), "ProtocolConflict"],
  ["the port that Envoy uses for 80", [listener("HTTP", 80)], listener("HTTP", 10_080), "PortUnavailable"],
  [
    "a port on which the Gateway's protocols conflict",
    [listener("HTTP", 80), listener("TCP", 80)],
    listener("TCP", 80),
    "HostnameConflict",
  ],
  [
    "a hostname that the Gateway has twice",
    [
      httpsListener("h.test", "tls"),
      listener("TLS", 443, { hostname: "h.test", tls: { mode: "Passthrough" } }),
    ],
    httpsListener("h.test", "tls"),
    "HostnameConflict",
  ],
])("a ListenerSet that is older than its Gateway does not get %s", ([, own, asked, reason]) => {
  const set = listenerSet("old/set", asked);
  const statuses = new GatewayStatuses([
    secret("web"),
    secret("old"),
    set,
    sharedGateway(listener("HTTP", 81), ...own),
  ]);
  expect(accepted(statuses, set)).toEqual([`False/${reason}`]);
});

test.for(
  [
    [httpsListener("b.test", "tls"), listener("TCP", 443), "ProtocolConflict"],
    [httpsListener("b.test", "tls"), listener("HTTP", 443), "ProtocolConflict"],
    [httpsListener("b.test", "tls"), listener("TCP", 10_443), "PortUnavailable"],
    [listener("TCP", 5432), listener("HTTP", 5432), "ProtocolConflict"],
    [listener("TCP", 5432), listener("TCP", 5432), "HostnameConflict"],
    [listener("UDP", 53), listener("UDP", 53), "HostnameConflict"],
  ].map(([serving, asked, reason]) => ({ serving, asked, reason })),
)(
  "an older ListenerSet that adds $asked.name takes nothing from another namespace's $serving.protocol",
  ({ serving, asked, reason }) => {
    const [older, younger] = [listenerSet("a/set", listener("HTTP", 81)), listenerSet("b/set", serving)];
    const statuses = new GatewayStatuses([secret("b"), sharedGateway(listener("HTTP", 80)), older, younger]);
    expect(accepted(statuses, older, younger)).toEqual([OK, OK]);

    // The listener keeps its name, and with it a status that says Accepted.
    const before = statuses.offline.output().resources;
    statuses.apply(
      listenerSet("a/set", listener("HTTP", 81, { name: "kept" }), { ...asked, name: "http-81" }),
    );
    expect(statuses.offline.output().resources).toEqual(before);
    expect(accepted(statuses, older, younger)).toEqual([`${OK},False/${reason}`, OK]);

    statuses.apply(listenerSet("b/set", { ...serving, name: "renamed" }));
    expect(accepted(statuses, older, younger)).toEqual([`${OK},False/${reason}`, OK]);
    statuses.delete(younger);
    expect(accepted(statuses, older)).toEqual([`${OK},${OK}`]);
  },
);

test("the older ListenerSet gets a port that neither has yet, and any port within one namespace", () => {
  const edge = sharedGateway(listener("HTTP", 80));
  const [older, younger] = [
    listenerSet("a/set", listener("TCP", 81)),
    listenerSet("b/set", listener("HTTP", 81)),
  ];
  const sibling = listenerSet("a/sibling", listener("HTTP", 82));
  const statuses = new GatewayStatuses([edge, older, younger, sibling]);
  expect(accepted(statuses, older, younger, sibling)).toEqual([OK, "False/ProtocolConflict", OK]);
  statuses.apply(listenerSet("a/set", listener("TCP", 82)));
  expect(accepted(statuses, older, younger, sibling)).toEqual([OK, OK, "False/ProtocolConflict"]);
});

test("on the Envoys of HTTPProxies, a listener that cannot have 443 keeps no other from it", () => {
  const settings = { ...defaultSettings, gateway: { ...defaultSettings.gateway, bound: "web/edge" } };
  const sets = [
    listenerSet("a/set", listener("TCP", 443)),
    listenerSet("b/set", httpsListener("b.test", "tls")),
  ];
  const statuses = new GatewayStatuses([secret("b"), sharedGateway(listener("HTTP", 80)), ...sets], settings);
  expect(accepted(statuses, ...sets)).toEqual(["False/PortUnavailable", OK]);
});

const WAITING = { Accepted: "Unknown/Pending", Programmed: "Unknown/Pending" };

test.for([
  ["serves", sharedGateway(listener("HTTP", 80)), "True/Programmed"],
  ["conflicts", sharedGateway(listener("TCP", 81)), "False/ListenersNotValid"],
  ["is not allowed", gateway("web/edge"), "False/NotAllowed"],
  ["has a Gateway that is not accepted", sharedGateway(listener("SCTP", 80)), "False/ParentNotProgrammed"],
])("the status of a ListenerSet that %s goes with its Gateway", ([, edge, programmed]) => {
  const set = listenerSet("a/set", listener("HTTP", 81));
  const statuses = new GatewayStatuses([edge, set]);
  expect(verdictsIn(statuses.of(set)).Programmed).toBe(programmed);
  statuses.delete(edge);
  expect(verdictsIn(statuses.of(set))).toEqual(WAITING);
  expect(statuses.of(set).listeners).toBeUndefined();
});

test("a Gateway's status goes with its class, and another installation leaves it alone", () => {
  const [edge, set] = [sharedGateway(listener("HTTP", 80)), listenerSet("a/set", listener("HTTP", 81))];
  const statuses = new GatewayStatuses([edge, set]);
  const written = [edge, set].map((object) => ({ ...object, status: statuses.of(object) }));
  const settings = {
    ...defaultSettings,
    gateway: { ...defaultSettings.gateway, controllerName: "b.test/other" },
  };
  const other = new GatewayStatuses(written, settings);
  for (const object of written) expect(other.of(object)).toEqual(object.status);

  statuses.delete(gatewayClass("bulkhead"));
  expect(verdictsIn(statuses.of(edge))).toEqual(WAITING);
});

test("another controller's conditions keep their places", () => {
  const foreign = (type: string) => ({ type, status: "True", reason: "Set" });
  const conditions = [foreign("a.test/First"), foreign("Accepted"), foreign("a.test/Third")];
  const edge = { ...gateway("web/edge"), status: { conditions } };
  const types = new GatewayStatuses([edge]).of(edge).conditions.map(({ type }) => type);
  expect(types.slice(0, 4)).toEqual(["a.test/First", "Accepted", "a.test/Third", "Programmed"]);
});

test.for([
  [[], [], undefined],
  [[], ["192.0.2.1"], "True/AddressesAssigned"],
  [["2001:db8::1"], ["2001:DB8:0::1"], "True/AddressesAssigned"],
  [["192.0.2.1", "192.0.2.2"], ["192.0.2.1"], "False/PartiallyAssigned"],
  [["192.0.2.2"], ["192.0.2.1"], "False/NotAssigned"],
])(
  "a Gateway that asks for %j and has %j says whether they were assigned",
  ([asked, addresses, expected]) => {
    const edge = gateway("web/edge", { addresses: asked.map((value) => ({ value })) });
    const statuses = new GatewayStatuses([edge]);
    statuses.dataPlane.addresses = addresses;
    expect(verdictsIn(statuses.of(edge)).AddressesAssigned).toBe(expected);
  },
);

test("a Gateway names the listeners that conflict, those with filters, and those that serve", () => {
  const filters = { requests: [{ type: "ExternalAuth" }] };
  const edge = sharedGateway(
    listener("HTTP", 80),
    listener("HTTP", 81),
    listener("TCP", 81),
    listener("HTTP", 82, { filters }),
  );
  const statuses = new GatewayStatuses([edge]);
  expect(messageIn(statuses.of(edge), "Accepted")).toBe(
    "These listeners do not serve: http-81, tcp-81, http-82. These do: http-80",
  );
  expect(statuses.listenersOf(edge)["http-82"].Accepted).toBe("False/UnsupportedValue");
});

test("what a Gateway gets is labelled with its name and its class", () => {
  const plan = new GatewayStatuses([gateway("web/edge")]).offline.pipeline.plans.get("web/edge");
  const manifests = manifestsOf(
    plan,
    { ...defaultSettings.gateway, xds: { address: "xds", port: 8001 }, anyAddress: "::" },
    undefined,
  );
  expect(manifests).toHaveLength(3);
  for (const { body } of manifests) {
    expect(body.metadata.labels).toMatchObject({
      "gateway.networking.k8s.io/gateway-name": "edge",
      "gateway.networking.k8s.io/gateway-class-name": "bulkhead",
    });
  }
});
