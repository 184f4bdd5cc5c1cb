/* Which endpoints of a Service get its requests. */
import { expect, test } from "vitest";
import { child, endpointSlice, root, route, service } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const TERMINATING = { ready: false, serving: true, terminating: true };

/** `endpoints` has the conditions of each address. */
function slice(name: string, endpoints: object, more: object = {}, owner = "app") {
  const written = endpointSlice(`web/${owner}`, [], 8080);
  return {
    ...written,
    metadata: { ...written.metadata, name },
    addressType: Object.keys(endpoints)[0]?.includes(":") ? "IPv6" : "IPv4",
    endpoints: Object.entries(endpoints).map(([address, conditions]) => ({
      addresses: [address],
      conditions,
    })),
    ...more,
  };
}

function endpointsOf(slices, spec = {}) {
  const app = service("web/app");
  const site = root("web/site", "a.test", { routes: [route("/", "app")] });
  const controller = new Offline([site, { ...app, spec: { ...app.spec, ...spec } }, ...slices]);
  const [{ upstream }] = controller.host("a.test").routes[0].action.backends;
  return controller.pipeline.model.endpoints
    .peek(upstream.endpoints)
    .map(({ address, port }) => `${address} ${port}`);
}

test.for([
  [{}, true],
  [{ ready: true, serving: false, terminating: true }, true],
  [TERMINATING, true],
  [{ ready: false, terminating: true }, true],
  [{ ready: false, serving: false, terminating: true }, false],
  [{ ready: false, serving: true }, false],
])("the only endpoint, with the conditions %j, is used: %s", ([conditions, isUsed]) => {
  expect(endpointsOf([slice("a", { "10.0.0.1": conditions })])).toEqual(isUsed ? ["10.0.0.1 8080"] : []);
});

test("a ready endpoint of any slice displaces the terminating ones, and counts once", () => {
  const slices = [
    slice("a", { "10.0.0.1": TERMINATING }),
    slice("b", { "10.0.0.2": {} }),
    slice("c", { "10.0.0.2": {} }),
  ];
  expect(endpointsOf(slices)).toEqual(["10.0.0.2 8080"]);
});

test("the first family that has endpoints is used, even while they terminate", () => {
  const [v4, v6] = [slice("a", { "10.0.0.1": {} }), slice("b", { "fd00::1": {} })];
  const [v4First, v6First] = [{ ipFamilies: ["IPv4", "IPv6"] }, { ipFamilies: ["IPv6", "IPv4"] }];
  expect(endpointsOf([v4, v6], v4First)).toEqual(["10.0.0.1 8080"]);
  expect(endpointsOf([v4, v6], v6First)).toEqual(["fd00::1 8080"]);
  expect(endpointsOf([v4], v6First)).toEqual(["10.0.0.1 8080"]);
  expect(endpointsOf([v6], { ipFamilies: ["IPv4"] })).toEqual(["fd00::1 8080"]);
  expect(endpointsOf([slice("a", { "10.0.0.1": TERMINATING }), v6], v4First)).toEqual(["10.0.0.1 8080"]);
});

test("an unnamed port is a slice's unnamed one, or else any", () => {
  const withPorts = (...ports) =>
    endpointsOf([slice("a", { "10.0.0.1": {} }, { ports })], { ports: [{ port: 80 }] });
  const admin = { name: "admin", port: 9000 };
  expect(withPorts({ name: "", port: 8080 }, admin)).toEqual(["10.0.0.1 8080"]);
  expect(withPorts({ name: "", port: 8080, protocol: "UDP" }, admin)).toEqual([]);
  expect(withPorts(admin)).toEqual(["10.0.0.1 9000"]);
});

test("of a UDP and a TCP port with one number the TCP port is used, with each slice's own target", () => {
  const ports = (udp, tcp) => [
    { name: "quic", port: udp, protocol: "UDP" },
    { name: "web", port: tcp },
  ];
  const slices = [
    slice("a", { "10.0.0.1": {} }, { ports: ports(1, 2) }),
    slice("b", { "10.0.0.2": {} }, { ports: ports(3, 4) }),
  ];
  expect(endpointsOf(slices, { ports: ports(80, 80) })).toEqual(["10.0.0.1 2", "10.0.0.2 4"]);
});

test("a canary whose endpoints all terminate takes nothing", () => {
  const controller = new Offline([
    root("web/site", "a.test", { routes: [route("/", "app")] }),
    child("web/canary", ["web/site"], { routes: [route("/", "next")] }),
    service("web/app"),
    service("web/next"),
    slice("a", { "10.0.0.1": {} }),
    slice("b", { "10.0.0.2": {} }, {}, "next"),
  ]);
  expect(controller.answer({ host: "a.test", path: "/" })).toContain("web/next");
  controller.apply(slice("b", { "10.0.0.2": TERMINATING }, {}, "next"));
  expect(controller.answer({ host: "a.test", path: "/" })).toBe("web/app");
});
