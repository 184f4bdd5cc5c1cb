import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { EnvoyServices } from "../../src/fleet/envoy-services.ts";
import { Reachability, Readiness } from "../../src/status/index.ts";
import { gateway, gatewayObject, listener } from "../cluster/gateway-objects.ts";
import { endpointSlice } from "../cluster/objects.ts";
import { GatewayStatuses, verdictsIn } from "../support/gateway-status.ts";

const [SERVICE, ROUTE, WAIT] = ["web/gateway-edge", "HTTPRoute/web/site", 2000];

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A leader whose Envoys have acknowledged everything. */
function leader(wait = WAIT) {
  const services = new EnvoyServices();
  const reachability = new Reachability(wait, () => ({
    key: SERVICE,
    expectsPods: true,
    readySince: services.get(SERVICE)?.readySince ?? new Map(),
  }));
  const fleets = { hasCaughtUp: () => true, propagationOf: () => ({ state: "acked" }) };
  const readiness = new Readiness(defaultSettings.ready, new Map(), fleets, () => undefined, reachability);
  const report = { object: { generation: 1 }, readyMode: "Full", problems: [], nodes: [] };
  return {
    reachability,
    setEndpoints: (slice: string, addresses: string[], port = 10_080) =>
      services.note(slice, endpointSlice(SERVICE, addresses, port)),
    ready({ content = "a", port = 10_080, fleet = "web/edge/1", shown = {} } = {}) {
      const desired = { content, needs: [{ type: "listener", name: `tcp-${port}` }], missingEndpoints: [] };
      const { conditions } = readiness.evaluate(ROUTE, [{ slot: fleet, fleet, report, shown, desired }]);
      return conditions[0]?.reason ?? "unwritten";
    },
  };
}

test("Ready follows the first ready endpoint by kube-proxy's wait, which further endpoints do not restart", () => {
  const { ready, setEndpoints, reachability } = leader();
  expect(ready()).toBe("unwritten");
  vi.advanceTimersByTime(60_000);
  expect([ready(), ...reachability.release(SERVICE)]).toEqual(["Pending", ROUTE]);
  setEndpoints("one", ["10.0.0.1"]);
  vi.advanceTimersByTime(WAIT - 1);
  expect(ready()).toBe("Pending");
  setEndpoints("two", ["10.0.0.2"]);
  setEndpoints("one", []);
  vi.advanceTimersByTime(1);
  expect(ready()).toBe("Ready");
});

test("what was confirmed stays Ready when the endpoints go, and an edit waits for them", () => {
  const { ready, setEndpoints } = leader();
  setEndpoints("one", ["10.0.0.1"]);
  vi.advanceTimersByTime(WAIT);
  expect(ready()).toBe("Ready");
  setEndpoints("one", []);
  expect([ready(), ready({ content: "b" })]).toEqual(["Ready", "unwritten"]);
});

test("a port that the Service lacks delays only the routes on it", () => {
  const { ready, setEndpoints } = leader();
  setEndpoints("one", ["10.0.0.1"]);
  vi.advanceTimersByTime(WAIT);
  expect([ready({ port: 10_443 }), ready({ port: 10_080 })]).toEqual(["unwritten", "Ready"]);
});

test("a new leader keeps a True, but a new Gateway of the same name inherits none", () => {
  const { ready } = leader();
  const shown = { status: "True", observedGeneration: 1 };
  expect([ready({ shown }), ready({ shown, fleet: "web/edge/2" })]).toEqual(["Ready", "unwritten"]);
});

test("a wait of zero leaves the Service out", () => {
  expect(leader(0).ready()).toBe("Ready");
});

test("a Gateway and a ListenerSet each wait for their own ports, and then stay Programmed", () => {
  const edge = gateway("web/edge", { allowedListeners: { namespaces: { from: "All" } } });
  const set = gatewayObject("ListenerSet", "web/more", {
    parentRef: { name: "edge" },
    listeners: [listener("UDP", 53)],
  });
  const statuses = new GatewayStatuses([edge, set]);
  const programmedWithout = (...listeners: string[]) => {
    statuses.unreachable = listeners;
    return [edge, set].map((one) => verdictsIn(statuses.of(one)).Programmed);
  };
  expect(programmedWithout("tcp-10080", "udp-10053")).toEqual(["False/Pending", "False/Pending"]);
  expect(programmedWithout("udp-10053")).toEqual(["True/Programmed", "False/Pending"]);
  expect(programmedWithout("tcp-10080")).toEqual(["True/Programmed", "True/Programmed"]);
});
