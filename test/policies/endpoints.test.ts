/* Which endpoint gets a request: the sessions of a rule, and zones. */
import { beforeAll, describe, expect, test } from "vitest";
import { Gate } from "../cluster/gate.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { endpointSlice, root, route, routePolicy, service } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { fleetUri } from "../support/gateways.ts";
import { ALONE, countOutcomes, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const pods = {};
let [shared, flagged, own, ownGate] = [];

async function addService(name: string, podNames: string[]) {
  for (const pod of podNames) pods[pod] = await cluster.pod(pod);
  await cluster.api.apply(service(`web/${name}`), sliceOf(name, podNames));
}

const sliceOf = (name, podNames) =>
  endpointSlice(
    `web/${name}`,
    podNames.map((pod) => pods[pod].address),
    8080,
  );

function placed(slice, places: object[]) {
  return {
    ...slice,
    endpoints: slice.endpoints.map((endpoint, index) => ({ ...endpoint, ...places[index] })),
  };
}

const EAST_1 = { zone: "east", nodeName: "east-1" };
const EAST_2 = { zone: "east", nodeName: "east-2" };
const WEST = { zone: "west", nodeName: "west-1" };
const NEAR = ["east-1", "east-2", "west-1"];

function distributed(name: string, trafficDistribution?: string) {
  const { spec, ...rest } = service(`web/${name}`);
  return { ...rest, spec: { ...spec, trafficDistribution } };
}

/** As Kubernetes lists an Envoy's Pod before it is ready. */
function sliceOfEnvoy(key: string, envoy, place: object, labels = {}) {
  const pod = { targetRef: { kind: "Pod", name: envoy.id }, conditions: { ready: false }, ...place };
  const slice = placed(endpointSlice(key, [envoy.address], 8080), [pod]);
  return { ...slice, metadata: { ...slice.metadata, labels: { ...slice.metadata.labels, ...labels } } };
}

const marked = {
  type: "RequestHeaderModifier",
  requestHeaderModifier: { set: [{ name: "x-side", value: "green" }] },
};
const split = (blue: number, green: number, filters?: object[]) => ({
  backendRefs: [
    { name: "blue", port: 80, weight: blue },
    { name: "green", port: 80, weight: green, filters },
  ],
});
const COOKIE = { sessionPersistence: { type: "Cookie", cookie: {} } };
const lasting = (absoluteTimeout) => ({
  sessionPersistence: { ...COOKIE.sessionPersistence, absoluteTimeout },
});
const sessions = (blue = 1, green = 1) =>
  httpRoute("web/sessions", "web/edge", "sessions.test", [
    rule("/split", "", { ...split(blue, green), ...COOKIE }),
    rule("/filtered", "", { ...split(1, 1, [marked]), ...COOKIE }),
    rule("/header", "", {
      ...split(1, 1),
      sessionPersistence: { type: "Header", header: { name: "x-session" } },
    }),
    rule("/blue", "blue", lasting("1h")),
    rule("/ending", "", { ...split(1, 1), ...lasting("1h") }),
    rule("/shrinking", "shrinking", COOKIE),
    rule("/idle", "blue", { name: "idle" }),
    rule("/zone", "zone"),
  ]);

beforeAll(async () => {
  await cluster.installGatewayApi();
  await addService("blue", ["blue-1", "blue-2"]);
  await addService("green", ["green-1", "green-2"]);
  await addService("shrinking", ["leaving", "staying"]);
  for (const name of NEAR) pods[name] = await cluster.pod(name);
  const hinted = (name) => ({ hints: { forZones: [{ name }] } });
  const byZone = ["zone", "node", "hints", "half-hinted", "anywhere", "emptied", "probed"];
  const distributions = {
    zone: "PreferClose",
    node: "PreferSameNode",
    emptied: "PreferSameZone",
    probed: "PreferSameZone",
  };
  const places = { hints: [hinted("west"), hinted("west"), hinted("east")], "half-hinted": [hinted("east")] };
  await cluster.api.apply(
    gatewayClass("bulkhead"),
    gateway("web/edge"),
    sessions(),
    routePolicy("web/idle", ["HTTPRoute/sessions/idle"], { sessionPersistence: { idleTimeout: "1h" } }),
    ...byZone.flatMap((name) => [
      distributed(name, distributions[name]),
      placed(sliceOf(name, NEAR), places[name] ?? [EAST_1, EAST_2, WEST]),
    ]),
    root("web/zones", "zones.test", {
      routes: byZone.map((name) =>
        route(
          `/${name}`,
          name,
          name === "probed" ? { healthCheckPolicy: { path: "/healthz", intervalSeconds: 1 } } : {},
        ),
      ),
    }),
  );
  const controller = await cluster.controller({ flags: [ALONE, "--envoy-service-namespace=edge"] }).start();
  const serviceCluster = await fleetUri(cluster, gateway("web/edge"));
  [shared, flagged, own] = await Promise.all(
    [{}, { flags: ["--service-zone", "west"] }, { serviceCluster, version: OLDEST_ENVOY }].map((options) =>
      cluster.envoy(controller, options).start(),
    ),
  );
  ownGate = new Gate(own.address, { http: 10_080, https: 10_443 });
});

const answering = async (gate: Gate, url: string, options?, count = 12) =>
  Object.keys(await countOutcomes(gate, url, count, options)).sort();

describe("a rule's session", () => {
  const url = (path) => `http://sessions.test${path}`;
  const cookieOf = ({ headers }) => headers["set-cookie"]?.[0].split(";")[0];
  const sending = (cookie) => ({ headers: { cookie: `theme=dark; ${cookie}; lang=en` } });

  /** The cookie of a session on a Pod whose name starts like this. */
  async function sessionOn(path: string, name: string) {
    for (let tries = 0; tries < 100; tries++) {
      const answer = await ownGate.request(url(path));
      if (answer.backend.startsWith(name)) return cookieOf(answer);
    }
    throw new Error(`no request reached ${name}`);
  }

  /** As if the session had begun, or last been used, long ago. */
  const aged = (cookie, field: "started" | "used") =>
    cookie.replace(/-(\d+)-(\d+)$/, field === "started" ? "-1-$2" : "-$1-1");

  test.for(["/split", "/filtered"])(
    "keeps its backend and its Pod among the weighted backends of %s",
    async (path) => {
      for (const pod of ["blue-1", "blue-2", "green-1", "green-2"])
        expect(await answering(ownGate, url(path), sending(await sessionOn(path, pod)))).toEqual([pod]);
    },
  );

  test("gets its backend's own filters", async () => {
    const { body } = await ownGate.request(url("/filtered"), sending(await sessionOn("/filtered", "green")));
    expect(JSON.parse(body).headers["x-side"]).toBe("green");
  });

  test("may be in a header", async () => {
    const { backend, headers } = await ownGate.request(url("/header"));
    expect(
      await answering(ownGate, url("/header"), { headers: { "x-session": headers["x-session"] } }),
    ).toEqual([backend]);
  });

  test("outlasts a change of weights", async () => {
    const cookie = await sessionOn("/split", "blue-1");
    await cluster.api.apply(sessions(1, 1_000_000));
    await expect.poll(() => answering(ownGate, url("/split"), {}, 30)).toEqual(["green-1", "green-2"]);
    expect(await answering(ownGate, url("/split"), sending(cookie))).toEqual(["blue-1"]);
  });

  test("is its rule's own, and a forged one reaches no other Pod", async () => {
    const [blue, green] = [await sessionOn("/blue", "blue"), await sessionOn("/filtered", "green")];
    const [[name, own], [otherName, foreign]] = [blue.split("="), green.split("=")];
    expect(name).not.toBe(otherName);
    const id = own.split("-")[0];
    const forged = [
      foreign,
      foreign.replace(/^\w+/, id),
      `${id}-0d0a-1-1`,
      `${id}-${"3a".repeat(900)}-1-1`,
      "%s_-_",
    ];
    for (const value of forged)
      expect(await answering(ownGate, url("/blue"), sending(`${name}=${value}`)), value).toEqual([
        "blue-1",
        "blue-2",
      ]);
  });

  test("ends at its absolute timeout, though its cookie has no Max-Age", async () => {
    expect((await ownGate.request(url("/blue"))).headers["set-cookie"][0]).toMatch(
      /^[^;]+; Path=\/; HttpOnly$/,
    );
    const old = aged(await sessionOn("/blue", "blue"), "started");
    expect(await answering(ownGate, url("/blue"), sending(old))).toEqual(["blue-1", "blue-2"]);
    const ended = await ownGate.request(
      url("/ending"),
      sending(aged(await sessionOn("/ending", "blue"), "started")),
    );
    expect(await answering(ownGate, url("/ending"), sending(cookieOf(ended)), 60)).toHaveLength(4);
  });

  test("is renewed by each request, and ends at its idle timeout", async () => {
    const renewed = cookieOf(
      await ownGate.request(url("/idle"), sending(await sessionOn("/idle", "blue-2"))),
    );
    expect(await answering(ownGate, url("/idle"), sending(renewed))).toEqual(["blue-2"]);
    expect(await answering(ownGate, url("/idle"), sending(aged(renewed, "used")))).toEqual([
      "blue-1",
      "blue-2",
    ]);
  });

  test("moves when its Pod dies", async () => {
    const cookie = await sessionOn("/shrinking", "leaving");
    pods.leaving.stop();
    const moved = await ownGate.request(url("/shrinking"), sending(cookie));
    expect(moved.backend).toBe("staying");
    expect(cookieOf(moved)).toMatch(/=\w+-/);
    expect(cookieOf(moved)).not.toBe(cookie);
  });
});

describe("zones", () => {
  const reached = (gate, name) => answering(gate, `http://zones.test/${name}`);

  test("an Envoy whose zone is not known uses every endpoint, and --service-zone tells it", async () => {
    expect(await reached(shared, "zone")).toEqual(NEAR);
    expect(await reached(flagged, "zone")).toEqual(["west-1"]);
  });

  test("an Envoy is where the slices of its Service say", async () => {
    await cluster.api.apply(
      sliceOfEnvoy("edge/envoy", shared, EAST_2),
      sliceOfEnvoy("web/envoy", shared, WEST),
      sliceOfEnvoy("web/gateway-edge", own, WEST, { "gateway.networking.k8s.io/gateway-name": "edge" }),
    );
    await expect.poll(() => reached(shared, "zone")).toEqual(["east-1", "east-2"]);
    await expect.poll(() => answering(ownGate, "http://sessions.test/zone")).toEqual(["west-1"]);
    expect(await reached(shared, "node")).toEqual(["east-2"]);
    expect(await reached(shared, "hints")).toEqual(["west-1"]);
    expect(await reached(shared, "half-hinted")).toEqual(NEAR);
    expect(await reached(shared, "anywhere")).toEqual(NEAR);
  });

  test("other zones serve while its own has no endpoint, or no healthy one", async () => {
    await cluster.api.apply(placed(sliceOf("emptied", NEAR.slice(0, 2)), [EAST_1, EAST_2]));
    await expect.poll(() => reached(flagged, "emptied")).toEqual(["east-1", "east-2"]);
    await expect.poll(() => reached(flagged, "probed")).toEqual(["west-1"]);
    pods["west-1"].health = 500;
    await expect.poll(() => reached(flagged, "probed")).toEqual(["east-1", "east-2"]);
  });

  test("a retry leaves the zone when its only Pod has died", async () => {
    pods["west-1"].stop();
    expect(await reached(flagged, "zone")).toEqual(["east-1", "east-2"]);
  });
});
