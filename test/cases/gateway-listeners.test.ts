/* What Gateway API's specification asks of Gateways, ListenerSets and their listeners. */
import { expect, test } from "vitest";
import { createCa } from "../../src/pki/issue.ts";
import { gateway, httpRoute, httpsListener, rule } from "../cluster/gateway-objects.ts";
import { service, tlsSecret } from "../cluster/objects.ts";
import { GatewayStatuses, verdictsIn } from "../support/gateway-status.ts";

const keyPair = await createCa("any");
const secret = (namespace: string) => tlsSecret(`${namespace}/tls`, keyPair);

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
