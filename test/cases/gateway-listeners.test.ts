/* What Gateway API's specification asks of Gateways, ListenerSets and their listeners. */
import { expect, test } from "vitest";
import { createCa } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayObject,
  httpRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import { service, tlsSecret } from "../cluster/objects.ts";
import { GatewayStatuses, verdictsIn } from "../support/gateway-status.ts";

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
